"""How well scores agree with people's labels."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from scipy import special

from ragtriage.analysis.intervals import (
    FEWEST_QUESTIONS,
    Floats,
    Interval,
    percentiles,
    question_numbers,
    resamples,
)
from ragtriage.config.settings import Stats

Measure = Callable[[Floats], float]  # of each row's weight, which a bootstrap draw varies


def agreement(rows: pl.DataFrame, passing: float, stats: Stats) -> list[dict[str, Any]]:
    """`rows` has question_id, label and score. A score under `passing` flags a failure.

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
        {"measure": name, **_estimated(measure, used["question_id"], stats), "n": used.height}
        for name, (measure, used) in measures.items()
    ]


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
    question = question_numbers(rows["question_id"])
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
        if not count or math.isnan(value := measure(np.ones(len(question)))):
            return found
        if count >= FEWEST_QUESTIONS:
            drawn = chain.from_iterable(resamples(count, stats))
            weights = (np.bincount(one, minlength=count)[question] for one in drawn)
            draws = np.array([measure(weight.astype(float)) for weight in weights])
            found["ci_low"], found["ci_high"] = percentiles(draws[~np.isnan(draws)], count)
    return found | {"value": float(value)}


def _confusion(failed: Any, flagged: Any, formula: Callable[..., float]) -> Measure:
    cell = 2 * failed.astype(int) + flagged.astype(int)
    return lambda weight: formula(*np.bincount(cell, weight, minlength=4))


def _balanced_accuracy(passed: float, false_alarms: float, missed: float, caught: float) -> float:
    return (caught / (caught + missed) + passed / (passed + false_alarms)) / 2


def _f1(passed: float, false_alarms: float, missed: float, caught: float) -> float:
    return 2 * caught / (2 * caught + missed + false_alarms)


def _kappa(passed: float, false_alarms: float, missed: float, caught: float) -> float:
    beyond_chance = 2 * (caught * passed - missed * false_alarms)
    return beyond_chance / (
        (caught + false_alarms) * (false_alarms + passed) + (caught + missed) * (missed + passed)
    )


def _ranks(values: Floats) -> Callable[[Floats], Floats]:
    """Each row's average rank as a share of the whole, less a half, under the weights."""
    level = np.unique(values, return_inverse=True)[1]

    def ranked(weight: Floats) -> Floats:
        mass = np.bincount(level, weight)
        return np.asarray((np.cumsum(mass) - mass / 2)[level] / mass.sum() - 0.5)

    return ranked


def _auroc(score: Floats, failed: Any) -> Measure:
    ranks = _ranks(score)

    def measure(weight: Floats) -> float:
        weighted = weight * ranks(weight)
        good, bad = (weighted[part].sum() / weight[part].sum() for part in (~failed, failed))
        return float(0.5 + good - bad)

    return measure


def _spearman(score: Floats, label: Floats) -> Measure:
    score_ranks, label_ranks = _ranks(score), _ranks(label)

    def measure(weight: Floats) -> float:
        x, y = score_ranks(weight), label_ranks(weight)
        return float(
            (weight * x * y).sum() / np.sqrt((weight * x * x).sum() * (weight * y * y).sum())
        )

    return measure
