// An answer with its claims and its citations marked, and the list of its claims.

// The worst first. `role` is what the sentences that the judge points to are to such a claim.
const VERDICTS = {
  contradicted: { sign: "✗", name: "Contradicted", role: "contradicts" },
  unsupported: { sign: "✗", name: "Unsupported", role: "nearest" },
  partial: { sign: "◐", name: "Partly supported", role: "partly" },
  unverifiable: { sign: "?", name: "Could not be verified", role: "nearest" },
  supported: { sign: "✓", name: "Supported", role: "supports" },
  declines: { sign: "–", name: "Declines", role: "nearest" },
};
const WORST_FIRST = Object.keys(VERDICTS);
const CITATIONS = { right: "supports", wrong: "miscited" };

const claimText = (item, claim) => claim.text ?? Array.from(item.answer).slice(...claim.span.slice(0, 2)).join("");
const isDoubtful = (confidence) => (confidence ?? 1) < data.sure_from;
const sureness = (confidence) => `${isDoubtful(confidence) ? "doubtful: " : ""}${number(100 * confidence, 0)}% sure`;
const lookOf = ({ verdict, confidence }) => `${verdict}${isDoubtful(confidence) ? " doubtful" : ""}`;
const signOf = ({ verdict, confidence }) => VERDICTS[verdict].sign + (isDoubtful(confidence) && verdict !== "unverifiable" ? "?" : "");

// A mark such as "[1, 2]" holds several citations, and each label in it is a link of its own.
function citationPlaces(text, citations) {
  return citations.map(({ span, label }) => {
    const shared = citations.filter((other) => other.span[0] === span[0]);
    const at = (name) => [...text.flat.slice(...span).matchAll(/[\p{L}\p{N}_./#-]+/gu)].find((word) => word[0] === name)?.index;
    if (shared.length === 1 || shared.some((other) => at(other.label) === undefined)) return span;
    return [span[0] + at(label), span[0] + at(label) + label.length];
  });
}

function citationLink(nodes, citations, light) {
  const chunks = citations.flatMap((one) => one.chunks);
  const isWrong = citations.some(({ verdict }) => verdict === "wrong" || verdict === "nowhere");
  function follow(event) {
    event.stopPropagation();
    const role = isWrong ? "miscited" : CITATIONS[citations[0].verdict] ?? "cited";
    light(isWrong ? [] : citations.flatMap((one) => one.evidence), role, chunks)?.scrollIntoView({ block: "nearest" });
  }
  const link = make("button", { class: `cite${isWrong ? " wrong" : ""}`, click: follow }, nodes);
  if (!chunks.length) link.dataset.fault = "no such chunk";
  return link;
}

function answerOf(item, light) {
  const text = textOf(item.answer ?? "", item.layout);
  const rank = (n) => WORST_FIRST.indexOf(item.claims[n].verdict);
  const worstOf = (numbers) => numbers.reduce((a, b) => (rank(b) < rank(a) ? b : a));
  const pieces = [];
  const signed = new Set();

  function choose(chosen, reveal = true) {
    const { evidence, verdict } = item.claims[chosen];
    entries.forEach((entry, n) => entry.firstChild.setAttribute("aria-pressed", n === chosen));
    for (const [piece, covering] of pieces) piece.classList.toggle("chosen", covering.includes(chosen));
    const lit = light(evidence, VERDICTS[verdict].role);
    const isQuoted = entries[chosen].lastChild.offsetParent !== null;
    if (reveal) (isQuoted ? entries[chosen] : lit)?.scrollIntoView({ block: "nearest" });
  }

  function claimPiece(nodes, covering) {
    const worst = worstOf(covering);
    const claim = item.claims[worst];
    const piece = make("span", { class: `claim ${lookOf(claim)}`, dir: direction(text.flat.slice(claim.span[0], claim.span[1])), click: () => choose(worst) }, nodes);
    if (!signed.has(worst)) piece.dataset.sign = signOf(claim);
    signed.add(worst);
    pieces.push([piece, covering]);
    return piece;
  }

  function isAWholeRow({ span }) {
    const isARow = span && text.layout.some(([kind, start]) => kind === "row" && start === span[0]);
    return isARow && item.claims.filter((other) => other.span?.[0] === span[0]).length === 1;
  }

  const entries = item.claims.map((claim, n) => {
    const { name, role } = VERDICTS[claim.verdict];
    const asWritten = claim.text === null || isAWholeRow(claim);
    const words = asWritten ? excerptView(text, claim.span, []) : textView(textOf(claim.text));
    words.querySelector("[tabindex]")?.removeAttribute("tabindex"); // a button holds no other stop
    return make("li", {},
      make("button", { class: lookOf(claim), "aria-pressed": false, click: () => choose(n) },
        make("b", {}, `${signOf(claim)} ${name}`), "confidence" in claim && make("span", { class: "sureness" }, sureness(claim.confidence)),
        words, make("small", {}, quoting(claim.reason))),
      make("div", { class: "quotes" }, quotesView(item, claim.evidence, role)));
  });
  const citations = item.citations ?? [];
  const answer = item.answer ? textView(text, [
    { spans: item.claims.map((claim) => claim.span), wrap: claimPiece },
    { spans: citationPlaces(text, citations), wrap: (nodes, covering) => citationLink(nodes, covering.map((n) => citations[n]), light) },
  ]) : make("small", {}, item.answer === null ? "No answer was given." : "The answer is empty.");
  return {
    answer: [make("h4", {}, "Answer"), make("div", { class: "answer" }, answer)],
    claims: entries.length && [make("h4", { class: "verdict" }, "Claims: choose one to see its evidence"), make("ul", { class: "claims" }, entries)],
    chooseWorst: () => entries.length && choose(worstOf(item.claims.map((_, n) => n)), false),
  };
}
