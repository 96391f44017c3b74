"""95% intervals that count questions: five answers to one question are not five draws.

Nor are five turns of one conversation, so here a whole conversation counts as one question.

Scores crowd against 1, and a small set often shows none of the rare failures. An interval made from
the observed spread alone is then far too narrow. So these add a few imagined questions at the two
ends of the scale, and take the normal interval of all together.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from statistics import NormalDist

import numpy as np
import polars as pl
from numpy.typing import NDArray

FEWEST_QUESTIONS = 10
ROUNDING = 1e-9  # scores that are closer than this are equal
Floats = NDArray[np.float64]
Interval = tuple[float, float] | tuple[None, None]
MOST_QUESTIONS = 100_000  # that a tie is ever said to need
_Z = 1.959964
_POWER = 0.8


def question_numbers(questions: pl.Series) -> NDArray[np.int64]:
    """Each row's question, as a number from 0 up."""
    return (questions.rank("dense").cast(pl.Int64) - 1).to_numpy()


def share_interval(values: pl.Series, questions: pl.Series) -> tuple[float, float]:
    """Of a mean of values from 0 to 1. It follows Agresti and Coull's for passes and fails."""
    centre, error = _Questions(values, questions).with_imagined((0.0, 1.0), _Z**2 / 2)
    return max(0.0, centre - _Z * error), min(1.0, centre + _Z * error)


def mean_interval(values: pl.Series, questions: pl.Series) -> Interval:
    if questions.n_unique() < FEWEST_QUESTIONS:
        return None, None
    return share_interval(values, questions)


def difference_interval(
    differences: pl.Series, questions: pl.Series, comparisons: float = 1
) -> Interval:
    """Of a mean of paired differences. It follows Bonett and Price's for passes and fails.

    The imagined questions change by as much as any real item did, so that a small shift of every
    item still shows. If none changed, they change by the whole scale. With several
    `comparisons`, it is wider, so that all of their intervals hold together 95 times in 100.
    """
    if questions.n_unique() < FEWEST_QUESTIONS:
        return None, None
    centre, error = _Questions(differences, questions).with_imagined(_reach(differences), 1.0)
    half = _errors_wide(comparisons) * error
    return max(-1.0, centre - half), min(1.0, centre + half)


def unpaired_interval(a: pl.DataFrame, b: pl.DataFrame, comparisons: float = 1) -> Interval:
    """Of B's mean less A's, where they had other questions. Each has a `score` and a `group`."""
    if min(a["group"].n_unique(), b["group"].n_unique()) < FEWEST_QUESTIONS:
        return None, None
    (before, of_a), (after, of_b) = (
        _Questions(side["score"], side["group"]).with_imagined((0.0, 1.0), 1.0) for side in (a, b)
    )
    half = _errors_wide(comparisons) * math.hypot(of_a, of_b)
    return max(-1.0, after - before - half), min(1.0, after - before + half)


def questions_to_settle(
    differences: pl.Series, questions: pl.Series, comparisons: float = 1
) -> int | None:
    """How many more questions like these would show the mean to be above 0, four times in five, if
    it is as large as it looks. None if even `MOST_QUESTIONS` would not."""
    seen, count, ends = (
        _Questions(differences, questions),
        questions.n_unique(),
        _reach(differences),
    )
    errors_needed = _errors_wide(comparisons) + NormalDist().inv_cdf(_POWER)

    def settles(total: int) -> bool:
        centre, error = seen.with_imagined(ends, 1.0, total / count)
        return centre > errors_needed * error

    totals = range(max(count + 1, FEWEST_QUESTIONS), count + MOST_QUESTIONS)
    place = bisect_left(totals, True, key=settles)
    return totals[place] - count if place < len(totals) else None


def _errors_wide(comparisons: float) -> float:
    """Half of an interval in standard errors, with Bonferroni's allowance."""
    return _Z if comparisons == 1 else NormalDist().inv_cdf(1 - 0.025 / comparisons)


def _reach(differences: pl.Series) -> tuple[float, float]:
    largest = float(np.abs(differences.to_numpy()).max())
    reach = largest if largest > ROUNDING else 1.0
    return -reach, reach


class _Questions:
    def __init__(self, values: pl.Series, questions: pl.Series) -> None:
        question = question_numbers(questions)
        answers = np.bincount(question)
        self._means = np.bincount(question, values.cast(pl.Float64).to_numpy()) / answers
        # These add up to Kish's effective number of questions, which is less if some have more answers.
        self._weights = answers * answers.sum() / (answers**2).sum()

    def with_imagined(
        self, ends: tuple[float, float], at_each_end: float, times: float = 1.0
    ) -> tuple[float, float]:
        """The mean and its standard error, if each real question were there so many `times`."""
        means, weights = self._means, self._weights
        total = times * weights.sum() + 2 * at_each_end
        centre = (times * weights @ means + at_each_end * sum(ends)) / total
        imagined = at_each_end * sum((end - centre) ** 2 for end in ends)
        squares = times * weights**2 @ (means - centre) ** 2 + imagined
        # Without the two that are taken off, a dozen questions would cover only 92% at some means.
        return float(centre), math.sqrt(squares / total / (total - 2))
