"""RAGAS's metrics as rows in our schema, named ragas_<name>."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import polars as pl

from ragtriage.base.errors import UserError, require_extra
from ragtriage.base.threads import in_order
from ragtriage.config.settings import Scoring, Settings
from ragtriage.judges.cache import Cache
from ragtriage.judges.protocol import Question, Verdict
from ragtriage.metrics.base import Judged, Metric, Score
from ragtriage.samples.sample import Sample
from ragtriage.scoring.inline import Recipe, score_inline
from ragtriage.scoring.runner import Advance
from ragtriage.scoring.tables import Scored

if TYPE_CHECKING:
    from ragtriage.judges.ragas.bridge import Ragas

_READS = {
    "faithfulness": ("question", "answer", "contexts"),
    "answer_relevancy": ("question", "answer"),
    "context_relevance": ("question", "contexts"),
    "response_groundedness": ("answer", "contexts"),
    "context_precision": ("question", "reference", "contexts"),
    "context_recall": ("question", "reference", "contexts"),
    "factual_correctness": ("answer", "reference"),
}
_THEIR_NAMES = {"question": "user_input", "answer": "response", "contexts": "retrieved_contexts"}


def check_ragas(settings: Settings) -> None:
    if not settings.ragas.metrics:
        return
    if not settings.judge.is_llm:
        raise UserError(
            "RAGAS needs an LLM judge: add judge=openai, or ollama, llamacpp, vllm or azure."
        )
    require_extra("ragas", "ragas", "The comparison with RAGAS")
    if unknown := [name for name in settings.ragas.metrics if name not in _READS]:
        raise UserError(f"ragas.metrics has no {unknown[0]!r}: use {', '.join(_READS)}.")


def ragas_metrics(samples: pl.DataFrame, names: Sequence[str]) -> list[Metric]:
    wanted = [
        name
        for name in dict.fromkeys(names)
        if "reference" not in _READS[name] or samples["reference"].count()
    ]
    return [Metric(f"ragas_{name}", _READS[name], partial(_scored, name), "") for name in wanted]


def score_with_ragas(samples: pl.DataFrame, recipe: Recipe, advance: Advance) -> Scored:
    """The recipe's metrics are those of `ragas_metrics`."""
    return score_inline(samples, recipe, _RagasJudge(recipe), advance)


@dataclass(frozen=True)
class _RagasQuestion(Question):
    metric: str
    item: str
    inputs: tuple[str | tuple[str, ...], ...]


def _scored(name: str, sample: Sample, scoring: Scoring) -> Judged:
    inputs = tuple(getattr(sample, field) for field in _READS[name])
    if not all(inputs):
        return Score.not_applicable("empty_field", "RAGAS takes no empty answer or retrieval.")
    value = (yield _RagasQuestion(name, sample.id, inputs)).value
    # Its cosine can be negative, and can pass 1 by a rounding error.
    return Score(min(1.0, max(0.0, value)), "RAGAS gives no reasons.", {"raw": value})


@dataclass
class _RagasJudge:
    recipe: Recipe

    @cached_property
    def _ragas(self) -> Ragas:
        from ragtriage.judges.ragas.bridge import Ragas

        recipe = self.recipe
        return Ragas(recipe.judge, Cache(recipe.cache), recipe.scoring.factual_mode, recipe.api_key)

    def judge(self, questions: Sequence[Question]) -> Iterator[Verdict]:
        ragas = self._ragas

        def verdict(question: Question) -> Verdict:
            assert isinstance(question, _RagasQuestion)
            names = (_THEIR_NAMES.get(field, field) for field in _READS[question.metric])
            values = (list(one) if isinstance(one, tuple) else one for one in question.inputs)
            return ragas.score(
                question.metric, question.item, dict(zip(names, values, strict=True))
            )

        return in_order(verdict, questions, self.recipe.judge.concurrency)
