"""What a run records of each metric, so that its scores can be read without the metric's code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import polars as pl
from pydantic import BaseModel

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.registry import KINDS
from ragtriage.judges.setup import Identity, JudgeSetup
from ragtriage.metrics.base import Description, Metric, Traits
from ragtriage.metrics.calibration import calibration_of

STANDARDS = ("contexts", "reference", "keywords")  # what an answer can be held against


class Scale(BaseModel, frozen=True):
    """All that gives a metric's scores their meaning. `judge` is None where no judge is asked."""

    version: int
    settings: dict[str, Any]
    judge: Identity | None
    rule: str | None = None


class Record(BaseModel, frozen=True):
    """`source` is the `module:name` of a user's metric, and `description` is from its docstring."""

    needs: tuple[str, ...]
    traits: Traits
    scale: Scale
    source: str | None = None
    description: str = ""

    def in_prose(self, name: str) -> str:
        return self.traits.title.format_map(self.scale.settings) or name.replace("_", " ")

    def title(self, name: str) -> str:
        words = self.in_prose(name)
        return words[:1].upper() + words[1:]

    @property
    def checks_the_answer(self) -> bool:
        """Whether it holds the answer against something, as a pass requires."""
        against = set(STANDARDS) & set(self.needs)
        return bool(self.traits.cause and "answer" in self.needs and against)


Records = dict[str, Record]


def record_of(metric: Description, scoring: Scoring, judge: Identity | None) -> Record:
    settings = {name: getattr(scoring, name) for name in metric.reads}
    return Record(
        needs=metric.needs,
        traits=metric.traits,
        scale=Scale(version=metric.version, settings=settings, judge=judge, rule=metric.rule),
        source=metric.source,
        description=metric.description if metric.source else "",
    )


def records_of(
    metrics: Sequence[Description],
    scoring: Scoring,
    judge: JudgeSetup,
    scores: pl.DataFrame | None = None,
) -> Records:
    """Once there are `scores`, they show which metrics asked the judge without looking as if they would."""
    asked = (
        set() if scores is None else set(scores.filter(pl.col("decided_by") != "code")["metric"])
    )
    found = {}
    for metric in metrics:
        judged = metric.judged or metric.name in asked
        found[metric.name] = record_of(
            metric, scoring, identity_for(metric, judge) if judged else None
        )
    return found


def calibration_records(
    metrics: Sequence[Metric], scoring: Scoring, panel: Sequence[JudgeSetup]
) -> Records:
    found = {}
    for metric in metrics:
        judges = {"panel": [identity_for(metric, judge) for judge in panel]}
        calibration = calibration_of(metric)
        found[calibration.name] = record_of(calibration, scoring, judges)
    return found


def identity_for(metric: Description, judge: JudgeSetup) -> Identity:
    """A user's metric does not say which kinds of question it asks, so it may ask any."""
    return judge.identity(metric.asks or KINDS)
