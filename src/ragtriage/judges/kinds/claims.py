"""Which claims of a text its sources bear out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from ragtriage.judges.kinds import prompting, schemas
from ragtriage.judges.kinds.asker import Asker
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.prompting import ONLY_DATA, cited
from ragtriage.judges.kinds.windows import pack, size, text_of
from ragtriage.judges.protocol import Question, Verdict
from ragtriage.text.sentences import Span, chunk_sentences, sentences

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
_REPLY_TOKENS_A_SENTENCE = 100


@dataclass(frozen=True)
class ClaimsQuestion(Question):
    """Which claims of the text do the sources bear out? `question` resolves "yes" and "it".

    With `source_answers`, the one source is another answer to the question, and may be a bare "no".
    """

    question: str
    text: str
    sources: tuple[str, ...]
    source_answers: bool = False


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
    spans = sentences(question.text, None, asker.longest)
    sources = chunk_sentences(question.sources, asker.longest)
    room = asker.room(question.question)
    text_room = max(room - size(map(text_of, sources)), room // 3)
    found: list[Claim] = []
    for group in pack(spans, text_of, text_room, _most_sentences(asker)):
        texts = [span.text for span in group]
        first, *rest = pack(sources, text_of, room - size(texts)) or [[]]
        by_sentence = _entries(question.question, texts, first, asker)
        judged = [
            _claim(entry, span, first)
            for span, entries in zip(group, by_sentence, strict=True)
            for entry in entries
        ]
        for window in rest:
            _retry_open(judged, question.question, window, asker, size(texts))
        found += judged
    return ClaimsVerdict(tuple(found))


def _retry_open(
    judged: list[Claim], question: str, window: list[Span], asker: Asker, room: int
) -> None:
    """A claim that is a whole sentence is shown as written, not in the judge's own words."""
    rank = {"unsupported": 0, "partial": 1, "supported": 2}
    open_ = [i for i, claim in enumerate(judged) if claim.verdict in ("partial", "unsupported")]
    alone = {i for i in open_ if sum(other.span == judged[i].span for other in judged) == 1}
    texts = {i: text_of(judged[i].span) if i in alone else judged[i].text for i in open_}
    room = max([room, *(size([text]) for text in texts.values())])
    for group in pack(open_, texts.__getitem__, room, _most_sentences(asker)):
        by_sentence = _entries(question, [texts[i] for i in group], window, asker)
        for index, entries in zip(group, by_sentence, strict=True):
            ranks = [rank.get(entry["verdict"], 0) for entry in entries]
            best = _claim(entries[ranks.index(max(ranks))], judged[index].span, window)
            verdict: Support = "supported" if min(ranks) == 2 else "partial"
            if max(ranks) and rank[verdict] > rank[judged[index].verdict]:
                judged[index] = replace(best, text=judged[index].text, verdict=verdict)


def _entries(question: str, texts: list[str], sources: list[Span], asker: Asker) -> list[Any]:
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
        prompting.question(question),
        prompting.numbered("Text:", "S{}:", texts),
    )
    reply = asker.ask(prompt, schema, _misnumbered)
    return [one["claims"] for one in sorted(reply["sentences"], key=lambda one: one["number"])]


def _misnumbered(reply: dict[str, Any]) -> str | None:
    """A sentence that is judged twice leaves another unjudged, although the count is right."""
    numbers = [sentence["number"] for sentence in reply["sentences"]]
    skipped = [number for number in range(1, len(numbers) + 1) if number not in numbers]
    return f"a number is used twice, and sentence {skipped[0]} is missing" if skipped else None


def _most_sentences(asker: Asker) -> int:
    """How many sentences' claims one reply has room for."""
    return max(1, asker.reply_limit // _REPLY_TOKENS_A_SENTENCE)


def _claim(entry: dict[str, Any], span: Span | None, window: Sequence[Span]) -> Claim:
    text = entry["claim"].strip() or text_of(span)
    contradicted = entry["verdict"] == "contradicted"
    verdict: Support = "unsupported" if contradicted else entry["verdict"]
    evidence = cited(entry["evidence"], window)
    return Claim(text, verdict, span, evidence, entry["reason"], contradicted)


CLAIMS = Kind("claims", ClaimsQuestion, ClaimsVerdict, _fits, _INSTRUCTIONS, _ask, version=1)
