"""What was retrieved against what is labelled: by ids, or else by the text of `reference_contexts`.

By ids they equal trec_eval's P, recall, recip_rank and ndcg_cut, and several chunks of one document
count once, at their first rank. With no labels they do not apply.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, wraps
from typing import Any, NamedTuple

from ragtriage.config.settings import Scoring
from ragtriage.metrics.base import Function, Metric, Score, blank, built_in
from ragtriage.metrics.overlap import shares_added
from ragtriage.samples.sample import Sample


class Ranking(NamedTuple):
    """For each rank: whether it is `relevant`, its gain, and how much of the `labels` it has `found`.

    `best` has the gains of the best possible order.
    """

    relevant: list[bool]
    gains: list[int]
    found: list[float]
    labels: int
    best: list[int]


Formula = Callable[[Ranking, int], float]


def is_ranked_by_ids(sample: Sample) -> bool:
    return bool(sample.relevant_ids) and sample.context_ids is not None


def by_passages(sample: Sample) -> Ranking | None:
    """None unless the item has both chunks and passages."""
    passages = tuple(dict.fromkeys(p for p in sample.reference_contexts or () if not blank(p)))
    if not passages or sample.contexts is None:
        return None
    return _by_passages(passages, tuple(sample.contexts))


@lru_cache(maxsize=1024)
def _by_passages(passages: tuple[str, ...], chunks: tuple[str, ...]) -> Ranking:
    """A chunk gains if it brings text that those before it lack. The best order has these first,
    and then one more for each passage that is not whole."""
    by_passage = [shares_added(passage, chunks) for passage in passages]
    by_chunk = list(zip(*by_passage, strict=True))
    gains = [int(any(is_real and added for is_real, added in its)) for its in by_chunk]
    lacking = sum(not math.isclose(sum(added for _, added in its), 1) for its in by_passage)
    return Ranking(
        relevant=[any(is_real for is_real, _ in its) for its in by_chunk],
        gains=gains,
        found=[sum(added for _, added in its) for its in by_chunk],
        labels=len(passages),
        best=[1] * max(1, sum(gains) + lacking),
    )


def _by_ids(labels: Mapping[str, int], ranked: list[str]) -> Ranking:
    gains = [max(labels.get(id, 0), 0) for id in ranked]
    best = sorted((grade for grade in labels.values() if grade > 0), reverse=True)
    relevant = [gain > 0 for gain in gains]
    return Ranking(relevant, gains, list(map(float, relevant)), len(best), best)


def _ranking(title: str, reads: Sequence[str] = ("k",)) -> Callable[[Formula], Metric]:
    define = built_in(
        needs=["context_ids", "relevant_ids"],
        or_needs=("contexts", "reference_contexts"),
        reads=reads,
        title=title,
    )
    return lambda formula: define(_scoring(formula))


def _scoring(formula: Formula) -> Function:
    @wraps(formula)
    def score(sample: Sample, scoring: Scoring) -> Score:
        k = scoring.k
        details: dict[str, Any]
        if is_ranked_by_ids(sample):
            labels, ranked = (
                sample.relevant_ids or {},
                list(dict.fromkeys(sample.context_ids or ())),
            )
            ranking = _by_ids(labels, ranked)
            missed = [id for id, grade in labels.items() if grade > 0 and id not in ranked[:k]]
            said = f"{ranking.labels - len(missed)} of {ranking.labels} relevant ids are in the top {k}."
            details = {"k": k, "ranked": ranked, "grades": ranking.gains, "missed": missed}
        elif by_text := by_passages(sample):
            ranking = by_text
            held = round(sum(ranking.found[:k]), 2)
            said = f"The top {k} chunks hold {held:g} of {ranking.labels} reference passages."
            details = {"k": k, "relevant": ranking.relevant, "found": ranking.found}
        else:
            return Score.not_applicable("no_labels", "The item has no labelled ids or passages.")
        return Score(min(1.0, formula(ranking, k)) if ranking.labels else 0.0, said, details)

    return score


@_ranking("precision@{k}")
def precision_at_k(ranking: Ranking, k: int) -> float:
    """The relevant ids or chunks in the top k, over k, even when fewer were retrieved."""
    return sum(ranking.relevant[:k]) / k


@_ranking("recall@{k}")
def recall_at_k(ranking: Ranking, k: int) -> float:
    """The share of the relevant ids, or of the reference passages, that is in the top k."""
    return round(sum(ranking.found[:k]), 9) / ranking.labels


@_ranking("MRR", reads=())
def mrr(ranking: Ranking, k: int) -> float:
    """One over the rank of the first relevant id or chunk, at any depth."""
    return next((1 / rank for rank, is_one in enumerate(ranking.relevant, 1) if is_one), 0.0)


@_ranking("NDCG@{k}")
def ndcg_at_k(ranking: Ranking, k: int) -> float:
    """The discounted grades of the top k, over those of the best possible order."""
    return _discounted(ranking.gains[:k]) / _discounted(ranking.best[:k])


def _discounted(gains: list[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))
