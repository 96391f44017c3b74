// The parts of one case, which a run's page and a comparison's arrange in their own ways.

const OUTCOMES = { fail: "Fail", unsure: "Unsure", pass: "Pass" };
const DECIDERS = { local: "local judge", llm: "LLM", custom: "your judge", code: "code", person: "a person decided" };
const NO_SCORE = { not_applicable: "n/a", error: "error" };

const causeName = (cause) => data.causes[cause].title.toLowerCase();
const scoreText = ([score, status]) => NO_SCORE[status] ?? number(score);
const metricName = (n) => make("th", { scope: "row" }, data.metrics[n].title, make("small", {}, quoting(data.metrics[n].meaning)));

function outcomeTag({ outcome, cause }) {
  const why = ["ok", "undetermined"].includes(cause) ? "" : `: ${causeName(cause)}`;
  return make("span", { class: `tag ${outcome}` }, OUTCOMES[outcome] + why);
}

function outcomeView(item) {
  const what = (cause) => data.causes[cause].what;
  const meaning = item.cause !== "ok" && make("b", {}, `The answer ${what(item.cause)}. `);
  const others = item.other_causes.filter((cause) => cause !== "undetermined").map((cause) => `${causeName(cause)} (it ${what(cause)})`);
  return make("p", { class: "verdict" }, outcomeTag(item), " ", meaning, quoting(item.evidence),
    others.length && make("small", {}, ` Also suspected: ${others.join("; ")}.`));
}

function aspectsView(item, light) {
  if (!item.aspects.length) return [];
  const cell = (span, shown) => make("td", {},
    span === undefined ? "not judged" : span ? shown(span) : make("span", { class: "no" }, "✗ no"));
  const reveal = (span) => light([span], "holds")?.scrollIntoView({ block: "nearest" });
  const rows = item.aspects.map((aspect) => make("tr", {},
    theirs("th", aspect.text, { scope: "row" }),
    cell(aspect.retrieved, (span) => make("button", { class: "yes", click: () => reveal(span) }, `✓ chunk ${span[2] + 1}`)),
    cell(aspect.answered, () => make("span", { class: "yes" }, "✓ yes"))));
  const head = make("tr", {}, ["Aspect", "Retrieved", "Answered"].map((name) => make("th", { scope: "col" }, name)));
  return [make("h4", { class: "verdict" }, "What the question needs"), make("table", { class: "aspects" }, make("thead", {}, head), make("tbody", {}, rows))];
}

function scoreCell(row) {
  const [, status, why, by, confidence] = row;
  const isGuess = confidence !== null && by !== "person";
  return make("td", {},
    make("b", { class: status === "error" ? "alarm" : "score" }, scoreText(row)), " ",
    make("span", { class: `sureness${isGuess && isDoubtful(confidence) ? " doubtful" : ""}` }, DECIDERS[by], isGuess && `, ${sureness(confidence)}`),
    make("small", {}, quoting(why)));
}

// It has a column for each of the items. `names` head them, if there are several.
function scoresView(items, names) {
  const differ = (n) => new Set(items.map((item) => scoreText(item.scores[n]))).size > 1;
  const rows = data.metrics.map((_, n) => make("tr", differ(n) ? { class: "changed" } : {}, metricName(n), items.map((item) => scoreCell(item.scores[n]))));
  const head = names && make("thead", {}, make("tr", {}, ["Metric", ...names].map((name) => make("th", { scope: "col" }, name))));
  return [make("h4", { class: "verdict" }, "Scores"), make("table", { class: "scores" }, head, make("tbody", {}, rows))];
}

function headingView(item, facts = []) {
  return [theirs("h3", item.question), make("small", {}, "Link to this case: ", theirs("a", item.id, { href: linkTo(item) }), facts)];
}

// `mounted` is for when the parts are on the page, and have their sizes.
function partsOf(item) {
  const sources = sourcesOf(item);
  const { answer, claims, chooseWorst } = answerOf(item, sources.light);
  return {
    thread: sources.thread,
    outcome: outcomeView(item),
    answer,
    claims,
    reference: item.reference !== null && [make("h4", {}, "Reference"), textView(stored(item.reference))],
    chunks: [make("h4", {}, "Retrieved chunks"), sources.chunks],
    aspects: aspectsView(item, sources.light),
    mounted(isBlind) {
      sources.light([]);
      if (!isBlind) chooseWorst();
    },
  };
}
