"""Which claims of a text its sources bear out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Literal, get_args

from ragtriage.judges.kinds import prompting, schemas
from ragtriage.judges.kinds.asker import Asker, each
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.matching import Matcher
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
For each sentence in order, give its "number" and its "claims": one for each fact that can stand alone, \
1 to 8. A claim has a few of its words, the "evidence" (up to 8 source line numbers), a brief "reason" \
and a "verdict":
"supported": the sources state or clearly imply it, if only by arithmetic or in one of two that conflict.
"partial": one fact is right, but a detail of it is not in the sources.
"unsupported": they omit it, even if it is true.
"contradicted": they say otherwise, or do say what it calls missing.
"declines": it only refuses, or rightly calls information missing.
"no_claim": a lead-in, sign-off, hedge or bit of general advice that asserts no fact. These are common.
Names and values must match, in any form. A bare yes or no, or a guess such as "probably no", claims an \
answer to the question. A fact beside a refusal or in a lead-in is a claim."""
LAYOUT = """A bracket before a line tells its place in the layout, and ⏎ is a line break. Judge the \
line as it reads in that place, and not the bracket. A heading or a lead-in that only names a topic, \
and a field that only describes the answer, are "no_claim". Code is supported if the sources show its \
names and their use; its values may come from the question."""
_USER_AS_A_SOURCE = """What the user stated earlier is a source, but not what they only asked. What \
the assistant said earlier is never a source. Asking the user something is "no_claim" too."""
NOT_ALL_READ = "held against the closest parts of the sources only"
_OPEN = ("partial", "unsupported")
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
    """Each part of the text is held against the source lines closest to it: all of them, if they fit."""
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
    room, matcher = asker.room(), Matcher(sources)
    text_room = max(room - size(map(shown, sources)), room // 3)

    def first_look(group: list[Unit]) -> list[tuple[Claim, bool]]:
        """Each claim, and whether it was held against all the sources."""
        texts = [prompting.shown_without_marks(span, names) for span in group]
        window = matcher.closest_lines(texts, room - size(texts))
        return [
            (_claim(entry, span, window), len(window) == len(sources))
            for span, entries in zip(group, _entries(texts, window, asker), strict=True)
            for entry in entries
        ]

    groups = pack(spans, shown, text_room, _most_sentences(asker))
    looked = list(chain.from_iterable(each(first_look, groups)))
    claims = [claim for claim, _ in looked]
    if open_ := [
        n for n, (c, is_final) in enumerate(looked) if c.verdict in _OPEN and not is_final
    ]:
        _second_look(claims, open_, sources, matcher, asker)
    return ClaimsVerdict(tuple(claims))


def _second_look(
    claims: list[Claim], open_: list[int], sources: list[Unit], matcher: Matcher, asker: Asker
) -> None:
    """Each window of the sources is sent once, with as many of the open claims as one request holds."""
    texts = [_asked_again(claims[index], claims) for index in open_]
    text_room = min(size(texts), asker.room() // 3)
    windows = pack(sources, shown, asker.room() - text_room)
    asked = [matcher.closest_texts(texts, w, text_room, _most_sentences(asker)) for w in windows]
    looks = [(window, chosen) for window, chosen in zip(windows, asked, strict=True) if chosen]
    replies = each(lambda look: _entries([texts[n] for n in look[1]], look[0], asker), looks)
    for (window, chosen), by_sentence in zip(looks, replies, strict=True):
        for n, entries in zip(chosen, by_sentence, strict=True):
            claims[open_[n]] = _at_its_best(claims[open_[n]], entries, window)
    times_asked = Counter(chain.from_iterable(asked))
    for n, index in enumerate(open_):
        if claims[index].verdict in _OPEN and times_asked[n] < len(windows):
            reason = f"{claims[index].reason} ({NOT_ALL_READ})".strip()
            claims[index] = replace(claims[index], reason=reason)


def _at_its_best(claim: Claim, entries: list[Any], window: list[Unit]) -> Claim:
    rank = {"unsupported": 0, "partial": 1, "supported": 2}
    ranks = [rank.get(entry["verdict"], 0) for entry in entries]
    verdict: Support = "supported" if min(ranks) == 2 else "partial"
    if not max(ranks) or rank[verdict] <= rank[claim.verdict]:
        return claim
    best = _claim(entries[ranks.index(max(ranks))], claim.span, window)
    return replace(best, text=claim.text, verdict=verdict)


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


CLAIMS = Kind("claims", ClaimsQuestion, ClaimsVerdict, _fits, _INSTRUCTIONS, _ask, version=5)
