// A comparison's page: each changed item, with the answers of both runs side by side.

const CHANGES = { worse: ["fail", "▼ Worse"], better: ["pass", "▲ Better"], other: ["unsure", "Other change"] };
const changeOf = (pair) => pair.change ?? "other";
const changeTag = (pair) => make("span", { class: `tag ${CHANGES[changeOf(pair)][0]}` }, CHANGES[changeOf(pair)][1]);
fill(byId("change"), "Any", Object.entries(CHANGES).map(([change, [, name]]) => [change, name]));

function matching() {
  const [search, change] = [byId("search").value.trim().toLowerCase(), byId("change").value];
  const isFound = ({ id, a, b }) => [id, b.question, a.answer, b.answer].some((text) => text?.toLowerCase().includes(search));
  return data.cases.filter((pair) => (!change || changeOf(pair) === change) && isFound(pair));
}

function row(pair) {
  return [askedView(pair.b), make("span", { class: "line" }, changeTag(pair),
    make("small", {}, `${pair.a.outcome} → ${pair.b.outcome} · `, theirs("bdi", pair.id)))];
}

function show(pair, pane) {
  if (!pair) return pane.replaceChildren(make("p", {}, "No case matches."));
  const sides = [pair.a, pair.b].map(partsOf);
  const side = (parts, n) => make("section", { "aria-label": `Run ${"AB"[n]}` },
    [[make("h4", { class: "run" }, `Run ${"AB"[n]}`), parts.thread], parts.outcome, parts.answer, parts.claims, [parts.chunks, parts.aspects]]
      .map((part) => make("div", {}, part)));
  pane.replaceChildren(make("div", {},
    headingView(pair.b, [" ", changeTag(pair)]), make("div", { class: "pair" }, sides.map(side)),
    sides[1].reference, scoresView([pair.a, pair.b], ["Run A", "Run B"])));
  for (const parts of sides) parts.mounted(false);
}

caseList({ matching, row, show, clear: () => byId("filters").reset() }).start();
