// What an answer is held against, its chunks and the turns before it, and the evidence in them.
// Evidence is a span, then its chunk, and then its turn if it is of the history.

const ROLES = {
  supports: ["✓", "Supports it"],
  partly: ["◐", "Supports part of it"],
  contradicts: ["✗", "Contradicts it"],
  nearest: ["≈", "The nearest sentence, not evidence"],
  holds: ["✓", "Holds this aspect"],
  cited: ["", "Cited"],
  miscited: ["✗", "Cited, but does not support it"],
};
const roleTag = (role) => make("span", { class: `tag role ${role}` }, ROLES[role].join(" ").trim());
const speaker = (role) => (role === "user" ? "User" : "Assistant");

function evidenceLayer(spans, role) {
  const signed = new Set();
  function wrap(nodes, [first]) {
    const mark = make("mark", { class: role }, nodes);
    if (!signed.has(first)) mark.dataset.sign = ROLES[role][0];
    signed.add(first);
    return mark;
  }
  return { spans, wrap };
}

// A chunk or a turn. `light` marks spans in it; if it `isMeant`, it names its role even without any.
function sourceView(place, className, ...heading) {
  const text = stored(place);
  const role = make("span", {});
  const view = make("div", { class: className }, make("div", { class: "about" }, heading, role), textView(text));
  function light(spans, kind, isMeant) {
    const isLit = spans.length > 0 || isMeant;
    if (isLit || view.matches(".lit")) view.lastChild.replaceWith(textView(text, [evidenceLayer(spans, kind)]));
    role.replaceChildren(isLit ? roleTag(kind) : "");
    view.classList.toggle("lit", isLit);
  }
  return { view, light };
}

function scrollWithin(box, target) {
  if (!target) return;
  const top = (element) => element.getBoundingClientRect().top - box.getBoundingClientRect().top;
  const source = target.closest(".lit");
  box.scrollTop += top(target) - top(source) < box.clientHeight / 2 ? top(source) - 6 : top(target) - 60;
}

function sourcesOf(item) {
  const turns = (item.history ?? []).map(([role, place]) => sourceView(place, `turn ${role}`, make("small", {}, speaker(role))));
  const chunks = (item.chunks ?? []).map((place, n) => {
    const relevance = item.relevance?.[n];
    const rating = relevance !== undefined && make("small", { class: "verdict" }, `${relevance >= data.tau ? "relevant" : "not relevant"}, ${number(relevance)}`);
    return sourceView(place, "chunk", make("small", {}, make("b", {}, `Chunk ${n + 1}`), item.context_ids && [" · ", theirs("bdi", item.context_ids[n])]), rating);
  });
  const box = (className, name, content) => make("div", { class: className, tabindex: 0, role: "group", "aria-label": name }, content);
  const thread = box("thread", "The conversation so far", turns.map(({ view }) => view));
  const shelf = box("chunks", "Retrieved chunks", chunks.length ? chunks.map(({ view }) => view) : item.chunks ? "Nothing was retrieved." : "No chunks were given.");
  const firstLit = (within) => within.querySelector("mark") ?? within.querySelector(".lit");

  // Returns the first thing that it lit.
  function light(evidence, role, meant = []) {
    turns.forEach((turn, n) => turn.light(evidence.filter((span) => span[3] === n), role, false));
    chunks.forEach((chunk, n) => chunk.light(evidence.filter((span) => span[2] === n), role, meant.includes(n)));
    thread.scrollTop = thread.scrollHeight;
    for (const within of [thread, shelf]) scrollWithin(within, firstLit(within));
    return firstLit(shelf) ?? firstLit(thread);
  }
  return { thread: turns.length && thread, chunks: shelf, light };
}

// The evidence by itself, to stand under its claim where the chunks are out of sight.
function quotesView(item, evidence, role) {
  return evidence.flatMap((span) => {
    const [, , chunk, turn] = span;
    const [name, place] = turn === undefined ? [`Chunk ${chunk + 1}`, item.chunks?.[chunk]] : ["An earlier turn", item.history?.[turn]?.[1]];
    if (place === undefined) return [];
    return make("blockquote", {}, make("div", { class: "about" }, make("small", {}, name), roleTag(role)),
      excerptView(stored(place), span, [evidenceLayer([span], role)]));
  });
}
