"""Metrics by name."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

from ragtriage.base.errors import UserError
from ragtriage.base.importing import imported
from ragtriage.metrics.answer_completeness import answer_completeness
from ragtriage.metrics.answer_relevance import answer_relevance
from ragtriage.metrics.answer_relevancy import answer_relevancy
from ragtriage.metrics.base import Metric
from ragtriage.metrics.clarity import clarity
from ragtriage.metrics.composites import COMPOSITES
from ragtriage.metrics.context_precision import context_precision
from ragtriage.metrics.context_recall import context_recall
from ragtriage.metrics.factual_correctness import factual_correctness
from ragtriage.metrics.keyword_coverage import keyword_coverage
from ragtriage.metrics.ranking import mrr, ndcg_at_k, precision_at_k, recall_at_k
from ragtriage.metrics.retrieval_coverage import retrieval_coverage
from ragtriage.metrics.retrieval_relevance import retrieval_relevance
from ragtriage.metrics.strict_faithfulness import strict_faithfulness

REFERENCE_FREE = (
    retrieval_relevance,
    retrieval_coverage,
    answer_relevance,
    answer_completeness,
    clarity,
    strict_faithfulness,
)
_OTHERS = (
    context_recall,
    context_precision,
    factual_correctness,
    answer_relevancy,
    precision_at_k,
    recall_at_k,
    mrr,
    ndcg_at_k,
    keyword_coverage,
)
BUILT_IN = {metric.name: metric for metric in (*REFERENCE_FREE, *_OTHERS)}
DEFAULT = (
    "default"  # among the names of metrics, it stands for those that would run if none were named
)


def load_metrics() -> dict[str, Metric]:
    """The built-in metrics by name."""
    return dict(BUILT_IN)


def resolve(wanted: Iterable[str | Metric]) -> list[Metric]:
    """A name is a built-in metric, or `module:name` for one of the user's."""
    found: dict[str, Metric] = {}
    for one in wanted:
        metric = _named(one) if isinstance(one, str) else one
        if not isinstance(metric, Metric):
            raise UserError(f"{one!r} is not a metric: decorate it with @ragtriage.metric(...).")
        if found.setdefault(metric.name, BUILT_IN.get(metric.name, metric)) != metric:
            raise UserError(f"Two metrics are named {metric.name}. Rename yours.")
    if not found:
        raise UserError("No metric was named.")
    return list(found.values())


def _named(name: str) -> object:
    if ":" in name:
        return imported(name)
    if name in COMPOSITES:
        raise UserError(f"{name} is made by agentic mode: run `ragtriage agentic`.")
    if name not in BUILT_IN:
        close = difflib.get_close_matches(name, BUILT_IN, n=1)
        hint = f"Did you mean {close[0]}?" if close else "`ragtriage list-metrics` lists them."
        raise UserError(f"There is no metric {name!r}. {hint}")
    return BUILT_IN[name]
