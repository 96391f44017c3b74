"""How well scores agree with people's labels, and how honest their confidence is."""

from __future__ import annotations

from typing import Any

import polars as pl

from ragtriage.analysis.agreement import agreement
from ragtriage.config.composing import load_settings
from ragtriage.metrics.registry import resolve

Figure = dict[str, Any]
_BINS = 10


def figure(rows: pl.DataFrame) -> Figure:
    """Of one metric's rows: balanced accuracy, or Spearman's ρ where the labels are grades."""
    settings = load_settings()
    [metric] = resolve([rows["metric"][0]])
    passing = metric.traits.pass_mark(settings.diagnosis)
    is_graded = not rows["label"].is_in([0.0, 1.0]).all()
    wanted = "spearman" if is_graded else "balanced_accuracy_all_rows"
    [found] = (one for one in agreement(rows, passing, settings.stats) if one["measure"] == wanted)
    return {
        "measure": wanted,
        "n": found["n"],
        **{key: round(found[key], 3) for key in ("value", "ci_low", "ci_high")},
        "no_score_share": round(rows["score"].null_count() / rows.height, 3),
        "calibration_error": None if is_graded else _calibration_error(rows, passing),
    }


def _calibration_error(rows: pl.DataFrame, passing: float) -> float:
    """The mean gap between confidence and the share of right verdicts, over ten bins of confidence."""
    rated = rows.drop_nulls(["score", "confidence"])
    is_right = (pl.col("score") >= passing) == (pl.col("label") == 1)
    bins = rated.group_by((pl.col("confidence") * _BINS).floor().alias("bin"))
    gaps = bins.agg(gap=(pl.col("confidence") - is_right).sum().abs())
    return round(float(gaps["gap"].sum()) / rated.height, 3)
