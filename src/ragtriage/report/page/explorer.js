// A run's page: its cases, and the queues of a review.

const isInTheApp = location.protocol === "about:";
let queue = null; // "doubtful" or "random", in the place of the filters
let review = null;
restoreLabels();

function row(item) {
  const score = scoreOf(item);
  return [askedView(item), make("span", { class: "line" }, labelTag(saidOf(item)) || outcomeTag(item),
    make("small", {}, make("span", { class: "verdict" }, `${score === null ? "no score" : number(score)} · `), theirs("bdi", item.id)))];
}

function show(item, pane) {
  review = null;
  if (!item) return pane.replaceChildren(make("p", {}, queue ? "Nothing is left in this queue." : "No case matches."));
  const parts = partsOf(item);
  const advice = item.advice ?? data.causes[item.cause].advice;
  const facts = data.columns.map((name, n) => [" · ", theirs("bdi", name), ": ", theirs("bdi", item.columns[n])]);
  pane.replaceChildren(make("div", {},
    parts.thread, headingView(item, facts), parts.outcome,
    advice && make("p", { class: "advice" }, make("b", {}, "Try. "), advice),
    make("div", { class: "halves" },
      make("div", {}, parts.answer, parts.claims, parts.reference),
      make("div", {}, parts.chunks, parts.aspects)),
    scoresView([item])));
  parts.mounted(queue === "random");
  review = reviewView(item, pane, queue === "random", { label, skip: moveOn, undo });
  pane.append(review.view);
}

function setQueue(name) {
  queue = name;
  for (const button of document.querySelectorAll("[data-queue]")) button.setAttribute("aria-pressed", button.dataset.queue === queue);
  byId("cases").classList.toggle("blind", queue === "random");
  byId("filters").hidden = queue !== null;
  byId("blind").hidden = queue !== "random";
}

function clear() {
  setQueue(null);
  byId("filters").reset();
}

// An answer that was labelled elsewhere is asked again in the random queue, or the sample would have a gap.
function isDone(item) {
  if (queue !== "random") return queue !== null && saidOf(item) !== undefined;
  return data.review.drawn.includes(item.id) || labels.get(labelKey(item))?.queue === "random";
}

function moveOn() {
  const { matching, current } = list;
  const later = matching.slice(matching.indexOf(current) + 1).find((item) => !isDone(item));
  list.turnTo(later ?? (queue ? matching.find((item) => !isDone(item)) : current));
}

function label(verdict) {
  addLabel(list.current, { ...verdict, queue });
  showLabels(list.current);
  if (!verdict.claim) moveOn();
}

function undo() {
  const item = undoLabel();
  if (!item) return;
  showLabels(item);
  list.turnTo(item);
}

function showLabels(changed) {
  list.redraw(changed);
  const warning = keepsLabels ? "" : " This browser will not keep them through a reload.";
  const next = isInTheApp ? "" : " Download them, then run: ragtriage audit RUN --labels labels.jsonl";
  byId("given").textContent = labels.size ? `${labels.size} new label${labels.size > 1 ? "s" : ""}.${warning}${next}` : "";
  byId("download").hidden = !labels.size;
  byId("keep").hidden = !labels.size || !isInTheApp;
}

// Before the list's own keys, since Escape first leaves a claim or a note.
for (const id of ["case", "list"]) byId(id).addEventListener("keydown", (event) => review?.pressed(event));
const list = caseList({ row, show, clear, matching: () => (queue ? data.review[queue].map((id) => cases.get(id)) : filtered()) });

for (const button of document.querySelectorAll("[data-cause]")) {
  button.addEventListener("click", () => {
    clear();
    byId("cause").value = button.dataset.cause;
    list.refresh();
    list.turnTo(present.has(button.dataset.cause) ? list.matching[0] : undefined);
  });
}
for (const button of document.querySelectorAll("[data-queue]")) {
  button.disabled = !data.review[button.dataset.queue].length;
  button.addEventListener("click", () => {
    setQueue(queue === button.dataset.queue ? null : button.dataset.queue);
    list.refresh();
    list.turnTo(list.matching.find((item) => !isDone(item)));
  });
}
byId("download").addEventListener("click", downloadLabels);
byId("keep").addEventListener("click", () => parent.postMessage({ ragtriageLabels: [...labels.values()] }, "*"));
list.start();
showLabels();
