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
_FALSE_ALARMS_OF_A_COUNT = 0.015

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
    may_vary: bool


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
    return pl.DataFrame(rows, schema=CHECKS)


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
    if faithfulness is not None and not (faithfulness.before < 1).all():
        check = _clean(faithfulness, question)
        rows.insert(0, _row(check, *_items_lost(check), excusable))
    if passes is not None and passes.before.any():
        now = np.where(passes.excused, np.nan, passes.now)
        check = _Check(PASS_RATE, OUTCOMES, passes.before, now, question, noisy)
        rows.insert(0, _row(check, *_items_lost(check), excusable))
    return rows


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


def _clean(faithfulness: Series, question: NDArray[np.int64]) -> _Check:
    """Whether nothing is unsupported. No mean shows a refusal that turns into an invention.

    This is the most harmful change, so noise in other scores is no excuse for it.
    """
    before = (~(faithfulness.before < 1)).astype(float)
    now = np.where(faithfulness.excused, np.nan, ~(faithfulness.now < 1))
    return _Check(FAITHFULNESS, CLEAN, before, now, question, _varies(before))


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
    """For a check that each item passes or not. Items that newly pass make up for none that stopped.
    Chance alone stops as many as the baseline's runs lose to one another."""
    runs, passing = check.before.shape[1], check.before.mean(axis=1)
    stopped = np.nan_to_num(passing * (1 - check.now))
    by_chance = float((passing * (1 - passing)).mean()) * runs / (runs - 1)
    return stopped, by_chance + _noise(check).bound(_FALSE_ALARMS_OF_A_COUNT)


def _excusable_alone(question: NDArray[np.int64]) -> set[int]:
    """One question alone may be chance, as even runs that agree can hide a rare change. But one that
    makes up more than a tenth of the items is too much to overlook."""
    return set(np.flatnonzero(np.bincount(question) * FEWEST_QUESTIONS <= len(question)).tolist())


def _row(check: _Check, fell: Floats, tolerance: float, excusable: set[int]) -> dict[str, Any]:
    before = np.nanmean(check.before, axis=1)
    now = np.where(np.isnan(check.now), before, check.now)
    fallen = set(check.question[fell > ROUNDING])
    by_chance = len(fallen) < 2 and fallen <= excusable
    return {
        "metric": check.metric,
        "check": check.name,
        "baseline": float(before.mean()),
        "now": float(now.mean()),
        "tolerance": tolerance,
        "n": len(fell),
        "passed": bool(fell.mean() <= tolerance + ROUNDING or by_chance),
        "fall": float(fell.mean()),
    }


def _varies(values: Floats) -> bool:
    """Whether any item's score, or its having one, differs between the runs."""
    filled = np.nan_to_num(values, nan=-1.0)
    return bool((np.abs(filled - filled[:, :1]) > ROUNDING).any())
