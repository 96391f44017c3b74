"""What a metric is, and what it returns."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pydantic import BaseModel

from ragtriage.config.settings import Diagnosis, Scoring
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.protocol import Question
from ragtriage.samples.sample import Sample
from ragtriage.text.spans import Span

Status = Literal["ok", "not_applicable", "error"]


@dataclass(frozen=True)
class Score:
    """A value in [0, 1] with its evidence, or else no value and the reason.

    `confidence` is the chance that the value is on the right side of pass and fail. By default it
    is that of the least sure verdict that the metric used.
    """

    value: float | None
    explanation: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)
    status: Status = "ok"
    reason: str | None = None
    confidence: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.confidence is not None and not 0 <= self.confidence <= 1:
            raise ValueError(f"a confidence must lie between 0 and 1, not {self.confidence!r}")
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
Function = Callable[[Sample, Scoring], Score | Judged]


class Traits(BaseModel, frozen=True):
    """How the rest of the program treats a metric. A run stores them beside its scores."""

    title: str = ""  # as shown, if not its name in words; "{k}" stands for a setting that it reads
    subject: Literal["system", "ragas", "judges"] = "system"  # whose work its scores describe
    beside: str | None = None  # for the other two subjects: the metric of ours that it goes with
    gated: bool = True  # even when the gate is not told which metrics to hold
    or_needs: tuple[str, ...] = ()  # other fields that together do in the place of its needs
    needs_search: bool = False  # it means nothing for a question that names nothing to look for
    needs_citations: bool = False  # it means nothing for a run whose answers never cite
    only_when_named: str | None = None  # why agentic mode does not choose it
    fails_below: float | None = None  # None stands for diagnosis.low
    cause: str | None = None  # of an answer that fails it; None if it cannot fail an answer

    def pass_mark(self, limits: Diagnosis) -> float:
        return limits.low if self.fails_below is None else self.fails_below


@dataclass(frozen=True, kw_only=True)
class Description:
    """What a metric says of itself. It `asks` kinds of question, and `reads` scoring settings."""

    name: str
    description: str = ""
    needs: tuple[str, ...] = ()
    version: int = 1
    asks: tuple[Kind, ...] = ()
    reads: tuple[str, ...] = ()
    traits: Traits = field(default_factory=Traits)
    source: str | None = None  # the `module:name` of a user's metric
    rule: str | None = None  # the text of a rule in plain words

    @property
    def judged(self) -> bool:
        return bool(self.asks)


@dataclass(frozen=True, kw_only=True)
class Metric(Description):
    function: Function

    @property
    def judged(self) -> bool:
        return bool(self.asks) or inspect.isgeneratorfunction(self.function)

    def fields_read(self, sample: Sample, excused: Sequence[str] = ()) -> tuple[str, ...]:
        """Its needs, unless the sample lacks one and has all that do in their place."""
        others = self.traits.or_needs
        has_others = others and not _lacking(others, sample, excused)
        return others if has_others and _lacking(self.needs, sample, excused) else self.needs

    def missing(self, sample: Sample, excused: Sequence[str] = ()) -> list[str]:
        return _lacking(self.fields_read(sample, excused), sample, excused)


def _lacking(fields: Sequence[str], sample: Sample, excused: Sequence[str]) -> list[str]:
    return [
        name
        for name in fields
        if getattr(sample, name, None) is None
        and sample.extra.get(name) is None
        and name not in excused
    ]


def built_in(
    needs: Sequence[str],
    asks: Sequence[Kind] = (),
    reads: Sequence[str] = (),
    version: int = 1,
    **traits: Any,
) -> Callable[[Function], Metric]:
    """Make one of our own metrics, named after its function."""

    def define(function: Function) -> Metric:
        return Metric(
            name=function.__name__,
            description=summary_of(function),
            needs=tuple(needs),
            version=version,
            asks=tuple(asks),
            reads=tuple(reads),
            traits=Traits(**traits),
            function=function,
        )

    return define


def metric(
    needs: Sequence[str] = (), version: int = 1, *, fails_below: float | None = None
) -> Callable[[Function], Metric]:
    """Make a metric of `function(sample, scoring_settings)`, named after the function.

    A sample that lacks a field in `needs` is `not_applicable`. Raise `version` when the scores
    change their meaning: a gate refuses to compare across it. An answer fails if it scores under
    `fails_below`, which by default is `diagnosis.low`. With 0, the metric fails no answer.
    """
    cause = None if fails_below == 0 else "failed_metric"
    define = built_in(needs, version=version, fails_below=fails_below, cause=cause)
    return lambda function: replace(
        define(function), source=f"{function.__module__}:{function.__name__}"
    )


def summary_of(function: Callable[..., Any]) -> str:
    return (inspect.getdoc(function) or "").partition("\n")[0]


def steps_of(metric: Metric, sample: Sample, scoring: Scoring) -> Judged:
    """The metric's work as a generator, whether or not it asks the judge anything."""
    result = metric.function(sample, scoring)
    return (yield from result) if isinstance(result, Generator) else result


def blank(text: str | None) -> bool:
    return not any(map(str.isalnum, text or ""))


def cited(span: Span | None) -> dict[str, Any] | None:
    """A span as evidence. It has its `chunk` or its `turn`, from 0, unless it is of the judged text."""
    if span is None:
        return None
    places = {"chunk": span.chunk, "turn": span.turn}
    place = {name: index for name, index in places.items() if index is not None}
    return {**place, "start": span.start, "end": span.end, "text": span.text}


def share_of_aspects(aspects: Sequence[str], spans: Sequence[Span | None], verb: str) -> Score:
    found = [{"aspect": a, "span": cited(span)} for a, span in zip(aspects, spans, strict=True)]
    missed = [aspect for aspect, span in zip(aspects, spans, strict=True) if span is None]
    met = len(aspects) - len(missed)
    rest = f" Missing: {'; '.join(missed)}" if missed else ""
    return Score(
        met / len(aspects), f"{met} of {len(aspects)} aspects {verb}.{rest}", {"aspects": found}
    )
