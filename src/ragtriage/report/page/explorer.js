// The list of cases: filters, sorting, the queues of a review, and a link for each case.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const PAGE = 50;
const MOST_CHOICES = 40;
const embedded = location.protocol === "about:"; // inside the app, where the page has no address
const linkTo = (item) => `#case=${encodeURIComponent(item.id)}`;
let matching = [];
let current = null;
let queue = null; // "doubtful" or "random", in the place of the filters
let review = null;
const cases = new Map(data.cases.map((item) => [item.id, item]));
restoreLabels(data);

function fill(select, anything, choices) {
  select.append(make("option", { value: "" }, anything), ...choices.map(([value, name]) => make("option", { value }, name)));
  return select;
}

const present = new Set(data.cases.map((item) => item.cause));
fill(byId("cause"), "Any", Object.entries(data.causes).filter(([cause]) => present.has(cause)).map(([cause, [name]]) => [cause, name]));
fill(byId("metric"), "Mean of all", data.metrics.map(([, name], n) => [n, name]));

// A column with few values gets a menu, and any other a box to type in.
const columnFilters = data.columns.map((name, n) => {
  const values = [...new Set(data.cases.map((item) => item.columns[n]))].sort();
  const few = values.length <= MOST_CHOICES;
  const control = few ? fill(make("select", {}), "Any", values.map((v) => [v, v])) : make("input", { type: "search" });
  if (values.length > 1) byId("filters").append(make("label", {}, name, control));
  const has = (value) => (few ? value === control.value : value.toLowerCase().includes(control.value.toLowerCase()));
  return (item) => !control.value || has(item.columns[n]);
});

function chosenScores(item) {
  const metric = byId("metric").value;
  return metric === "" ? item.scores : [item.scores[metric]];
}

function scoreOf(item) {
  const values = chosenScores(item).map(([score]) => score).filter((score) => score !== null);
  return values.length ? values.reduce((a, b) => a + b) / values.length : null;
}

function filters() {
  const [search, outcome, cause, least, most, status] = ["search", "outcome", "cause", "least", "most", "status"].map((id) => byId(id).value.trim());
  const found = (text) => text?.toLowerCase().includes(search.toLowerCase());
  const chunks = search ? data.chunks.map(found) : [];
  const within = (score) => score !== null && score >= (least || 0) - 1e-9 && score - 1e-9 <= (most || 1);
  return [
    (item) => !outcome || item.outcome === outcome,
    (item) => !cause || item.cause === cause,
    (item) => !status || (status === "ok" ? chosenScores(item).every(([, s]) => s === status) : chosenScores(item).some(([, s]) => s === status)),
    (item) => !(least || most) || within(scoreOf(item)),
    ...columnFilters,
    (item) => !search || [item.id, item.question, item.answer].some(found) || item.chunks?.some((place) => chunks[place]),
  ];
}

function sorted(items) {
  const order = byId("sort").value;
  const natural = new Intl.Collator(undefined, { numeric: true });
  if (order === "worst") return items;
  if (order === "id") return items.sort((a, b) => natural.compare(a.id, b.id));
  const sign = order === "lowest" ? 1 : -1;
  const keyed = items.map((item) => [scoreOf(item), item]).map(([score, item]) => [score === null ? 2 : sign * score, item]);
  return keyed.sort((a, b) => a[0] - b[0]).map(([, item]) => item);
}

function listed(item) {
  return make("li", {}, make("a", { href: linkTo(item) }, make("span", { class: "asked" }, item.question.slice(0, 200)),
    make("span", { class: "line" }, labelTag(saidOf(item)) || outcomeTag(data, item),
      make("small", {}, make("span", { class: "verdict" }, `${scoreOf(item)?.toFixed(2) ?? "no score"} · `), item.id))));
}

function showMore() {
  const shown = byId("list").children.length;
  byId("list").append(...matching.slice(shown, shown + PAGE).map(listed));
  byId("more").hidden = matching.length <= shown + PAGE;
  markCurrent();
}

function markCurrent() {
  for (const link of byId("list").querySelectorAll("a")) {
    if (current && link.getAttribute("href") === linkTo(current)) link.setAttribute("aria-current", "true");
    else link.removeAttribute("aria-current");
  }
}

function openCase(item) {
  current = item;
  if (item && parent !== window) parent.postMessage({ ragtriageCase: item.id }, "*");
  const shown = item && caseView(data, item, linkTo(item));
  byId("case").replaceChildren(shown ? shown.view : make("p", {}, queue ? "Nothing is left in this queue." : "No case matches."));
  shown?.mounted(queue === "random");
  review = item && reviewView(data, item, byId("case"), queue === "random", { label, skip: moveOn, undo });
  if (review) byId("case").append(review.view);
  markCurrent();
}

