"""How far each of the gate's figures has fallen, and how far it may fall by chance alone.

The items of a check, and its tolerance, come from the baseline alone. So making an item worse can
only add to a fall.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import special

from ragtriage.analysis.intervals import FEWEST_QUESTIONS, ROUNDING, Floats
from ragtriage.analysis.inventions import FAITHFULNESS, invented
from ragtriage.analysis.outcomes import PASS_RATE

LEAST_TOLERANCE = 0.03
# Nominal rates. The least tolerance and the allowance for a hidden change bring the real ones down.
_FALSE_ALARMS_OF_METRICS = 0.02
_FALSE_ALARMS_OF_A_COUNT = 0.01

OUTCOMES, MEAN, SCORED, CLEAN, FLOOR = "outcomes", "mean", "share scored", "share clean", "floor"
CHECKS: dict[str, Any] = {
    "metric": pl.String,
    "check": pl.String,
    **dict.fromkeys(("baseline", "now", "tolerance"), pl.Float64),
    "n": pl.Int64,
    "passed": pl.Boolean,
    "fall": pl.Float64,
    "by_inventions": pl.Boolean,  # the verdict would be the other one if inventions earned credit
}


@dataclass(frozen=True)
class Series:
    """One metric on the paired items. `before` has a column for each run, and NaN is no score.

    An item that is `excused` had an error, and counts as unchanged. An `exact` metric asks no judge.
    """

    metric: str
    before: Floats
    now: Floats
    excused: NDArray[np.bool_]
    exact: bool = False
    loses_credit: bool = False


@dataclass(frozen=True)
class _Check:
    """An item takes part if it has a value `before`. With none `now`, it counts as unchanged."""

    metric: str
    name: str
    before: Floats
    now: Floats
    question: NDArray[np.int64]
    may_vary: bool = False


def falls(
    series: Sequence[Series], passes: Series | None, question: NDArray[np.int64]
) -> pl.DataFrame:
    """A row for each check. `passes` is 1 for an item that passes, and 0 for any other.

    The figures are the plain ones, as in a report. The verdict gives invented answers no credit.
    """
    rows = _rows(series, passes, question, credit_inventions=True)
    strict = _rows(series, passes, question, credit_inventions=False)
    failed = {(row["metric"], row["check"]) for row in strict if not row["passed"]}
    for row in rows:
        passed = (row["metric"], row["check"]) not in failed
        row.update(passed=passed, by_inventions=passed != row["passed"])
    return pl.DataFrame([row for row in rows if row["n"] or not row["passed"]], schema=CHECKS)


def _rows(
    series: Sequence[Series],
    passes: Series | None,
    question: NDArray[np.int64],
    credit_inventions: bool,
) -> list[dict[str, Any]]:
    # If any score varies between runs, every judged one may, even where none was seen to.
    noisy = any(_varies(one.before) for one in series)
    faithfulness = next((one for one in series if one.metric == FAITHFULNESS), None)
    excusable = _excusable_alone(question)
    checks = [
        _of_baseline_items(check)
        for one in series
        for check in _checks(one, None if credit_inventions else faithfulness, question, noisy)
        if not np.isnan(check.before).all()
    ]
    noises = list(map(_noise, checks))
    # The false alarms are shared among the checks that have noise enough to raise one.
    sharing = max(1, sum(noise.sd > LEAST_TOLERANCE / 4 for noise in noises))
    rate = 1 - (1 - _FALSE_ALARMS_OF_METRICS) ** (1 / sharing)
    rows = [
        _row(check, *_metric_fall(check, noise, rate), excusable)
        for check, noise in zip(checks, noises, strict=True)
    ]
    counts = list(_counts(passes, faithfulness, question))
    # Jitter in a grade says little of whether items flip, but a flip of any kind does.
    flips = [*(count.before for count in counts), *(np.isnan(one.before) * 1.0 for one in series)]
    may_flip = any(map(_varies, flips))
    counts = [replace(count, may_vary=may_flip) for count in counts]
    return [*(_row(count, *_items_lost(count), excusable) for count in counts), *rows]


def _counts(
    passes: Series | None, faithfulness: Series | None, question: NDArray[np.int64]
) -> Iterator[_Check]:
    """The checks that each item meets or not: it passes, and it has nothing unsupported.

    No mean shows a refusal that turns into an invention, and no outcome does if it failed before.
    """
    if passes is not None and passes.before.any():
        now = np.where(passes.excused, np.nan, passes.now)
        yield _Check(PASS_RATE, OUTCOMES, passes.before, now, question)
    if faithfulness is not None and (clean := ~(faithfulness.before < 1)).any():
        now = np.where(faithfulness.excused, np.nan, ~(faithfulness.now < 1))
        yield _Check(FAITHFULNESS, CLEAN, clean.astype(float), now, question)


def _checks(
    one: Series, faithfulness: Series | None, question: NDArray[np.int64], noisy: bool
) -> Iterator[_Check]:
    """The mean, and the share with a score: refusing the hard questions must not be a gain."""
    before, now = one.before, one.now
    had, has = ~np.isnan(before), ~np.isnan(now)
    if faithfulness and one.loses_credit:
        before = np.where(invented(faithfulness.before) & had, 0.0, before)
        now = np.where(invented(faithfulness.now), 0.0, now)
    if faithfulness and (one.loses_credit or one is faithfulness):
        had, has = had & ~invented(faithfulness.before), has & ~invented(faithfulness.now)
        noisy_here = noisy
    else:
        noisy_here = _varies(before) if one.exact else noisy
    yield _Check(one.metric, MEAN, before, now, question, noisy_here)

    # Where having a score is steady, a new one must not make up for one that was lost.
    flickers = _varies(had.astype(float))
    scored = np.where(had.any(axis=1, keepdims=True) | flickers, had, np.nan)
    scored_now = np.where(one.excused, np.nan, has)
    yield _Check(one.metric, SCORED, scored, scored_now, question, flickers or noisy_here)


def _of_baseline_items(check: _Check) -> _Check:
    kept = ~np.isnan(check.before).all(axis=1)
    return replace(
        check, before=check.before[kept], now=check.now[kept], question=check.question[kept]
    )


@dataclass(frozen=True)
class _Noise:
    between_runs: float  # the sd of the baseline runs' means
    sd: float  # of a new run's mean less the baseline's
    freedom: int

    def bound(self, false_alarms: float) -> float:
        return float(special.stdtrit(self.freedom, 1 - false_alarms)) * self.sd


def _noise(check: _Check) -> _Noise:
    """Two means give a poor sd. But each question's own change between runs is one more draw of the
    noise, and their variances add up to that of the mean. A few items can show no change by luck,
    so where a figure may vary this allows for one change that stayed hidden."""
    values = check.before
    items, runs = values.shape
    deviation = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True)) / items
    by_question = np.stack([np.bincount(check.question, column) for column in deviation.T], axis=1)
    variance = (by_question**2).sum() / (runs - 1) + check.may_vary / runs / items**2
    return _Noise(
        float(deviation.sum(axis=0).std(ddof=1)),
        math.sqrt(variance * (1 + 1 / runs)),
        len(set(check.question)) * (runs - 1),
    )


def _metric_fall(check: _Check, noise: _Noise, false_alarms: float) -> tuple[Floats, float]:
    """How far each item fell, and how far their mean may."""
    fell = np.nan_to_num(np.nanmean(check.before, axis=1) - check.now)
    tolerance = max(LEAST_TOLERANCE, 2 * noise.between_runs, noise.bound(false_alarms))
    return fell, tolerance


def _items_lost(check: _Check) -> tuple[Floats, float]:
    """Items that newly meet a check make up for none that stopped. Chance alone stops as many as the
    baseline's runs lose to one another."""
    runs, passing = check.before.shape[1], check.before.mean(axis=1)
    stopped = np.nan_to_num(passing * (1 - check.now))
    by_chance = float((passing * (1 - passing)).mean()) * runs / (runs - 1)
    return stopped, by_chance + _noise(check).bound(_FALSE_ALARMS_OF_A_COUNT)


