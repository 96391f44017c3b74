"""How relevant each chunk is to a question, and which of its needs the chunks meet."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from ragtriage.judges.kinds.chunks import ChunksQuestion, ChunksVerdict
from ragtriage.judges.local.evidence import units_of
from ragtriage.judges.local.passages import (
    SURE,
    WINDOW_COST,
    Finding,
    Need,
    as_passage,
    best_sentence,
    finding_from,
    glance_at,
    in_text,
    joined,
    needs_in,
)
from ragtriage.judges.local.profile import Profile, certainty
from ragtriage.judges.local.reading import cost
from ragtriage.judges.local.steps import Steps, together
from ragtriage.judges.protocol import Verdict
from ragtriage.text.spans import Span
from ragtriage.text.units import Unit
from ragtriage.text.words import share_found

LEAST_TO_CONTEND = 0.1
# Log-odds. The larger model is slow, so once a chunk covers the need, it takes a deeper doubt.
_COVERS, _SURE_ENOUGH = 1.5, 0.75


class Coverage(NamedTuple):
    """Of one need: each chunk's chance of serving it, the chance that any does, and the findings
    on which that rests."""

    chances: list[float]
    chance: float
    findings: list[Finding]


def judge_chunks(question: ChunksQuestion, profile: Profile) -> Steps[Verdict]:
    wanted = needs_in(question, question.aspects, profile.in_english)
    covered = yield from together([coverage(need, question.chunks, profile) for need in wanted])
    chances = map(max, zip(*(one.chances for one in covered), strict=True))
    support = yield from together(list(map(_sentence_that_meets, wanted, covered)))
    return ChunksVerdict(
        tuple(map(_as_relevance, chances)),
        tuple(support),
        confidence=min(certainty(one.chance) for one in covered),
    )


def by_chunk(texts: Sequence[str]) -> list[list[Unit]]:
    """Those that have words."""
    chunks: dict[int | None, list[Unit]] = {}
    for unit in units_of(texts):
        chunks.setdefault(unit.chunk, []).append(unit)
    return list(chunks.values())


def coverage(need: Need, texts: Sequence[str], profile: Profile) -> Steps[Coverage]:
    """If no chunk meets the need alone, short ones may do so together. A second try can look good by
    luck too, so that reading contends with the chunks that it left out."""
    chances = [0.0] * len(texts)
    if not (chunks := by_chunk(texts)):
        return Coverage(chances, 0.0, [])
    findings = yield from _in_each(need, chunks, profile)
    for finding in findings:
        chances[finding.window[0].chunk or 0] = finding.chance
    chance = chance_that_one_meets([one.chance for one in findings])
    if chance < 0.5 and (pool := _pool(need, findings)):
        pooled = yield from in_text(need, pool, as_passage, "passage", profile)
        contending = [pooled, *(one for one in findings if one.window[0] not in pool)]
        jointly = chance_that_one_meets([one.chance for one in contending])
        for chunk in {span.chunk or 0 for span in pooled.window}:
            chances[chunk] = max(chances[chunk], min(pooled.chance, jointly))
        if jointly > chance:
            findings, chance = contending, jointly
    return Coverage(chances, chance, findings)


def chance_that_one_meets(chances: Sequence[float]) -> float:
    """The best of many chunks on the topic looks good by luck. So this takes the mean odds of those
    that contend, which is Bayes's rule if any one of them may be the one."""
    contending = [one for one in chances if one >= LEAST_TO_CONTEND] or [max(chances)]
    odds = fmean(one / max(1 - one, 1e-6) for one in contending)
    return odds / (1 + odds)


def _in_each(
    need: Need, chunks: Sequence[Sequence[Span]], profile: Profile
) -> Steps[list[Finding]]:
    """The best chunk goes first. If it clearly meets the need, less rests on the others."""
    glances = yield from together([glance_at(need, chunk, as_passage) for chunk in chunks])
    best = max(glances, key=lambda glance: glance.meets)
    first = yield from finding_from(best, need, as_passage, "passage", profile)
    sure = _SURE_ENOUGH if first.features["meets"] >= _COVERS else SURE
    others = [glance for glance in glances if glance is not best]
    findings = yield from together(
        [finding_from(glance, need, as_passage, "passage", profile, sure) for glance in others]
    )
    findings.insert(glances.index(best), first)
    return findings


def _sentence_that_meets(need: Need, covered: Coverage) -> Steps[Span | None]:
    if covered.chance < 0.5:
        return None
    best = max(covered.findings, key=lambda finding: finding.chance)
    return (yield from best_sentence(need, best.window))


def _pool(need: Need, findings: Sequence[Finding]) -> list[Span]:
    """The best windows that fit in one, and share a word with the need or with a better one."""
    chosen: list[Finding] = []
    text = ""
    for finding in sorted(findings, key=lambda finding: -finding.features["relevance"]):
        own = joined(finding.window)
        if cost(text + own) <= WINDOW_COST and share_found(own, f"{need.text} {text}"):
            chosen.append(finding)
            text += f" {own}"
    in_order = [span for finding in findings if finding in chosen for span in finding.window]
    return in_order if len(chosen) > 1 else []


def _as_relevance(chance: float) -> float:
    """Stretched so that an even chance of answering is the default τ, 0.7."""
    return int(1000 * (1.4 * chance if chance < 0.5 else 0.4 + 0.6 * chance) + 1e-6) / 1000
