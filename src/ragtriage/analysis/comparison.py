"""What changed between two runs, item by item."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import polars as pl

from ragtriage.analysis.comparable import check_scales, fingerprints, paired, scales
from ragtriage.analysis.diagnosis import diagnose
from ragtriage.analysis.intervals import ROUNDING, mean_interval
from ragtriage.base.errors import UserError
from ragtriage.config.settings import Stats
from ragtriage.runs.results import Results


@dataclass(frozen=True)
class Changes:
    metrics: pl.DataFrame
    items: pl.DataFrame
    causes: pl.DataFrame
    moves: pl.DataFrame
    left_out: dict[str, list[str]]
    unshared: list[str]


def changes(a: Results, b: Results) -> Changes:
    metrics = [metric for metric in a.metrics if metric in b.metrics]
    if not metrics:
        raise UserError("The runs are not comparable: they have no metric in common.")
    check_scales(scales(a), scales(b), metrics)
    same, left_out = paired(fingerprints(a), fingerprints(b))
    questions = a.samples.filter(pl.col("id").is_in(same)).select("id", "question_id")
    pairs = _side_by_side(a.scores, b.scores, ["id", "metric"], ["score", "status", "explanation"])
    pairs = pairs.join(questions, on="id", maintain_order="left").with_columns(
        difference=pl.col("score_b") - pl.col("score_a")
    )
    summary = [
        {"metric": metric, **paired_difference(part, a.settings.stats)}
        for (metric,), part in pairs.group_by("metric", maintain_order=True)
    ]
    changed = (pl.col("difference").abs() > ROUNDING) | (pl.col("status_a") != pl.col("status_b"))
    # Diagnosed afresh, by the same limits and on the shared metrics, so a shift is the system's.
    found = [diagnose(run.only(metrics), a.settings.diagnosis) for run in (a, b)]
    moves = _side_by_side(found[0], found[1], ["id"], ["cause", "evidence"]).filter(
        pl.col("id").is_in(same)
    )
    return Changes(
        pl.DataFrame(summary, infer_schema_length=None),
        pairs.filter(changed).drop("question_id").sort("difference", maintain_order=True),
        _cause_counts(moves),
        moves.filter(pl.col("cause_a") != pl.col("cause_b")),
        left_out,
        sorted(set(a.metrics) ^ set(b.metrics)),
    )


def paired_difference(pairs: pl.DataFrame, stats: Stats) -> dict[str, Any]:
    """B less A, on the items that both scored. The rest are counted as `lost` or `gained`."""
    both = pairs.drop_nulls("difference")
    difference = both["difference"]
    low, high = mean_interval(difference, both["question_id"], stats)
    if low is None or high is None:
        verdict = "too few questions to tell"
    else:
        verdict = "better" if low > ROUNDING else "worse" if high < -ROUNDING else "within noise"
    has_a, has_b = pairs["score_a"].is_not_null(), pairs["score_b"].is_not_null()
    return {
        "n": both.height,
        "mean_a": both["score_a"].mean(),
        "mean_b": both["score_b"].mean(),
        "difference": difference.mean(),
        "ci_low": low,
        "ci_high": high,
        "verdict": verdict,
        "better": (difference > ROUNDING).sum(),
        "worse": (difference < -ROUNDING).sum(),
        "lost": (has_a & ~has_b).sum(),
        "gained": (has_b & ~has_a).sum(),
    }


def _side_by_side(
    a: pl.DataFrame, b: pl.DataFrame, keys: list[str], values: list[str]
) -> pl.DataFrame:
    left, right = (
        t.select(*keys, pl.col(values).name.suffix(end)) for t, end in ((a, "_a"), (b, "_b"))
    )
    return left.join(right, on=keys, maintain_order="left")


def _cause_counts(moves: pl.DataFrame) -> pl.DataFrame:
    a, b = (
        moves.group_by(cause=f"cause_{s}").agg(pl.len().cast(pl.Int64).alias(f"items_{s}"))
        for s in "ab"
    )
    counts = a.join(b, on="cause", how="full", coalesce=True).fill_null(0)
    return counts.with_columns(change=pl.col("items_b") - pl.col("items_a")).sort(
        -pl.col("change"), "cause"
    )
