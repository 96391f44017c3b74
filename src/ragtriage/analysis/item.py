"""One item with its scores, as the rules of diagnosis read it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ragtriage.config.settings import Diagnosis
from ragtriage.metrics.answer_completeness import answer_completeness
from ragtriage.metrics.answer_relevance import answer_relevance
from ragtriage.metrics.base import Metric
from ragtriage.metrics.context_recall import context_recall
from ragtriage.metrics.questions import answer_of
from ragtriage.metrics.ranking import by_passages
from ragtriage.metrics.retrieval_coverage import retrieval_coverage
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.runs.results import Results
from ragtriage.samples.sample import Sample

# Most answers are good, and a judge's confidence does not assume that. So blame needs more of it.
BLAME_NEEDS = 0.7
A_PASS_NEEDS_OVER = 0.6


@dataclass(frozen=True)
class Item:
    """`rows` are its rows of scores.parquet, by the name of their metric."""

    sample: Sample
    rows: dict[str, dict[str, Any]]
    run: Results
    limits: Diagnosis

    def score(self, metric: Metric) -> float | None:
        found: float | None = self.rows.get(metric.name, {}).get("score")
        return found

    def low(self, metric: Metric) -> bool:
        return (score := self.score(metric)) is not None and score < self.limits.low

    def high(self, metric: Metric) -> bool:
        return (score := self.score(metric)) is not None and score >= self.limits.high

    def details(self, metric: Metric) -> dict[str, Any]:
        return self.details_of(metric.name)

    def details_of(self, name: str) -> dict[str, Any]:
        row = self.rows.get(name, {"details": {}})
        if isinstance(row["details"], str):
            row["details"] = json.loads(row["details"])
        return dict(row["details"])

    def why(self, metric: Metric) -> str:
        return str(self.rows[metric.name]["explanation"])

    def said(self, name: str) -> str:
        return f"{self.run.records[name].in_prose(name)} is {self.rows[name]['score']:.2f}"

    def in_doubt(self, name: str, blames: bool = True) -> bool:
        confidence = self.rows.get(name, {}).get("confidence")
        if confidence is None:
            return False
        return bool(confidence < BLAME_NEEDS if blames else confidence <= A_PASS_NEEDS_OVER)

    @cached_property
    def failed(self) -> dict[str, str]:
        """The metrics that it fails by their own account, each with the cause that it names."""
        found = {}
        for name, row in self.rows.items():
            traits = self.run.records[name].traits
            if (
                traits.cause
                and row["score"] is not None
                and row["score"] < traits.pass_mark(self.limits)
            ):
                found[name] = traits.cause
        return found

    @cached_property
    def stance(self) -> str | None:
        """None if there is no answer, or no metric that ran could tell."""
        if self.sample.answer is not None and not answer_of(self.sample):
            return "empty"
        for metric in (answer_relevance, answer_completeness):
            if stance := self.details(metric).get("stance"):
                return str(stance)
        return "declines" if self.declines_in_part and not self.has_claims else None

    @property
    def declines(self) -> bool:
        return self.stance == "declines"

    @property
    def withholds(self) -> bool:
        """Whether it declines or asks back, and so gives no answer that could be wrong or partial."""
        return self.stance in ("declines", "asks_back")

    @property
    def declines_in_part(self) -> bool:
        parts = self.details(strict_faithfulness).get("set_aside", ())
        return any(part["verdict"] == "declines" for part in parts)

    @property
    def has_claims(self) -> bool:
        return bool(self.details(strict_faithfulness).get("claims"))

    @cached_property
    def relevant_ids(self) -> set[str]:
        return {id for id, grade in (self.sample.relevant_ids or {}).items() if grade > 0}

    @property
    def in_corpus(self) -> bool | None:
        """Whether the corpus holds the answer, by the labels. None if they do not say."""
        if self.sample.answerable is not None:
            return self.sample.answerable
        return True if self.relevant_ids or self.sample.reference_contexts else None

    @property
    def in_chunks(self) -> bool | None:
        """Whether the chunks hold the answer: by the judge, or else by the labels."""
        for metric in (retrieval_coverage, context_recall):
            if self.score(metric) is not None:
                return not self.low(metric)
        if self.sample.contexts == ():
            return False
        if self.relevant_ids and self.sample.context_ids is not None:
            return not self.relevant_ids.isdisjoint(self.sample.context_ids)
        if passages := by_passages(self.sample):
            return sum(passages.found) / passages.labels >= self.limits.low
        return None
