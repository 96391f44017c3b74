// Saying whether an answer or a claim is right. Labels wait in the browser until they are downloaded.

const STORED_AS = "ragtriage label ";
const labels = new Map(); // those given here, by the content of their item and their claim
const undoable = [];
let keepsLabels = true;

const labelKey = (item, claim) => JSON.stringify([item.content, claim ?? null]);
const isRight = (label) => (label.claim ? label.label_strict_faithfulness : label.label_outcome) === 1;

// A browser may forbid storage, or run out of it.
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    keepsLabels = false;
  }
}

function setLabel(key, label) {
  label ? labels.set(key, label) : labels.delete(key);
  withStorage((storage) => (label ? storage.setItem(STORED_AS + key, JSON.stringify(label)) : storage.removeItem(STORED_AS + key)));
}

// Those that the run already has are left out.
function restoreLabels() {
  const items = new Map(data.cases.map((item) => [item.content, item]));
  withStorage((storage) => {
    for (const name of Object.keys(storage).filter((name) => name.startsWith(STORED_AS))) {
      const label = JSON.parse(storage.getItem(name));
      const item = items.get(label.reviewed_content);
      if (!item || item.labelled?.given.some((time) => Date.parse(time) === Date.parse(label.given))) continue;
      // What was drawn at random from another run is no random sample of this one.
      const here = label.run === data.review.run ? label : { ...label, id: item.id, queue: null };
      labels.set(name.slice(STORED_AS.length), here);
    }
  });
}

// True for right, false for wrong, and undefined if nobody has said.
function saidOf(item, claim) {
  const label = labels.get(labelKey(item, claim));
  if (label) return isRight(label);
  return claim ? item.labelled?.claims.find(([text]) => text === claim)?.[1] : item.labelled?.is_right ?? undefined;
}

function addLabel(item, { claim, right, fault, note, queue }) {
  const key = labelKey(item, claim);
  const verdicts = claim ? { claim, label_strict_faithfulness: +right } : { label_outcome: +right };
  if (!claim && !right && fault) verdicts[`label_${fault}`] = 0;
  undoable.push([item, key, labels.get(key)]);
  setLabel(key, {
    id: item.id, ...verdicts, note: note || null,
    queue: labels.get(key)?.queue === "random" ? "random" : queue,
    reviewed_content: item.content, run: data.review.run, given: new Date().toISOString(),
  });
}

// Returns the item whose label it took back.
function undoLabel() {
  const [item, key, earlier] = undoable.pop() ?? [];
  if (item) setLabel(key, earlier);
  return item;
}

function downloadLabels() {
  const lines = [...labels.values()].map((label) => `${JSON.stringify(label)}\n`);
  const link = make("a", { href: URL.createObjectURL(new Blob(lines)), download: "labels.jsonl" });
  link.click();
}

function labelTag(said) {
  return said !== undefined && make("span", { class: `tag person ${said ? "pass" : "fail"}` }, `Marked ${said ? "right" : "wrong"}`);
}

// `act` has the explorer's `label`, `skip` and `undo`. The keys work on the claim in focus, or else on the answer.
function reviewView(item, within, isBlind, act) {
  const buttons = [...within.querySelectorAll(".claims button")];
  let chosen = -1;
  const claim = () => (chosen < 0 ? undefined : claimText(item, item.claims[chosen]));
  const key = (letter) => make("kbd", {}, letter);
  const subject = make("b", { class: "subject" });
  const note = make("input", { type: "text", maxlength: 1000, placeholder: "Note (N)", "aria-label": "Note" });
  const fault = make("select", { "aria-label": "What is wrong with it" },
    [["", "no reason given"], ...data.review.faults].map(([value, name]) => make("option", { value }, name)));
  fault.value = (!isBlind && item.suspect) || "";

  function aim(number) {
    chosen = number;
    subject.textContent = chosen < 0 ? "This answer is" : `Claim ${chosen + 1} is`;
    fault.hidden = chosen >= 0;
    note.value = labels.get(labelKey(item, claim()))?.note ?? "";
    buttons.forEach((button, n) => {
      button.querySelector(".person")?.remove();
      button.querySelector("small").before(labelTag(saidOf(item, claimText(item, item.claims[n]))) || "");
    });
  }
  function goTo(number) {
    aim(number < buttons.length ? number : -1);
    if (chosen < 0) return within.focus({ preventScroll: true });
    buttons[chosen].click();
    buttons[chosen].focus();
  }
  function say(right) {
    const about = claim();
    act.label({ claim: about, right, fault: fault.value, note: note.value.trim() });
    if (about) goTo(chosen + 1);
  }
  const actions = {
    r: () => say(true), w: () => say(false), s: act.skip, u: act.undo,
    n: () => note.focus(), c: () => !isBlind && goTo(chosen + 1),
  };
  function pressed(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const leaves = event.key === "Escape" ? chosen >= 0 || event.target === note : event.key === "Enter" && event.target === note;
    const action = event.target !== note && actions[event.key.toLowerCase()];
    if (!leaves && !action) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (action) action();
    else if (event.target === note) (buttons[chosen] ?? within).focus({ preventScroll: true });
    else goTo(buttons.length);
  }
  buttons.forEach((button, n) => button.addEventListener("focus", () => chosen === n || aim(n)));
  aim(-1);
  const view = make("div", { class: "review", role: "group", "aria-label": "Your verdict" },
    subject,
    make("button", { class: "right", click: actions.r }, "Right ", key("R")),
    make("button", { class: "wrong", click: actions.w }, "Wrong ", key("W")), fault, note,
    buttons.length && !isBlind && make("button", { click: actions.c }, "Next claim ", key("C")),
    make("button", { click: actions.s }, "Skip ", key("S")),
    make("button", { click: actions.u }, "Undo ", key("U")));
  return { view, pressed };
}
