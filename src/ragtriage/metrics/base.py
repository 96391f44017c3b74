"""What a metric is, and what it returns."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ragtriage.config.settings import Scoring
from ragtriage.judges.protocol import Question
from ragtriage.samples.sample import Sample
from ragtriage.text.sentences import Span

Status = Literal["ok", "not_applicable", "error"]


@dataclass(frozen=True)
class Score:
    """A value in [0, 1] with its evidence, or else no value and the reason."""

    value: float | None
    explanation: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)
    status: Status = "ok"
    reason: str | None = None

    def __post_init__(self) -> None:
        if self.status == "ok" and not (self.value is not None and 0 <= self.value <= 1):
            raise ValueError(f"a score must lie between 0 and 1, not {self.value!r}")
        if self.status != "ok" and (self.value is not None or not self.reason):
            raise ValueError(f"a result that is {self.status} has a reason and no value")

    @classmethod
    def not_applicable(cls, reason: str, explanation: str = "", **details: Any) -> Score:
        return cls(None, explanation, details, "not_applicable", reason)

    @classmethod
    def error(cls, reason: str, explanation: str = "", **details: Any) -> Score:
        return cls(None, explanation, details, "error", reason)


# A metric that needs a judge yields a question and is sent its verdict. It never sees a failed one.
Judged = Generator[Question, Any, Score]


@dataclass(frozen=True)
class Metric:
    name: str
    needs: tuple[str, ...]
    function: Callable[[Sample, Scoring], Score | Judged]
    description: str
    version: int = 1

    @property
    def judged(self) -> bool:
        return inspect.isgeneratorfunction(self.function)

    def missing(self, sample: Sample) -> list[str]:
        return [
            name for name in self.needs if getattr(sample, name, sample.extra.get(name)) is None
        ]


def metric(
    needs: Sequence[str] = (), version: int = 1
) -> Callable[[Callable[[Sample, Scoring], Score | Judged]], Metric]:
    """Make a metric of `function(sample, scoring_settings)`, named after the function.

    A sample that lacks a field in `needs` is `not_applicable`. Raise `version` when the scores
    change their meaning: a gate refuses to compare across it.
    """

    def define(function: Callable[[Sample, Scoring], Score | Judged]) -> Metric:
        summary = (inspect.getdoc(function) or "").partition("\n")[0]
        return Metric(function.__name__, tuple(needs), function, summary, version)

    return define


def steps_of(metric: Metric, sample: Sample, scoring: Scoring) -> Judged:
    """The metric's work as a generator, whether or not it asks the judge anything."""
    result = metric.function(sample, scoring)
    return (yield from result) if isinstance(result, Generator) else result


def blank(text: str | None) -> bool:
    return not any(map(str.isalnum, text or ""))


def cited(span: Span | None) -> dict[str, Any] | None:
    """A span as evidence. `chunk` counts from 0, and is absent for a span of the judged text."""
    if span is None:
        return None
    place = {} if span.chunk is None else {"chunk": span.chunk}
    return {**place, "start": span.start, "end": span.end, "text": span.text}


def share_of_aspects(aspects: Sequence[str], spans: Sequence[Span | None], verb: str) -> Score:
    found = [{"aspect": a, "span": cited(span)} for a, span in zip(aspects, spans, strict=True)]
    missed = [aspect for aspect, span in zip(aspects, spans, strict=True) if span is None]
    met = len(aspects) - len(missed)
    rest = f" Missing: {'; '.join(missed)}" if missed else ""
    return Score(
        met / len(aspects), f"{met} of {len(aspects)} aspects {verb}.{rest}", {"aspects": found}
    )
