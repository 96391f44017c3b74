"""How far a mean may fall by chance alone."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ragtriage.analysis.intervals import ROUNDING, Floats

_FLOOR = 0.03
_FALSE_ALARMS = 0.07  # nominal: the floors and the unseen change bring the real rate to about 5%


@dataclass(frozen=True)
class Spread:
    between_runs: float  # the sd of the baseline runs' means
    of_a_difference: float  # the sd of a new run's mean less the baseline's, estimated from items
    freedom: float


def spread(values: Floats, question: NDArray[np.int64], unseen: bool) -> Spread:
    """`values` has a row for each item and a column for each run, with NaN where there is no score.

    Two means give a poor sd. But each question's own change between runs is one more draw of the
    noise, and their variances add up to that of the mean. A few items can show no change by luck,
    so `unseen` allows for one item flipping once.
    """
    items, runs = values.shape
    deviation = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True)) / items
    by_question = np.stack([np.bincount(question, column) for column in deviation.T], axis=1)
    variance = (by_question**2).sum() / (runs - 1) + unseen / runs / items**2
    between = float(deviation.sum(axis=0).std(ddof=1))
    return Spread(between, math.sqrt(variance * (1 + 1 / runs)), len(set(question)) * (runs - 1))


def varies(values: Floats) -> bool:
    """Whether any item's score, or its having one, differs between the runs."""
    filled = np.nan_to_num(values, nan=-1.0)
    return bool((np.abs(filled - filled[:, :1]) > ROUNDING).any())


def tolerances(spreads: Sequence[Spread]) -> list[float]:
    """The false alarms are shared among the checks that have noise enough to raise one."""
    noisy = max(1, sum(one.of_a_difference > _FLOOR / 4 for one in spreads))
    each = 1 - (1 - _FALSE_ALARMS) ** (1 / noisy)
    return [
        max(
            _FLOOR,
            2 * one.between_runs,
            float(special.stdtrit(one.freedom, 1 - each)) * one.of_a_difference,
        )
        for one in spreads
    ]