def _excusable_alone(question: NDArray[np.int64]) -> set[int]:
    """One question alone may be chance, as even runs that agree can hide a rare change. But one that
    makes up more than a tenth of the items is too much to overlook."""
    return set(np.flatnonzero(np.bincount(question) * FEWEST_QUESTIONS <= len(question)).tolist())


def _row(check: _Check, fell: Floats, tolerance: float, excusable: set[int]) -> dict[str, Any]:
    """Its figures are of the items that have a value both then and now. The others did not fall."""
    fallen = set(check.question[fell > ROUNDING])
    by_chance = len(fallen) < 2 and fallen <= excusable
    both = ~np.isnan(check.now)
    row = {
        "metric": check.metric,
        "check": check.name,
        "n": int(both.sum()),
        "passed": bool(fell.mean() <= tolerance + ROUNDING or by_chance),
    }
    if not both.any():
        return row
    return row | {
        "baseline": float(np.nanmean(check.before[both], axis=1).mean()),
        "now": float(check.now[both].mean()),
        "fall": float(fell[both].mean()),
        "tolerance": tolerance / float(both.mean()),
    }


def _varies(values: Floats) -> bool:
    """Whether any item's score, or its having one, differs between the runs."""
    filled = np.nan_to_num(values, nan=-1.0)
    return bool((np.abs(filled - filled[:, :1]) > ROUNDING).any())
