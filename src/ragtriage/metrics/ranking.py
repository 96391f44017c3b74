"""The retrieved ids against labelled ones, equal to trec_eval's P, recall, recip_rank and ndcg_cut.

Several chunks of one document count once, at their first rank. With no labels they do not apply.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import wraps

from ragtriage.config.settings import Scoring
from ragtriage.metrics.base import Function, Metric, Score, built_in
from ragtriage.samples.sample import Sample

Formula = Callable[[list[int], list[int], int], float]  # retrieved gains, the best gains, and k


def _ranking(title: str, reads: Sequence[str] = ("k",)) -> Callable[[Formula], Metric]:
    define = built_in(needs=["context_ids", "relevant_ids"], reads=reads, title=title)
    return lambda formula: define(_scoring(formula))


def _scoring(formula: Formula) -> Function:
    @wraps(formula)
    def score(sample: Sample, scoring: Scoring) -> Score:
        if not (labels := sample.relevant_ids):
            return Score.not_applicable("no_labels", "The item has no labelled ids.")
        ranked = list(dict.fromkeys(sample.context_ids or ()))
        gains = [max(labels.get(id, 0), 0) for id in ranked]
        best = sorted((grade for grade in labels.values() if grade > 0), reverse=True)
        missed = [id for id, grade in labels.items() if grade > 0 and id not in ranked[: scoring.k]]
        return Score(
            min(1.0, formula(gains, best, scoring.k)) if best else 0.0,
            f"{len(best) - len(missed)} of {len(best)} relevant ids are in the top {scoring.k}.",
            {"k": scoring.k, "ranked": ranked, "grades": gains, "missed": missed},
        )

    return score


@_ranking("precision@{k}")
def precision_at_k(gains: list[int], best: list[int], k: int) -> float:
    """The relevant ids in the top k, over k, even when fewer were retrieved."""
    return sum(gain > 0 for gain in gains[:k]) / k


@_ranking("recall@{k}")
def recall_at_k(gains: list[int], best: list[int], k: int) -> float:
    """The share of the relevant ids that are in the top k."""
    return sum(gain > 0 for gain in gains[:k]) / len(best)


@_ranking("MRR", reads=())
def mrr(gains: list[int], best: list[int], k: int) -> float:
    """One over the rank of the first relevant id, at any depth."""
    return next((1 / rank for rank, gain in enumerate(gains, 1) if gain), 0.0)


@_ranking("NDCG@{k}")
def ndcg_at_k(gains: list[int], best: list[int], k: int) -> float:
    """The discounted grades of the top k, over those of the best possible order."""
    return _discounted(gains[:k]) / _discounted(best[:k])


def _discounted(gains: list[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))