function refresh() {
  const tests = filters();
  matching = queue ? data.review[queue].map((id) => cases.get(id)) : sorted(data.cases.filter((item) => tests.every((test) => test(item))));
  byId("count").textContent = `${matching.length.toLocaleString("en")} of ${data.cases.length.toLocaleString("en")} cases`;
  byId("list").replaceChildren();
  showMore();
  if (!matching.includes(current)) openCase(matching[0]);
}

// An answer that was labelled elsewhere is asked again in the random queue, or the sample would have a gap.
function isDone(item) {
  if (queue !== "random") return queue !== null && saidOf(item) !== undefined;
  return data.review.drawn.includes(item.id) || labels.get(labelKey(item))?.queue === "random";
}

function turnTo(item) {
  while (matching.indexOf(item) >= byId("list").children.length) showMore();
  openCase(item);
  byId("list").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  byId("case").focus({ preventScroll: true });
  byId(innerWidth > 760 ? "cases" : "case").scrollIntoView();
}

function moveOn() {
  const later = matching.slice(matching.indexOf(current) + 1).find((item) => !isDone(item));
  turnTo(later ?? (queue ? matching.find((item) => !isDone(item)) : current));
}

function label(verdict) {
  addLabel(data, current, { ...verdict, queue });
  showLabels(current);
  if (!verdict.claim) moveOn();
}

function undo() {
  const item = undoLabel();
  if (!item) return;
  showLabels(item);
  turnTo(item);
}

function showLabels(changed) {
  byId("list").children[matching.indexOf(changed)]?.replaceWith(listed(changed));
  markCurrent();
  const warning = keepsLabels ? "" : " This browser will not keep them through a reload.";
  const next = embedded ? "" : " Download them, then run: ragtriage audit RUN --labels labels.jsonl";
  byId("given").textContent = labels.size ? `${labels.size} new label${labels.size > 1 ? "s" : ""}.${warning}${next}` : "";
  byId("download").hidden = !labels.size;
  byId("keep").hidden = !labels.size || !embedded;
}

function chooseQueue(name) {
  queue = queue === name ? null : name;
  for (const button of document.querySelectorAll("[data-queue]")) button.setAttribute("aria-pressed", button.dataset.queue === queue);
  byId("cases").classList.toggle("blind", queue === "random");
  byId("filters").hidden = queue !== null;
  byId("blind").hidden = queue !== "random";
  refresh();
  turnTo(matching.find((item) => !isDone(item)));
}

function follow(hash) {
  if (!hash.startsWith("#case=")) return byId(hash.slice(1))?.scrollIntoView();
  const id = new URLSearchParams(hash.slice(1)).get("case");
  const item = cases.get(id);
  if (queue && !matching.includes(item)) chooseQueue(null);
  openCase(item);
  if (!item) byId("case").replaceChildren(make("p", {}, `This page has no case ${id}.`));
  byId("case").focus({ preventScroll: true });
  byId(innerWidth > 760 ? "cases" : "case").scrollIntoView();
}

document.addEventListener("click", (event) => {
  const hash = event.target.closest("a")?.getAttribute("href");
  if (hash?.startsWith("#") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    if (!embedded) history.pushState(null, "", hash);
    follow(hash);
  }
  const cause = event.target.closest("[data-cause]")?.dataset.cause;
  if (cause) {
    if (queue) chooseQueue(null);
    byId("cause").value = cause;
    refresh();
    byId("cases").scrollIntoView();
    byId("cause").focus({ preventScroll: true });
  }
});
byId("list").addEventListener("keydown", (event) => {
  const row = event.target.closest("li");
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.firstChild.focus();
  openCase(matching[[...row.parentNode.children].indexOf(next)]);
});
for (const id of ["case", "list"]) byId(id).addEventListener("keydown", (event) => review?.pressed(event));
byId("case").addEventListener("keydown", (event) => {
  if (event.key === "Escape") byId("list").querySelector("[aria-current], a")?.focus();
});
byId("filters").addEventListener("input", refresh);
byId("more").addEventListener("click", showMore);
byId("download").addEventListener("click", downloadLabels);
byId("keep").addEventListener("click", () => parent.postMessage({ ragtriageLabels: [...labels.values()] }, "*"));
for (const button of document.querySelectorAll("[data-queue]")) {
  button.disabled = !data.review[button.dataset.queue].length;
  button.addEventListener("click", () => chooseQueue(button.dataset.queue));
}
addEventListener("hashchange", () => follow(location.hash));
refresh();
showLabels();
if (location.hash) follow(location.hash);
else if ("case" in document.body.dataset) follow(linkTo({ id: document.body.dataset.case }));
