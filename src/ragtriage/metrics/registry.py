"""The built-in metrics by name."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

from ragtriage.errors import UserError
from ragtriage.metrics.answer_completeness import answer_completeness
from ragtriage.metrics.answer_relevance import answer_relevance
from ragtriage.metrics.base import Metric
from ragtriage.metrics.clarity import clarity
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
BUILT_IN = {metric.name: metric for metric in REFERENCE_FREE}


def resolve(wanted: Iterable[str | Metric]) -> list[Metric]:
    found = [one if isinstance(one, Metric) else _named(one) for one in wanted]
    return list({metric.name: metric for metric in found}.values())


def _named(name: str) -> Metric:
    if name not in BUILT_IN:
        close = difflib.get_close_matches(name, BUILT_IN, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(BUILT_IN)}."
        raise UserError(f"There is no metric {name!r}. {hint}")
    return BUILT_IN[name]
