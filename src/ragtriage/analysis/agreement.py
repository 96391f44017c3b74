"""How well scores agree with people's labels."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import special

from ragtriage.analysis.intervals import FEWEST_QUESTIONS, Floats, Interval, question_numbers
from ragtriage.config.settings import Stats

Rows = NDArray[np.int64]
Measure = Callable[[Rows], float]  # of the rows in a bootstrap draw, by their numbers


def agreement(rows: pl.DataFrame, passing: float, stats: Stats) -> list[dict[str, Any]]:
    """`rows` has group, label and score. A score under `passing` flags a failure.

    Labels that are all 0 or 1 get the measures of a classifier, with failure as the positive class.
    """
    scored = rows.drop_nulls("score")
    label, score = scored["label"].to_numpy(), scored["score"].to_numpy()
    measures = {"spearman": (_spearman(score, label), scored)}
    if rows["label"].is_in([0.0, 1.0]).all():
        failed, flagged = label == 0, score < passing
        flagged_of_all = (rows["score"] < passing).fill_null(False)
        everywhere = (rows["label"] == 0).to_numpy(), flagged_of_all.to_numpy()
        measures = {
            "balanced_accuracy": (_confusion(failed, flagged, _balanced_accuracy), scored),
            "balanced_accuracy_all_rows": (_confusion(*everywhere, _balanced_accuracy), rows),
            "auroc": (_auroc(score, failed), scored),
            "f1": (_confusion(failed, flagged, _f1), scored),
            "kappa": (_confusion(failed, flagged, _kappa), scored),
            **measures,
        }
    return [
        {"measure": name, **_estimated(measure, used["group"], stats), "n": used.height}
        for name, (measure, used) in measures.items()
    ]


def rank_correlation(x: pl.Series, y: pl.Series) -> float | None:
    """Spearman's, with average ranks for ties. It is undefined, not 0, for a constant."""
    if min(x.n_unique(), y.n_unique()) < 2:
        return None
    return float(np.corrcoef(x.rank("average"), y.rank("average"))[0, 1])


def kappa(fails_a: Any, fails_b: Any) -> float | None:
    """Cohen's, of two judges. It is undefined where both give every item the one same verdict."""
    with np.errstate(divide="ignore", invalid="ignore"):
        found = _confusion(fails_a, fails_b, _kappa)(np.arange(len(fails_a)))
    return None if math.isnan(found) else float(found)


def corrected_mean(rows: pl.DataFrame) -> tuple[float, Interval]:
    """The mean label that people would give, from scores on all rows and labels on a random few.

    This is prediction-powered inference with a tuned weight: the labels' mean, moved by how far the
    labelled rows' scores lie from everyone's. A useless judge gets weight 0, and does no harm.
    """
    # Any fixed guess is a valid predictor, so a row with no score takes the mean.
    score = rows["score"].fill_null(strategy="mean").fill_null(0.0).to_numpy()
    known = rows["label"].is_not_null().to_numpy()
    label, count = rows["label"].drop_nulls().to_numpy(), int(known.sum())
    varies = count > 1 and np.ptp(score[known]) > 0
    weight = np.clip(np.polyfit(score[known], label, 1)[0], 0, 1) if varies else 0.0
    residual = label - weight * score[known]
    estimate = float(np.clip(weight * score.mean() + residual.mean(), 0, 1))
    question = question_numbers(rows["group"])
    questions = len(set(question[known]))
    if questions < FEWEST_QUESTIONS:
        return estimate, (None, None)
    influence = weight * (score - score.mean()) / len(score)
    influence[known] += (residual - residual.mean()) / count
    variance = (np.bincount(question, influence) ** 2).sum() * questions / (questions - 2)
    # A small sample often holds no disagreement at all, so the variance allows for one unseen.
    variance += (1 - count / len(score)) / count**2
    half = float(special.stdtrit(questions - 2, 0.975)) * math.sqrt(variance)
    return estimate, (max(0.0, estimate - half), min(1.0, estimate + half))


def _estimated(measure: Measure, questions: pl.Series, stats: Stats) -> dict[str, float | None]:
    """A measure is undefined, not 0, where it would divide by zero: with one class only, say."""
    found: dict[str, float | None] = dict.fromkeys(("value", "ci_low", "ci_high"))
    question, count = question_numbers(questions), questions.n_unique()
    with np.errstate(divide="ignore", invalid="ignore"):
        if not count or math.isnan(value := measure(np.arange(len(question)))):
            return found
        if count >= FEWEST_QUESTIONS:
            draws = np.array([measure(rows) for rows in _resamples(question, count, stats)])
            found["ci_low"], found["ci_high"] = _percentiles(draws[~np.isnan(draws)], count)
    return found | {"value": float(value)}


def _resamples(question: Rows, questions: int, stats: Stats) -> Iterator[Rows]:
    """Questions are drawn, each with all of its rows."""
    rng = np.random.default_rng(stats.seed)
    for _ in range(stats.resamples):
        times = np.bincount(rng.integers(questions, size=questions), minlength=questions)
        yield np.repeat(np.arange(len(question)), times[question])


def _percentiles(draws: Floats, questions: int) -> Interval:
    """The plain 2.5th and 97.5th percentiles are too close on few questions, so the tails are
    widened to match Student's t (the expanded percentile interval)."""
    spread = math.sqrt(questions / (questions - 1)) * special.stdtrit(questions - 1, 0.975)
    tail = special.ndtr(-spread)
    low, high = np.quantile(draws, [tail, 1 - tail])
    return float(low), float(high)


def _confusion(failed: Any, flagged: Any, formula: Callable[..., float]) -> Measure:
    cell = 2 * failed.astype(int) + flagged.astype(int)
    return lambda rows: formula(*np.bincount(cell[rows], minlength=4).astype(float))


def _balanced_accuracy(passed: float, false_alarms: float, missed: float, caught: float) -> float:
    return (caught / (caught + missed) + passed / (passed + false_alarms)) / 2


def _f1(passed: float, false_alarms: float, missed: float, caught: float) -> float:
    return 2 * caught / (2 * caught + missed + false_alarms)


def _kappa(passed: float, false_alarms: float, missed: float, caught: float) -> float:
    beyond_chance = 2 * (caught * passed - missed * false_alarms)
    return beyond_chance / (
        (caught + false_alarms) * (false_alarms + passed) + (caught + missed) * (missed + passed)
    )


def _ranks(values: Floats) -> Floats:
    return pl.Series(values).rank("average").to_numpy()


def _auroc(score: Floats, failed: Any) -> Measure:
    def measure(rows: Rows) -> float:
        ranks, bad = _ranks(score[rows]), failed[rows]
        gap = ranks[~bad].sum() / (~bad).sum() - ranks[bad].sum() / bad.sum()
        return float(0.5 + gap / len(rows))

    return measure


def _spearman(score: Floats, label: Floats) -> Measure:
    def measure(rows: Rows) -> float:
        found = rank_correlation(pl.Series(score[rows]), pl.Series(label[rows]))
        return math.nan if found is None else found

    return measure
