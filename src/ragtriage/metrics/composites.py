"""Agentic mode's two summaries, made from other scores. An error in a part is an error in the whole."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import fsum
from statistics import fmean, harmonic_mean

from ragtriage.config.settings import Scoring
from ragtriage.metrics.answer_completeness import answer_completeness
from ragtriage.metrics.answer_relevance import answer_relevance
from ragtriage.metrics.base import Description, Metric, Score, summary_of
from ragtriage.metrics.clarity import clarity
from ragtriage.metrics.retrieval_coverage import retrieval_coverage
from ragtriage.metrics.retrieval_relevance import retrieval_relevance
from ragtriage.metrics.strict_faithfulness import strict_faithfulness

Parts = Mapping[str, Score]


@dataclass(frozen=True, kw_only=True)
class Composite(Description):
    combine: Callable[[Parts, Scoring], Score]


def _composite(
    parts: Sequence[Metric], reads: Sequence[str] = ()
) -> Callable[[Callable[[Parts, Scoring], Score]], Composite]:
    """It depends on all that its parts do."""
    return lambda combine: Composite(
        name=combine.__name__,
        description=summary_of(combine),
        needs=tuple(need for need in parts[0].needs if all(need in part.needs for part in parts)),
        asks=tuple(dict.fromkeys(kind for part in parts for kind in part.asks)),
        reads=(*reads, *(setting for part in parts for setting in part.reads)),
        combine=combine,
    )


@_composite([retrieval_relevance, retrieval_coverage])
def retrieval_overall(scores: Parts, scoring: Scoring) -> Score:
    """The harmonic mean of retrieval relevance and coverage."""
    names = (retrieval_relevance.name, retrieval_coverage.name)
    values = _values(scores, names)
    if isinstance(values, Score):
        return values
    if len(values) < len(names):
        return Score.not_applicable("missing_part", "It needs both relevance and coverage.")
    return Score(
        harmonic_mean(values.values()), "Harmonic mean of the two parts.", {"parts": values}
    )


@_composite(
    [strict_faithfulness, answer_relevance, answer_completeness, clarity], reads=["weights"]
)
def answer_overall(scores: Parts, scoring: Scoring) -> Score:
    """A weighted mean of faithfulness, relevance, completeness and clarity, over those that apply.

    They must carry half of the weight, so that a clear answer is not a good one for that alone.
    """
    weights = {name: weight for name, weight in scoring.weights.items() if weight > 0}
    values = _values(scores, tuple(weights))
    if isinstance(values, Score):
        return values
    used = {name: weights[name] for name in values}
    if not used or fsum(used.values()) < fsum(weights.values()) / 2:
        scored = f"Only {' and '.join(used)} could be judged" if used else "No part has a score"
        return Score.not_applicable("missing_part", f"{scored}: that is under half of its weight.")
    blend = min(1.0, fmean(values.values(), used.values()))
    return Score(
        blend, f"Weighted mean of {', '.join(values)}.", {"parts": values, "weights": used}
    )


def _values(scores: Parts, names: tuple[str, ...]) -> dict[str, float] | Score:
    present = {name: scores[name] for name in names if name in scores}
    if failed := [name for name, score in present.items() if score.status == "error"]:
        return Score.error(
            present[failed[0]].reason or "part_failed", f"Its part {failed[0]} failed."
        )
    return {name: score.value for name, score in present.items() if score.value is not None}


COMPOSITES = {composite.name: composite for composite in (retrieval_overall, answer_overall)}
