"""RAGAS's metrics as rows in our schema, named ragas_<name>."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from ragtriage.base.errors import UserError
from ragtriage.config.settings import Scoring
from ragtriage.judges.ragas.setup import RagasQuestion
from ragtriage.metrics.answer_relevance import answer_relevance
from ragtriage.metrics.base import Judged, Metric, Score, Traits
from ragtriage.metrics.context_precision import context_precision
from ragtriage.metrics.context_recall import context_recall
from ragtriage.metrics.factual_correctness import factual_correctness
from ragtriage.metrics.retrieval_relevance import retrieval_relevance
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.samples.sample import Sample


def _scored(name: str, needs: Sequence[str], sample: Sample, scoring: Scoring) -> Judged:
    fields = tuple((field, getattr(sample, field)) for field in needs)
    if not all(value for _, value in fields):
        return Score.not_applicable("empty_field", "RAGAS takes no empty answer or retrieval.")
    value = (yield RagasQuestion(name, sample.id, fields)).value
    # Its cosine can be negative, and can pass 1 by a rounding error.
    return Score(min(1.0, max(0.0, value)), "RAGAS gives no reasons.", {"raw": value})


def _theirs(
    name: str, needs: str, closest: Metric, reads: Sequence[str] = (), gated: bool = True
) -> tuple[str, Metric]:
    title = f"RAGAS {name.replace('_', ' ')}"
    return name, Metric(
        name=f"ragas_{name}",
        needs=tuple(needs.split()),
        reads=tuple(reads),
        traits=Traits(title=title, subject="ragas", beside=closest.name, gated=gated),
        function=partial(_scored, name, needs.split()),
    )


RAGAS_METRICS = dict(
    [
        _theirs("faithfulness", "question answer contexts", strict_faithfulness),
        _theirs("answer_relevancy", "question answer", answer_relevance, gated=False),
        _theirs("context_relevance", "question contexts", retrieval_relevance),
        _theirs("response_groundedness", "answer contexts", strict_faithfulness),
        _theirs("context_precision", "question reference contexts", context_precision),
        _theirs("context_recall", "question reference contexts", context_recall),
        _theirs("factual_correctness", "answer reference", factual_correctness, ["factual_mode"]),
    ]
)


def ragas_metrics(names: Iterable[str]) -> list[Metric]:
    """By RAGAS's own names for them."""
    wanted = list(dict.fromkeys(names))
    if unknown := [name for name in wanted if name not in RAGAS_METRICS]:
        raise UserError(f"ragas.metrics has no {unknown[0]!r}: use {', '.join(RAGAS_METRICS)}.")
    return [RAGAS_METRICS[name] for name in wanted]
