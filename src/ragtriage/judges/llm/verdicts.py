"""From a question to its requests, and from their replies to one verdict."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from operator import attrgetter
from statistics import fmean
from typing import Any

from ragtriage.judges import protocol as p
from ragtriage.judges.kinds.windows import pack, size, tokens_at_most
from ragtriage.judges.llm import prompts
from ragtriage.text.sentences import Span, chunk_sentences, sentences

_TEXT = attrgetter("text")
_REPLY_TOKENS_A_SENTENCE = 100
_REPAIR_TOKENS = 120


@dataclass(frozen=True)
class Asker:
    """`ask` returns a reply that fits the request's schema. The limits are in tokens."""

    ask: Callable[[prompts.Request], dict[str, Any]]
    cosines: Callable[[str, list[str]], list[float]]
    prompt_limit: int
    reply_limit: int

    def room(self, kind: str, *fixed: str) -> int:
        """The tokens left for numbered text, beside the instructions and the fixed parts."""
        return self.prompt_limit - size([prompts.INSTRUCTIONS[kind], *fixed]) - _REPAIR_TOKENS

    @property
    def most_claims(self) -> int:
        """How many sentences' claims one reply has room for."""
        return max(1, self.reply_limit // _REPLY_TOKENS_A_SENTENCE)

    @property
    def longest(self) -> int:
        """Characters in one numbered unit. Each can take a token, and several units must fit."""
        return max(60, min(1000, self.prompt_limit // 8))


def aspects(question: p.AspectsQuestion, asker: Asker) -> p.Verdict:
    pack([question.question], str, asker.room("aspects"))  # raises if it cannot fit
    listed = asker.ask(prompts.aspects(question.question))["aspects"]
    distinct = tuple(dict.fromkeys(text.strip() for text in listed if text.strip()))
    return p.AspectsVerdict(distinct or (question.question,))


def chunks(question: p.ChunksQuestion, asker: Asker) -> p.Verdict:
    """A chunk is as relevant as its best part. One with no words has no relevance."""
    relevance = dict.fromkeys(range(len(question.chunks)), 0.0)
    support: list[Span | None] = [None] * len(question.aspects)
    room = asker.room("chunks", question.question, *question.aspects)
    spans = chunk_sentences(question.chunks, asker.longest)
    for window in pack(spans, _TEXT, room, most=_most_sentences(spans, asker)):
        reply = asker.ask(prompts.chunks(question.question, question.aspects, window))
        shown = dict.fromkeys(span.chunk or 0 for span in window)
        for chunk, rating in zip(shown, reply["relevance"], strict=True):
            relevance[chunk] = max(relevance[chunk], rating / 10)
        support = _first_found(support, reply["support"], window)
    return p.ChunksVerdict(tuple(relevance.values()), tuple(support))


def answer(question: p.AnswerQuestion, asker: Asker) -> p.Verdict:
    """A long answer is as relevant as its best part; the rest shows as off-topic spans."""
    addressed: list[Span | None] = [None] * len(question.aspects)
    replies = []
    astray: list[Span] = []
    room = asker.room("answer", question.question, *question.aspects)
    spans = sentences(question.answer, None, asker.longest)
    for window in pack(spans, _TEXT, room, most=asker.reply_limit // 5):
        replies.append(asker.ask(prompts.answer(question.question, question.aspects, window)))
        addressed = _first_found(addressed, replies[-1]["addressed"], window)
        astray += _cited(replies[-1]["off_topic"], window)
    best = max(replies, key=lambda reply: (reply["stance"] == "answers", reply["relevance"]))
    return p.AnswerVerdict(
        best["relevance"] / 10, tuple(addressed), best["stance"], tuple(astray), best["reason"]
    )


def clarity(question: p.ClarityQuestion, asker: Asker) -> p.Verdict:
    """The mean over the parts of a long text, by their length."""
    parts = _in_parts(question.text, asker.room("clarity"), asker)
    replies = [asker.ask(prompts.clarity(part)) for part in parts]
    worst = min(replies, key=lambda reply: reply["clarity"])
    mean = fmean([reply["clarity"] for reply in replies], [len(part) for part in parts])
    return p.ClarityVerdict(mean / 10, worst["reason"], tuple(worst["suggestions"]))


def claims(question: p.ClaimsQuestion, asker: Asker) -> p.Verdict:
    """Claims are split against the first window of sources; later ones retry what is still open."""
    spans = sentences(question.text, None, asker.longest)
    sources = chunk_sentences(question.sources, asker.longest)
    room = asker.room("claims", question.question)
    text_room = max(room - size(map(_TEXT, sources)), room // 3)
    found: list[p.Claim] = []
    for group in pack(spans, _TEXT, text_room, asker.most_claims):
        texts = [span.text for span in group]
        first, *rest = pack(sources, _TEXT, room - size(texts)) or [[]]
        reply = asker.ask(prompts.claims(question.question, texts, first))
        judged = [
            _claim(entry, span, first)
            for span, entries in zip(group, _by_sentence(reply), strict=True)
            for entry in entries
        ]
        for window in rest:
            _retry_open(judged, question.question, window, asker, size(texts))
        found += judged
    return p.ClaimsVerdict(tuple(found))


def useful(question: p.UsefulQuestion, asker: Asker) -> p.Verdict:
    """A chunk is useful if any part of it is, for any part of the reference."""
    found: set[int | None] = set()
    spans = chunk_sentences(question.chunks, asker.longest)
    room = asker.room("useful", question.question)
    for reference in _in_parts(question.reference, room // 2, asker):
        for window in pack(spans, _TEXT, room - size([reference]), _most_sentences(spans, asker)):
            reply = asker.ask(prompts.useful(question.question, reference, window))
            found.update(compress(dict.fromkeys(span.chunk for span in window), reply["useful"]))
    return p.UsefulVerdict(tuple(index in found for index in range(len(question.chunks))))


def round_trip(question: p.RoundTripQuestion, asker: Asker) -> p.Verdict:
    parts = _in_parts(question.answer, asker.room("questions"), asker)
    written = [text for part in parts for text in asker.ask(prompts.questions(part))["questions"]]
    return p.RoundTripVerdict(tuple(written), tuple(asker.cosines(question.question, written)))


def _in_parts(text: str, room: int, asker: Asker) -> list[str]:
    """The text as it was laid out, in as few parts as fit."""
    if tokens_at_most(text) <= room:
        return [text]
    windows = pack(sentences(text, None, asker.longest), _TEXT, room)
    return [text[window[0].start : window[-1].end] for window in windows]


def _retry_open(
    judged: list[p.Claim], question: str, window: list[Span], asker: Asker, room: int
) -> None:
    """A claim that is a whole sentence is shown as written, not in the judge's own words."""
    rank = {"unsupported": 0, "partial": 1, "supported": 2}
    open_ = [i for i, claim in enumerate(judged) if claim.verdict in ("partial", "unsupported")]
    alone = {i for i in open_ if sum(other.span == judged[i].span for other in judged) == 1}
    texts = {i: _TEXT(judged[i].span) if i in alone else judged[i].text for i in open_}
    room = max([room, *(size([text]) for text in texts.values())])
    for group in pack(open_, texts.__getitem__, room, asker.most_claims):
        reply = asker.ask(prompts.claims(question, [texts[i] for i in group], window))
        for index, entries in zip(group, _by_sentence(reply), strict=True):
            ranks = [rank.get(entry["verdict"], 0) for entry in entries]
            best = _claim(entries[ranks.index(max(ranks))], judged[index].span, window)
            verdict: p.Support = "supported" if min(ranks) == 2 else "partial"
            if max(ranks) and rank[verdict] > rank[judged[index].verdict]:
                judged[index] = replace(best, text=judged[index].text, verdict=verdict)


def _by_sentence(reply: dict[str, Any]) -> list[Any]:
    """Writing its number keeps a small model on the right sentence. The count is what is enforced."""
    entries = reply["sentences"]
    if len({entry["number"] for entry in entries}) == len(entries):
        entries = sorted(entries, key=lambda entry: entry["number"])
    return [entry["claims"] for entry in entries]


def _most_sentences(spans: list[Span], asker: Asker) -> int | None:
    """Bounds the ratings in one reply, for an item with more chunks than a reply can rate."""
    most = asker.reply_limit // 8
    return most if len({span.chunk for span in spans}) > most else None


def _claim(entry: dict[str, Any], span: Span | None, window: Sequence[Span]) -> p.Claim:
    text = entry["claim"].strip() or _TEXT(span)
    contradicted = entry["verdict"] == "contradicted"
    verdict: p.Support = "unsupported" if contradicted else entry["verdict"]
    evidence = _cited(entry["evidence"], window)
    return p.Claim(text, verdict, span, evidence, entry["reason"], contradicted)


def _cited(numbers: list[int], window: Sequence[Span]) -> tuple[Span, ...]:
    return tuple(window[int(number) - 1] for number in sorted(set(numbers)))


def _first_found(
    earlier: list[Span | None], numbers: list[int], window: Sequence[Span]
) -> list[Span | None]:
    return [
        span or (window[int(number) - 1] if number else None)
        for span, number in zip(earlier, numbers, strict=True)
    ]


HANDLERS: dict[type, Callable[[Any, Asker], p.Verdict]] = {
    p.AspectsQuestion: aspects,
    p.ChunksQuestion: chunks,
    p.AnswerQuestion: answer,
    p.ClarityQuestion: clarity,
    p.ClaimsQuestion: claims,
    p.UsefulQuestion: useful,
    p.RoundTripQuestion: round_trip,
}
