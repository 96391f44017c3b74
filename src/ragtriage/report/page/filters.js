// Which of a run's cases match the filters, and in what order.

const MOST_CHOICES = 40;
const natural = new Intl.Collator(undefined, { numeric: true });
const isNumber = (value) => value.trim() !== "" && Number.isFinite(+value);
const numbersFirst = (a, b) => isNumber(b) - isNumber(a) || (isNumber(a) ? a - b : natural.compare(a, b));

const present = new Set(data.cases.map((item) => item.cause));
fill(byId("cause"), "Any", Object.entries(data.causes).filter(([cause]) => present.has(cause)).map(([cause, { title }]) => [cause, title]));
fill(byId("metric"), "Mean of all", data.metrics.map(({ title }, n) => [n, title]));

// A column with few values gets a menu, and any other a box to type in.
const columnFilters = data.columns.map((name, n) => {
  const values = [...new Set(data.cases.map((item) => item.columns[n]))];
  const few = values.length <= MOST_CHOICES;
  const control = few ? fill(make("select", {}), "Any", values.sort(numbersFirst).map((v) => [v, v])) : make("input", { type: "search", dir: "auto" });
  if (values.length > 1) byId("filters").append(make("label", {}, make("span", {}, name), control));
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
  const texts = search ? data.texts.map(found) : [];
  const within = (score) => score !== null && score >= (least || 0) - 1e-9 && score - 1e-9 <= (most || 1);
  return [
    (item) => !outcome || item.outcome === outcome,
    (item) => !cause || item.cause === cause,
    (item) => !status || (status === "ok" ? chosenScores(item).every(([, s]) => s === status) : chosenScores(item).some(([, s]) => s === status)),
    (item) => !(least || most) || within(scoreOf(item)),
    ...columnFilters,
    (item) => !search || [item.id, item.question, item.answer].some(found) || item.chunks?.some((place) => texts[place]),
  ];
}

function sorted(items) {
  const order = byId("sort").value;
  if (order === "worst") return items;
  if (order === "id") return items.sort((a, b) => numbersFirst(a.id, b.id));
  const sign = order === "lowest" ? 1 : -1;
  const keyed = items.map((item) => [scoreOf(item), item]).map(([score, item]) => [score === null ? 2 : sign * score, item]);
  return keyed.sort((a, b) => a[0] - b[0]).map(([, item]) => item);
}

function filtered() {
  const tests = filters();
  return sorted(data.cases.filter((item) => tests.every((test) => test(item))));
}
