"""95% intervals that count questions: five answers to one question are not five draws.

Nor are five turns of one conversation, so here a whole conversation counts as one question.

Scores crowd against 1, and a small set often shows none of the rare failures. An interval made from
the observed spread alone is then far too narrow. So these add a few imagined questions at the two
ends of the scale, and take the normal interval of all together.
"""

from __future__ import annotations

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

FEWEST_QUESTIONS = 10
ROUNDING = 1e-9  # scores that are closer than this are equal
Floats = NDArray[np.float64]
Interval = tuple[float, float] | tuple[None, None]
_Z = 1.959964


def question_numbers(questions: pl.Series) -> NDArray[np.int64]:
    """Each row's question, as a number from 0 up."""
    return (questions.rank("dense").cast(pl.Int64) - 1).to_numpy()


def share_interval(values: pl.Series, questions: pl.Series) -> tuple[float, float]:
    """Of a mean of values from 0 to 1. It follows Agresti and Coull's for passes and fails."""
    low, high = _with_imagined(values, questions, (0.0, 1.0), _Z**2 / 2)
    return max(0.0, low), min(1.0, high)


def mean_interval(values: pl.Series, questions: pl.Series) -> Interval:
    if questions.n_unique() < FEWEST_QUESTIONS:
        return None, None
    return share_interval(values, questions)


def difference_interval(differences: pl.Series, questions: pl.Series) -> Interval:
    """Of a mean of paired differences. It follows Bonett and Price's for passes and fails.

    The imagined questions change by as much as any real item did, so that a small shift of every
    item still shows. If none changed, they change by the whole scale.
    """
    if questions.n_unique() < FEWEST_QUESTIONS:
        return None, None
    largest = float(np.abs(differences.to_numpy()).max())
    reach = largest if largest > ROUNDING else 1.0
    low, high = _with_imagined(differences, questions, (-reach, reach), 1.0)
    return max(-1.0, low), min(1.0, high)


def _with_imagined(
    values: pl.Series, questions: pl.Series, ends: tuple[float, float], at_each_end: float
) -> tuple[float, float]:
    question = question_numbers(questions)
    answers = np.bincount(question)
    means = np.bincount(question, values.cast(pl.Float64).to_numpy()) / answers
    # These add up to Kish's effective number of questions, which is less if some have more answers.
    weights = answers * answers.sum() / (answers**2).sum()
    total = weights.sum() + 2 * at_each_end
    centre = (weights @ means + at_each_end * sum(ends)) / total
    imagined = at_each_end * sum((end - centre) ** 2 for end in ends)
    squares = weights**2 @ (means - centre) ** 2 + imagined
    # Without the two that are taken off, a dozen questions would cover only 92% at some means.
    half = _Z * math.sqrt(squares / total / (total - 2))
    return float(centre - half), float(centre + half)
