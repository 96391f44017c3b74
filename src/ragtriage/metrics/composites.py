"""Agentic mode's two summaries, made from other scores. An error in a part is an error in the whole."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from statistics import fmean, harmonic_mean

from ragtriage.config.settings import Scoring
from ragtriage.metrics.base import Score

Parts = Mapping[str, Score]


def retrieval_overall(scores: Parts, scoring: Scoring) -> Score:
    """The harmonic mean of retrieval relevance and coverage."""
    names = ("retrieval_relevance", "retrieval_coverage")
    values = _values(scores, names)
    if isinstance(values, Score):
        return values
    if len(values) < len(names):
        return Score.not_applicable("missing_part", "It needs both relevance and coverage.")
    return Score(
        harmonic_mean(values.values()), "Harmonic mean of the two parts.", {"parts": values}
    )


def answer_overall(scores: Parts, scoring: Scoring) -> Score:
    """A weighted mean of faithfulness, relevance, completeness and clarity, over those that apply."""
    weights = {name: weight for name, weight in scoring.weights.items() if weight > 0}
    values = _values(scores, tuple(weights))
    if isinstance(values, Score):
        return values
    if not values:
        return Score.not_applicable("missing_part", "None of its parts applies.")
    used = {name: weights[name] for name in values}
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


COMPOSITES: dict[str, Callable[[Parts, Scoring], Score]] = {
    "retrieval_overall": retrieval_overall,
    "answer_overall": answer_overall,
}
