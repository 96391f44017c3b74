"""95% intervals that resample questions: five answers to one question are not five draws."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import special

from ragtriage.config.settings import Stats

FEWEST_QUESTIONS = 10
ROUNDING = 1e-9  # scores that are closer than this are equal
Floats = NDArray[np.float64]
Interval = tuple[float, float] | tuple[None, None]
_DRAWS_AT_ONCE = 2_000_000


def question_numbers(questions: pl.Series) -> NDArray[np.int64]:
    """Each row's question, as a number from 0 up."""
    return (questions.rank("dense").cast(pl.Int64) - 1).to_numpy()


def _by_question(values: pl.Series, questions: pl.Series) -> tuple[Floats, Floats]:
    """The sum and the count of the values of each question."""
    rows = pl.DataFrame({"value": values.cast(pl.Float64), "question": questions})
    totals = rows.group_by("question").agg(pl.sum("value"), pl.len()).sort("question")
    return totals["value"].to_numpy(), totals["len"].cast(pl.Float64).to_numpy()


def mean_interval(values: pl.Series, questions: pl.Series, stats: Stats) -> Interval:
    sums, counts = _by_question(values, questions)
    if len(sums) < FEWEST_QUESTIONS:
        return None, None
    means = [sums[drawn].sum(1) / counts[drawn].sum(1) for drawn in resamples(len(sums), stats)]
    return percentiles(np.concatenate(means), len(sums))


def resamples(questions: int, stats: Stats) -> Iterator[NDArray[np.int64]]:
    """Blocks of bootstrap draws, one draw a row."""
    rng = np.random.default_rng(stats.seed)
    block = max(1, _DRAWS_AT_ONCE // questions)
    for done in range(0, stats.resamples, block):
        yield rng.integers(questions, size=(min(block, stats.resamples - done), questions))


def percentiles(draws: Floats, questions: int) -> Interval:
    """The plain 2.5th and 97.5th percentiles are too close on few questions, so the tails are
    widened to match Student's t (the expanded percentile interval)."""
    spread = math.sqrt(questions / (questions - 1)) * special.stdtrit(questions - 1, 0.975)
    tail = special.ndtr(-spread)
    low, high = np.quantile(draws, [tail, 1 - tail])
    return float(low), float(high)
