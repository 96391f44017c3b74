"""Which claims of a text its sources bear out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from ragtriage.judges.kinds import prompting, schemas
from ragtriage.judges.kinds.asker import Asker
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.prompting import ONLY_DATA, cited, shown
from ragtriage.judges.kinds.windows import pack, size
from ragtriage.judges.protocol import TurnQuestion, Verdict
from ragtriage.text.citations import Names
from ragtriage.text.conversation import said_by_the_user
from ragtriage.text.source_lists import source_lines
from ragtriage.text.spans import Span
from ragtriage.text.units import Unit

_INSTRUCTIONS = f"""Check each sentence S1, S2... of a text against the sources, using no outside \
knowledge. The question only tells you what "yes" or "it" refers to. {ONLY_DATA}
"sentences": for each sentence in order, its "number" and its own separate "claims". A claim has:
"claim": a few words from that sentence.
"evidence": the numbers of the source lines that bear on it.
"reason": a few words.
"verdict": "supported" if the sources state or clearly imply all of it; "partial" if only some; \
"unsupported" if they omit it, even if it is true; "contradicted" if they say otherwise. Rarely: \
"declines" if it only refuses or says that information is missing; "no_claim" for a heading or a greeting.
Names, places, numbers, units and dates must match the sources; the same value in another form matches. \
A bare yes or no, and a hedged guess, are claims about the question.
Example. Sources: [1] The mill is red. [2] It grinds rye. Text: S1: It grinds rye. S2: It is old.
{{"sentences":[{{"number":1,"claims":[{{"claim":"It grinds rye","evidence":[2],"reason":"stated",\
"verdict":"supported"}}]}},{{"number":2,"claims":[{{"claim":"It is old","evidence":[],\
"reason":"not stated","verdict":"unsupported"}}]}}]}}"""
LAYOUT = """A bracket before a line tells its place in the layout, and ⏎ is a line break. Judge the \
line as it reads in that place, and not the bracket. A heading or a lead-in that only names a topic, \
and a field that only describes the answer, are "no_claim". Code is supported if the sources show its \
names and their use; its values may come from the question."""
_USER_AS_A_SOURCE = """What the user stated earlier is a source, but not what they only asked. What \
the assistant said earlier is never a source. Asking the user something is "no_claim" too."""
_REPLY_TOKENS_A_SENTENCE = 100


@dataclass(frozen=True)
class ClaimsQuestion(TurnQuestion):
    """Which claims of the text do the sources bear out? `question` resolves "yes" and "it".

    With `source_answers`, the one source is another answer to the question, and may be a bare "no".
    With `user_is_a_source`, what the user stated in the history bears claims out too. `source_ids`
    are the names by which the text may cite the sources.
    """

    text: str
    sources: tuple[str, ...]
    source_answers: bool = False
    user_is_a_source: bool = field(default=False, kw_only=True)
    source_ids: tuple[str, ...] = field(default=(), kw_only=True)


Support = Literal["supported", "partial", "unsupported", "unverifiable", "declines", "no_claim"]


@dataclass(frozen=True)
class Claim:
    """A part of a text. One that `declines` or makes `no_claim` is set aside, not counted."""

    text: str
    verdict: Support
    span: Span | None = None
    evidence: tuple[Span, ...] = ()
    reason: str = ""
    contradicted: bool = False
    confidence: float | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class ClaimsVerdict(Verdict):
    claims: tuple[Claim, ...]


def _fits(question: ClaimsQuestion, verdict: ClaimsVerdict) -> bool:
    return all(claim.verdict in get_args(Support) for claim in verdict.claims)


def _ask(question: ClaimsQuestion, asker: Asker) -> ClaimsVerdict:
    """Claims are split against the first window of sources; later ones retry what is still open."""
    asker = asker.about(question)
    spans = asker.units(question.text)
    names = Names(len(question.sources), question.source_ids)
    listed = source_lines(spans, names)
    spans = [span for span in spans if span not in listed]
    if any(span.kind != "sentence" or span.mark or span.footnote for span in spans):
        asker = asker.noting(LAYOUT)
    sources = asker.chunk_units(question.sources)
    if question.user_is_a_source and question.history:
        sources += said_by_the_user(question.history, asker.longest)
        asker = asker.noting(_USER_AS_A_SOURCE)
    room = asker.room()
    text_room = max(room - size(map(shown, sources)), room // 3)
    found: list[Claim] = []
    for group in pack(spans, shown, text_room, _most_sentences(asker)):
        texts = [prompting.shown_without_marks(span, names) for span in group]
        first, *rest = pack(sources, shown, room - size(texts)) or [[]]
        by_sentence = _entries(texts, first, asker)
        judged = [
            _claim(entry, span, first)
            for span, entries in zip(group, by_sentence, strict=True)
            for entry in entries
        ]
        for window in rest:
            _retry_open(judged, window, asker, size(texts))
        found += judged
    return ClaimsVerdict(tuple(found))


def _retry_open(judged: list[Claim], window: list[Unit], asker: Asker, room: int) -> None:
    rank = {"unsupported": 0, "partial": 1, "supported": 2}
    open_ = [i for i, claim in enumerate(judged) if claim.verdict in ("partial", "unsupported")]
    texts = {i: _asked_again(judged[i], judged) for i in open_}
    room = max([room, *(size([text]) for text in texts.values())])
    for group in pack(open_, texts.__getitem__, room, _most_sentences(asker)):
        by_sentence = _entries([texts[i] for i in group], window, asker)
        for index, entries in zip(group, by_sentence, strict=True):
            ranks = [rank.get(entry["verdict"], 0) for entry in entries]
            best = _claim(entries[ranks.index(max(ranks))], judged[index].span, window)
            verdict: Support = "supported" if min(ranks) == 2 else "partial"
            if max(ranks) and rank[verdict] > rank[judged[index].verdict]:
                judged[index] = replace(best, text=judged[index].text, verdict=verdict)


def _asked_again(claim: Claim, judged: list[Claim]) -> str:
    """A claim that is a whole unit is shown as written, not in the judge's own words."""
    is_whole = sum(other.span == claim.span for other in judged) == 1
    if is_whole and isinstance(claim.span, Unit):
        return shown(claim.span)
    return prompting.line(claim.text)


