"""Runs in the order of time, and the drops between them that are more than noise."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

import polars as pl

from ragtriage.analysis.diagnosis import diagnose
from ragtriage.analysis.intervals import ROUNDING, difference_interval, unpaired_interval
from ragtriage.analysis.labelling import labels_around, with_labels
from ragtriage.analysis.measures import means, measures_of, with_groups
from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.analysis.pairing import Marks, made_ids, marks_of, paired_marks
from ragtriage.analysis.scales import off_scale
from ragtriage.config.settings import Diagnosis
from ragtriage.runs.results import Results
from ragtriage.runs.setups import Setup, setup_of
from ragtriage.samples.table import column_of
from ragtriage.scoring.records import Records

_LEAST_SHARED = 0.8  # of the items of each run, for the two to be compared item by item
_DROPS = {
    **dict.fromkeys(("run", "since"), pl.Int64),
    "metric": pl.String,
    **dict.fromkeys(("before", "after", "ci_low", "ci_high"), pl.Float64),
    "is_paired": pl.Boolean,
}


@dataclass(frozen=True)
class Point:
    """The little that is kept of a run, so that a long history fits in memory."""

    name: str
    scored: datetime
    answered: datetime | None
    setup: Setup
    records: Records
    titles: dict[str, str]
    limits: Diagnosis
    measures: pl.DataFrame
    diagnoses: pl.DataFrame
    errors: int
    marks: dict[str, Marks]
    made: set[str]

    def change_of_scale(self, earlier: Point, measure: str) -> str | None:
        """Why the measure does not mean here what it meant there, if it does not."""
        wanted = sorted(self._deciding & earlier._deciding) if measure == PASS_RATE else [measure]
        for difference in off_scale(earlier.records, self.records, wanted).values():
            return difference
        if measure != PASS_RATE:
            return None
        if others := sorted(self._deciding ^ earlier._deciding):
            return f"only one of the two has {', '.join(others)}"
        return "the settings of diagnosis differ" if self.limits != earlier.limits else None

    @property
    def _deciding(self) -> set[str]:
        """The metrics that can bear on an outcome."""
        records = self.records.items()
        return {name for name, record in records if record.traits.cause or record.scale.judge}


@dataclass(frozen=True)
class History:
    """The tables name a run by its place in `points`, from 1. In `means`, a `line` is a stretch of
    runs on one scale. `breaks` says why the pass rate's line ends before a run."""

    points: list[Point]
    times: list[datetime]
    is_by_answers: bool
    means: pl.DataFrame
    drops: pl.DataFrame
    breaks: dict[int, str]


def point_of(name: str, run: Results) -> Point:
    """It is diagnosed afresh, so that runs of different releases follow the same rules."""
    run = with_labels(run, labels_around(run))
    diagnoses = diagnose(run, run.settings.diagnosis)
    run = run.only(run.about("system") or run.metrics)
    when = column_of("generated_at", run.samples)
    answered: Any = run.samples[when].max() if when in run.samples else None
    return Point(
        name,
        datetime.fromisoformat(run.manifest["created"]),
        answered and answered.replace(tzinfo=answered.tzinfo or UTC),
        setup_of(run),
        run.records,
        run.titles,
        run.settings.diagnosis,
        with_groups(measures_of(run, diagnoses), run),
        diagnoses.select("outcome", "cause"),
        run.errors,
        marks_of(run.samples),
        made_ids(run.samples),
    )


def history_of(found: Iterable[Point]) -> History:
    """By the time of the answers if every run has it, since old logs may be scored in any order."""
    points = list(found)
    is_by_answers = all(point.answered for point in points)

    def time(point: Point) -> datetime:
        return point.answered if is_by_answers and point.answered else point.scored

    points.sort(key=lambda point: (time(point), point.scored))
    metrics = list(dict.fromkeys(name for point in points for name in point.records))
    changes = (
        (number, points[number - 1].change_of_scale(points[number - 2], PASS_RATE))
        for number in range(2, len(points) + 1)
    )
    pairings = _Pairings(points)
    drops = [
        *_drops(pairings, PASS_RATE, 1),
        *(drop for metric in metrics for drop in _drops(pairings, metric, len(metrics))),
    ]
    return History(
        points,
        list(map(time, points)),
        is_by_answers,
        pl.concat(row for measure in [PASS_RATE, *metrics] for row in _lines(points, measure)),
        pl.DataFrame(drops, schema=_DROPS, orient="row").sort("run", maintain_order=True),
        {number: why for number, why in changes if why},
    )


def _lines(points: Sequence[Point], measure: str) -> Iterator[pl.DataFrame]:
    line, before = 0, None
    for number, point in enumerate(points, 1):
        if measure in point.measures:
            line += before is None or bool(point.change_of_scale(before, measure))
            mean = means(point.measures, [measure])
            yield mean.select(pl.lit(number, pl.Int64).alias("run"), pl.all(), line=line)
        before = point if measure in point.measures else None


def _drops(pairings: _Pairings, measure: str, measures: int) -> Iterator[tuple[Any, ...]]:
    """Each run is held against the last on its scale, and against the first since the measure last
    moved, so that a slow slide shows too. The intervals allow for all these looks."""
    scales = _by_scale(pairings.points, measure)
    looks = measures * sum(max(0, 2 * len(runs) - 3) for runs in scales)
    for runs in scales:
        level = runs[0]
        for last, run in pairwise(runs):
            for since in dict.fromkeys((last, level)):
                before, after, low, high, is_paired = pairings.change(since, run, measure, looks)
                if low is None or (low <= ROUNDING and high >= -ROUNDING):
                    continue
                level = run
                if high < 0:
                    yield run + 1, since + 1, measure, before, after, low, high, is_paired
                break


def _by_scale(points: Sequence[Point], measure: str) -> list[list[int]]:
    scales: list[list[int]] = []
    for place, point in enumerate(points):
        if measure in point.measures and point.measures[measure].count():
            alike = (
                runs for runs in scales if not point.change_of_scale(points[runs[-1]], measure)
            )
            if (runs := next(alike, None)) is None:
                scales.append(runs := [])
            runs.append(place)
    return scales


class _Pairings:
    def __init__(self, points: Sequence[Point]) -> None:
        self.points = points
        self._ids: dict[tuple[int, int], pl.DataFrame | None] = {}

    def change(self, a: int, b: int, measure: str, looks: int) -> tuple[Any, ...]:
        """Both means, the interval of their difference, and whether that is paired by item."""
        before, after = (
            self.points[place].measures.select("id", "group", score=measure).drop_nulls()
            for place in (a, b)
        )
        if (ids := self._shared(a, b)) is None:
            interval = unpaired_interval(before, after, looks)
            return before["score"].mean(), after["score"].mean(), *interval, False
        both = ids.join(before.select(earlier="id", was="score"), on="earlier").join(after, on="id")
        interval = difference_interval(both["score"] - both["was"], both["group"], looks)
        return both["was"].mean(), both["score"].mean(), *interval, True

    def _shared(self, a: int, b: int) -> pl.DataFrame | None:
        if (a, b) not in self._ids:
            before, after = self.points[a], self.points[b]
            found = paired_marks(before.marks, after.marks, after.made).earlier
            is_enough = len(found) >= _LEAST_SHARED * max(len(before.marks), len(after.marks))
            ids = pl.DataFrame({"id": list(found), "earlier": list(found.values())})
            self._ids[a, b] = ids if is_enough else None
        return self._ids[a, b]
