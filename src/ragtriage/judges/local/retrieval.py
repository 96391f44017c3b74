"""How relevant each chunk is to a question, and which of its needs the chunks meet."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ragtriage.judges.kinds.chunks import ChunksQuestion, ChunksVerdict
from ragtriage.judges.local.evidence import Sources, units_of
from ragtriage.judges.local.needs import Need, need_named
from ragtriage.judges.local.passages import best_passage
from ragtriage.judges.local.polar import settle
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.reading import reading
from ragtriage.judges.local.steps import Steps, together
from ragtriage.judges.protocol import Verdict
from ragtriage.text.spans import Span
from ragtriage.text.units import Unit
from ragtriage.text.words import share_found, terms

_NEEDED = 0.75


class _Coverage(NamedTuple):
    """Of one need: each chunk's chance of serving it, and the sentence that meets it."""

    chances: list[float]
    support: Span | None


def judge_chunks(question: ChunksQuestion, profile: Profile) -> Steps[Verdict]:
    chunks: list[list[Unit]] = [[] for _ in question.chunks]
    for unit in units_of(question.chunks):
        chunks[unit.chunk or 0].append(unit)
    wanted = [need_named(question.question, aspect) for aspect in question.aspects]
    covered = yield from together(
        [_coverage(need, question.chunks, chunks, profile) for need in wanted]
    )
    support = [coverage.support for coverage in covered]
    grounds = [span for need, span in zip(wanted, support, strict=True) if need.form == "subject"]
    if grounds and all(grounds):
        support = [
            s or (grounds[0] if n.inferred else None) for n, s in zip(wanted, support, strict=True)
        ]
    chances = map(max, zip(*(coverage.chances for coverage in covered), strict=True))
    return ChunksVerdict(tuple(map(_as_relevance, chances)), tuple(support))


def mentions(subject: str, spans: Sequence[Span]) -> Span | None:
    best = max(spans, key=lambda span: share_found(subject, reading(span)), default=None)
    return best if best and share_found(subject, reading(best)) >= 0.5 else None


def _coverage(
    need: Need, texts: tuple[str, ...], chunks: list[list[Unit]], profile: Profile
) -> Steps[_Coverage]:
    if need.form == "subject":
        found = [mentions(need.text, chunk) for chunk in chunks]
        return _Coverage(
            [_NEEDED if span else 0.0 for span in found], next(filter(None, found), None)
        )
    if need.form == "polar":
        return (yield from _polar(need, texts, profile))
    findings = yield from together(
        [best_passage(need, chunk, profile) for chunk in chunks if chunk]
    )
    by_chunk = {finding.sentence.chunk: finding.chance for finding in findings}
    best = max(findings, key=lambda finding: finding.chance, default=None)
    chances = [by_chunk.get(index, 0.0) for index in range(len(chunks))]
    return _Coverage(chances, best.sentence if best and best.chance >= 0.5 else None)


def _polar(need: Need, texts: tuple[str, ...], profile: Profile) -> Steps[_Coverage]:
    """Nothing can be extracted for "yes". Chunks bear on it if they settle it, or between them
    speak of most of it, including what it asks about its subject."""
    sources = Sources(units_of(texts))
    settled, evidence = yield from settle(need, sources, profile)
    said = " ".join(map(reading, evidence))
    discussed = share_found(need.text, said) >= 0.6 and set(terms(need.text)[-1:]) <= set(
        terms(said)
    )
    used = {span.chunk for span in evidence if share_found(need.text, reading(span))}
    chances = [0.45 * share_found(need.text, text) for text in texts]
    if settled is None and not discussed:
        return _Coverage(chances, None)
    best = max(evidence, key=lambda span: share_found(need.text, reading(span)))
    return _Coverage([_NEEDED if i in used else chance for i, chance in enumerate(chances)], best)


def _as_relevance(chance: float) -> float:
    """Stretched so that an even chance of answering is the default τ, 0.7."""
    return int(1000 * (1.4 * chance if chance < 0.5 else 0.4 + 0.6 * chance) + 1e-6) / 1000
