// The list of cases: filters, sorting, and a link for each case.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const PAGE = 50;
const MOST_CHOICES = 40;
const embedded = location.protocol === "about:"; // inside the app, where the page has no address
const linkTo = (item) => `#case=${encodeURIComponent(item.id)}`;
let matching = [];
let current = null;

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

function showMore() {
  const shown = byId("list").children.length;
  byId("list").append(...matching.slice(shown, shown + PAGE).map((item) => make("li", {},
    make("a", { href: linkTo(item) }, make("span", { class: "asked" }, item.question.slice(0, 200)),
      make("span", { class: "line" }, outcomeTag(data, item), make("small", {}, `${scoreOf(item)?.toFixed(2) ?? "no score"} · ${item.id}`))))));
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
  const shown = item && caseView(data, item, linkTo(item));
  byId("case").replaceChildren(shown ? shown.view : make("p", {}, "No case matches."));
  shown?.mounted();
  markCurrent();
}

function refresh() {
  const tests = filters();
  matching = sorted(data.cases.filter((item) => tests.every((test) => test(item))));
  byId("count").textContent = `${matching.length.toLocaleString("en")} of ${data.cases.length.toLocaleString("en")} cases`;
  byId("list").replaceChildren();
  showMore();
  if (!matching.includes(current)) openCase(matching[0]);
}

function follow(hash) {
  if (!hash.startsWith("#case=")) return byId(hash.slice(1))?.scrollIntoView();
  const id = new URLSearchParams(hash.slice(1)).get("case");
  const item = data.cases.find((one) => one.id === id);
  openCase(item);
  if (!item) byId("case").replaceChildren(make("p", {}, `This page has no case ${id}.`));
  byId("case").focus({ preventScroll: true });
  byId(innerWidth > 760 ? "cases" : "case").scrollIntoView();
}

document.addEventListener("click", (event) => {
  const hash = event.target.closest("a")?.getAttribute("href");
  if (hash && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    if (!embedded) history.pushState(null, "", hash);
    follow(hash);
  }
  const cause = event.target.closest("[data-cause]")?.dataset.cause;
  if (cause) {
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
byId("case").addEventListener("keydown", (event) => {
  if (event.key === "Escape") byId("list").querySelector("[aria-current], a")?.focus();
});
byId("filters").addEventListener("input", refresh);
byId("more").addEventListener("click", showMore);
addEventListener("hashchange", () => follow(location.hash));
refresh();
if (location.hash) follow(location.hash);
