"use strict";
// One case: its answer, its chunks, and the evidence between them.
// Users' text enters the page as text nodes only.

const VERDICTS = {
  unsupported: ["✗", "Unsupported"],
  partial: ["◐", "Partly supported"],
  unverifiable: ["?", "Could not be verified"],
  supported: ["✓", "Supported"],
  declines: ["–", "Declines"],
};
const WORST_FIRST = Object.keys(VERDICTS);
const CITATIONS = {
  right: "supports this",
  wrong: "does not support this",
  unverifiable: "could not be verified",
};
const OUTCOMES = { fail: "Fail", unsure: "Unsure", pass: "Pass" };
const DECIDERS = { local: "local judge", llm: "LLM", custom: "your judge", code: "code", person: "a person decided" };
const NO_SCORE = { not_applicable: "n/a", error: "error" };

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

// Spans count code points, as Python does, while JavaScript's strings count UTF-16 units.
function slice(text, [start, end]) {
  return Array.from(text).slice(start, end).join("");
}

// Cut the text at the edges of the spans, and let `wrap` dress each piece that some of them cover.
function marked(text, spans, wrap) {
  const letters = Array.from(text);
  const edges = new Set([0, letters.length, ...spans.flatMap((span) => (span ? span.slice(0, 2) : []))]);
  const cuts = [...edges].sort((a, b) => a - b);
  return cuts.slice(1).map((end, n) => {
    const piece = letters.slice(cuts[n], end).join("");
    const covering = spans.flatMap((span, i) => (span && span[0] <= cuts[n] && end <= span[1] ? [i] : []));
    return covering.length ? wrap(piece, covering) : piece;
  });
}

function outcomeTag(data, { outcome, cause }) {
  const why = ["ok", "undetermined"].includes(cause) ? "" : `: ${data.causes[cause][0].toLowerCase()}`;
  return make("span", { class: `tag ${outcome}` }, OUTCOMES[outcome] + why);
}

function threadView(data, item) {
  const turns = (item.history || []).map(([role, place]) => ({ role, text: data.chunks[place] }));
  const bodies = turns.map(({ text }) => make("div", { class: "text" }, text));
  const view = turns.length && make("div", { class: "thread", tabindex: 0, "aria-label": "The conversation so far" },
    turns.map(({ role }, n) => make("div", { class: `turn ${role}` }, make("small", {}, role === "user" ? "User" : "Assistant"), bodies[n])));

  function light(evidence) {
    if (!view) return;
    bodies.forEach((body, n) => body.replaceChildren(
      ...marked(turns[n].text, evidence.filter((span) => span[3] === n), (piece) => make("mark", {}, piece))));
    const first = view.querySelector("mark");
    view.scrollTop = first ? first.offsetTop - 30 : view.scrollHeight;
  }
  return { view, light };
}

function chunksView(data, item) {
  const texts = (item.chunks || []).map((place) => data.chunks[place]);
  const bodies = texts.map((text) => make("div", { class: "text" }, text));
  const cards = bodies.map((body, n) => {
    const relevance = item.relevance?.[n];
    const relevant = relevance >= data.tau;
    const name = `Chunk ${n + 1}${item.context_ids ? ` · ${item.context_ids[n]}` : ""}`;
    const rating = relevance !== undefined && make("span", { class: `tag ${relevant ? "pass" : "plain"}` },
      `${relevant ? "relevant" : "not relevant"} ${relevance.toFixed(2)}`);
    return make("div", { class: "chunk" }, make("div", {}, make("small", {}, name), rating), body);
  });
  const empty = item.chunks ? "Nothing was retrieved." : "No chunks were given.";
  const view = make("div", { class: "chunks", tabindex: 0 }, cards.length ? cards : empty);

  function light(evidence, reveal, chosen = []) {
    bodies.forEach((body, n) => {
      const spans = evidence.filter((span) => span[2] === n);
      body.replaceChildren(...marked(texts[n], spans, (piece) => make("mark", {}, piece)));
      cards[n].classList.toggle("cited", spans.length > 0 || chosen.includes(n));
    });
    const first = view.querySelector("mark") ?? cards[chosen[0]];
    if (first) view.scrollTop = first.offsetTop - 60;
    if (reveal) first?.scrollIntoView({ block: "nearest" });
  }
  return { view, light };
}

