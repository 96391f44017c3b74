"""Metrics by name."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping

from ragtriage.base.errors import UserError
from ragtriage.base.importing import imported
from ragtriage.metrics.answer_completeness import answer_completeness
from ragtriage.metrics.answer_relevance import answer_relevance
from ragtriage.metrics.answer_relevancy import answer_relevancy
from ragtriage.metrics.base import Metric
from ragtriage.metrics.citations import citation_precision, citation_recall
from ragtriage.metrics.clarity import clarity
from ragtriage.metrics.composites import COMPOSITES
from ragtriage.metrics.context_precision import context_precision
from ragtriage.metrics.context_recall import context_recall
from ragtriage.metrics.context_utilization import context_utilization
from ragtriage.metrics.factual_correctness import factual_correctness
from ragtriage.metrics.keyword_coverage import keyword_coverage
from ragtriage.metrics.ranking import mrr, ndcg_at_k, precision_at_k, recall_at_k
from ragtriage.metrics.retrieval_coverage import retrieval_coverage
from ragtriage.metrics.retrieval_relevance import retrieval_relevance
from ragtriage.metrics.rules import READY_RULES, asked_together, rule_metrics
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
FIRST_METRICS = {metric.name: metric for metric in (*REFERENCE_FREE, *_OTHERS)}
# The first release left these names free, so a user's own metric may have one of them.
_LATER = (citation_precision, citation_recall, context_utilization, *READY_RULES)
BUILT_IN = FIRST_METRICS | {metric.name: metric for metric in _LATER}
DEFAULT = (
    "default"  # among the names of metrics, it stands for those that would run if none were named
)


def load_metrics() -> dict[str, Metric]:
    """The built-in metrics by name."""
    return dict(BUILT_IN)


def resolve(wanted: Iterable[str | Metric], rules: Mapping[str, str] | None = None) -> list[Metric]:
    """The wanted metrics, and one for each of the user's rules."""
    own_rules = rule_metrics(rules or {})
    found: dict[str, Metric] = {}
    for one in [*wanted, *own_rules]:
        metric = named(one, own_rules) if isinstance(one, str) else one
        if not isinstance(metric, Metric):
            raise UserError(f"{one!r} is not a metric: decorate it with @ragtriage.metric(...).")
        is_taken = FIRST_METRICS.get(metric.name, metric) != metric
        if is_taken or found.setdefault(metric.name, metric) != metric:
            raise UserError(f"Two metrics are named {metric.name}. Rename yours.")
    if not found:
        raise UserError("No metric was named.")
    return asked_together(list(found.values()))


def named(name: str, own_rules: Mapping[str, Metric]) -> Metric:
    """A built-in metric, a rule with or without its "rule_", or `module:name` for the user's metric."""
    if ":" in name:
        found: Metric = imported(name)
        return found
    if name in COMPOSITES:
        raise UserError(f"{name} is made by agentic mode: run `ragtriage agentic`.")
    known = {**BUILT_IN, **own_rules}
    if metric := known.get(name) or known.get(f"rule_{name}"):
        return metric
    close = difflib.get_close_matches(name, known, n=1)
    hint = f"Did you mean {close[0]}?" if close else "`ragtriage list-metrics` lists them."
    raise UserError(f"There is no metric {name!r}. {hint}")