def _entries(texts: list[str], sources: list[Unit], asker: Asker) -> list[Any]:
    """One request, and for each of the texts the claims that the model found in it."""
    verdicts = ["supported", "partial", "unsupported", "contradicted", "declines", "no_claim"]
    claim = schemas.record(
        claim=schemas.text(160),
        evidence=schemas.array(schemas.integer(1, len(sources) or 1), 0, min(len(sources), 8)),
        reason=schemas.text(120),
        verdict=schemas.choice(verdicts if sources else verdicts[2:]),
    )
    # Writing its number keeps a small model on the right sentence.
    sentence = schemas.record(
        number=schemas.integer(1, len(texts)), claims=schemas.array(claim, 1, 8)
    )
    schema = schemas.record(sentences=schemas.array(sentence, len(texts), len(texts)))
    prompt = prompting.parts(
        f"Sources:\n{prompting.chunks(sources)}" if sources else "Sources: none",
        asker.asked,
        prompting.numbered("Text:", "S{}:", texts),
    )
    reply = asker.ask(
        prompt, schema, lambda reply: prompting.misnumbered(reply["sentences"], "sentence")
    )
    return [sentence["claims"] for sentence in prompting.in_order(reply["sentences"])]


def _most_sentences(asker: Asker) -> int:
    """How many sentences' claims one reply has room for."""
    return max(1, asker.reply_limit // _REPLY_TOKENS_A_SENTENCE)


def _claim(entry: dict[str, Any], span: Span | None, window: Sequence[Span]) -> Claim:
    text = entry["claim"].strip() or (span.text if span else "")
    contradicted = entry["verdict"] == "contradicted"
    verdict: Support = "unsupported" if contradicted else entry["verdict"]
    evidence = cited(entry["evidence"], window)
    return Claim(text, verdict, span, evidence, entry["reason"], contradicted)


CLAIMS = Kind("claims", ClaimsQuestion, ClaimsVerdict, _fits, _INSTRUCTIONS, _ask, version=2)