// A mark such as "[1, 2]" holds several citations, and each label in it is a link of its own.
function citationPlaces(item) {
  const letters = Array.from(item.answer ?? "");
  return (item.citations || []).map(({ span, label }, _, all) => {
    const written = letters.slice(...span).join("");
    const shared = all.filter((other) => other.span[0] === span[0]);
    const at = (name) => [...written.matchAll(/[\p{L}\p{N}_./#-]+/gu)].find((word) => word[0] === name)?.index;
    if (shared.length === 1 || shared.some((other) => at(other.label) === undefined)) return span;
    const start = span[0] + Array.from(written.slice(0, at(label))).length;
    return [start, start + Array.from(label).length];
  });
}

function citationLink(words, citations, light) {
  const said = citations.map(({ chunks, verdict }) =>
    chunks.length ? `Chunk ${chunks[0] + 1} ${CITATIONS[verdict] ?? ""}`.trim() : "It points to no chunk");
  const isWrong = citations.some(({ verdict }) => verdict === "wrong" || verdict === "nowhere");
  function follow(event) {
    event.stopPropagation();
    light(citations.flatMap((one) => one.evidence), true, citations.flatMap((one) => one.chunks));
  }
  return make("button", { class: `cite${isWrong ? " wrong" : ""}`, title: said.join(". "), click: follow }, words);
}

function answerView(item, light) {
  const rank = (n) => WORST_FIRST.indexOf(item.claims[n].verdict);
  const worstOf = (numbers) => numbers.reduce((a, b) => (rank(b) < rank(a) ? b : a));
  const pieces = [];

  function choose(chosen, reveal = true) {
    buttons.forEach((button, n) => button.setAttribute("aria-pressed", n === chosen));
    for (const [piece, covering] of pieces) piece.classList.toggle("chosen", covering.includes(chosen));
    light(item.claims[chosen].evidence, reveal);
  }

  const buttons = item.claims.map((claim, n) => {
    const [sign, name] = VERDICTS[claim.verdict];
    return make("button", { class: claim.verdict, "aria-pressed": false, click: () => choose(n) },
      make("b", {}, `${sign} ${name}: `), claim.text ?? slice(item.answer, claim.span), make("small", {}, claim.reason));
  });
  const claims = item.claims.map((claim) => claim.span);
  const citations = citationPlaces(item);
  const signed = new Set();
  const text = marked(item.answer ?? "", [...claims, ...citations, ...(item.thoughts || [])], (words, all) => {
    if (all.at(-1) >= claims.length + citations.length) return make("span", { class: "thought" }, words);
    const cited = all.filter((n) => n >= claims.length).map((n) => item.citations[n - claims.length]);
    const content = cited.length ? citationLink(words, cited, light) : words;
    const covering = all.filter((n) => n < claims.length);
    if (!covering.length) return content;
    const worst = worstOf(covering);
    const { verdict } = item.claims[worst];
    const [sign, name] = VERDICTS[verdict];
    const piece = make("span", { class: `claim ${verdict}`, title: name, click: () => choose(worst) }, content);
    if (!signed.has(worst)) piece.dataset.sign = sign;
    signed.add(worst);
    pieces.push([piece, covering]);
    return piece;
  });
  const view = [
    make("h4", {}, "Answer"),
    make("div", { class: "text answer" }, item.answer ? text : make("small", {}, item.answer === null ? "No answer was given." : "The answer is empty.")),
    buttons.length && make("h4", { class: "verdict" }, "Claims: choose one to see its evidence"),
    make("ul", { class: "claims" }, buttons.map((button) => make("li", {}, button))),
  ];
  return { view, chooseWorst: () => buttons.length && choose(worstOf(item.claims.map((_, n) => n)), false) };
}

function aspectsView(item, light) {
  if (!item.aspects.length) return [];
  const cell = (span, shown) => make("td", {},
    span === undefined ? "not judged" : span ? shown(span) : make("span", { class: "no" }, "✗ no"));
  const rows = item.aspects.map((aspect) => make("tr", {},
    make("th", { scope: "row" }, aspect.text),
    cell(aspect.retrieved, (span) => make("button", { class: "yes", click: () => light([span], true) }, `✓ chunk ${span[2] + 1}`)),
    cell(aspect.answered, (span) => make("span", { class: "yes", title: slice(item.answer, span) }, "✓ yes"))));
  const head = make("tr", {}, ["Aspect", "Retrieved", "Answered"].map((name) => make("th", { scope: "col" }, name)));
  return [make("h4", { class: "verdict" }, "What the question needs"), make("table", { class: "aspects" }, make("thead", {}, head), make("tbody", {}, rows))];
}

function caseView(data, item, link) {
  const chunks = chunksView(data, item);
  const thread = threadView(data, item);
  function light(evidence, reveal, chosen) {
    thread.light(evidence);
    chunks.light(evidence, reveal, chosen);
  }
  const answer = answerView(item, light);
  const advice = item.advice ?? data.causes[item.cause][1];
  const facts = data.columns.map((name, n) => ` · ${name}: ${item.columns[n]}`).join("");
  const scores = item.scores.map(([score, status, why, by, confidence], n) => make("tr", {},
    make("th", { scope: "row" }, data.metrics[n][1]),
    make("td", { class: `number${status === "error" ? " alarm" : ""}` }, NO_SCORE[status] ?? score.toFixed(2)),
    make("td", { class: "by" }, DECIDERS[by], confidence !== null && by !== "person" && `, ${Math.round(100 * confidence)}% sure`),
    make("td", {}, why)));
  const view = make("div", {},
    thread.view,
    make("h3", {}, item.question),
    make("small", {}, make("a", { href: link, title: "The link to this case" }, item.id), facts),
    make("p", { class: "verdict" }, outcomeTag(data, item), ` ${item.evidence} `,
      item.other_causes.length && make("small", {}, `Also: ${item.other_causes.map((cause) => data.causes[cause][0].toLowerCase()).join(", ")}.`)),
    advice && make("p", { class: "advice" }, make("b", {}, "Try. "), advice),
    make("div", { class: "halves" },
      make("div", {}, answer.view, item.reference && [make("h4", {}, "Reference"), make("div", { class: "text" }, item.reference)]),
      make("div", {}, make("h4", {}, "Retrieved chunks"), chunks.view, aspectsView(item, light))),
    make("h4", { class: "verdict" }, "Scores"),
    make("table", { class: "scores" }, make("tbody", {}, scores)));
  function mounted(isBlind) {
    thread.light([]);
    if (!isBlind) answer.chooseWorst();
  }
  return { view, mounted };
}
