"""The small tables that `dvc plots` draws, with the same columns in every experiment."""

from __future__ import annotations

import polars as pl

from ragtriage.analysis.causes import OUTCOMES
from ragtriage.analysis.outcomes import outcomes_of, ranked_causes
from ragtriage.analysis.statistics import Tables
from ragtriage.runs.results import Results

_BAR = {"name": pl.String, "value": pl.Float64, "low": pl.Float64, "high": pl.Float64}
_TENTHS = pl.DataFrame({"score": [tenth / 10 for tenth in range(11)]})


def plots(results: Results, tables: Tables) -> Tables:
    """They hold shares, not counts, since experiments may differ in size."""
    diagnoses = tables["diagnoses"]
    outcomes = outcomes_of(diagnoses, results.samples)
    intervals = {"pass": (outcomes.ci_low, outcomes.ci_high)}
    shares = [
        (one, (diagnoses["outcome"] == one).mean(), *intervals.get(one, (None, None)))
        for one in reversed(OUTCOMES)
    ]
    means = tables["summary"].select(name="metric", value="mean", low="ci_low", high="ci_high")
    found = {
        "outcomes": pl.DataFrame(shares, schema=_BAR, orient="row"),
        "causes": ranked_causes(diagnoses).select(name="cause", value="share"),
        "means": means,
        "scores": _distributions(results.scores),
    }
    return {name: table.with_columns(pl.col(pl.Float64).round(4)) for name, table in found.items()}


def _distributions(scores: pl.DataFrame) -> pl.DataFrame:
    """The share of each metric's scores that lies nearest to each tenth. With no score, it is null."""
    nearest = (pl.col("score") * 10).round(mode="half_away_from_zero") / 10
    counts = scores.drop_nulls("score").group_by("metric", nearest.round(1)).len()
    return (
        scores.select(pl.col("metric").unique(maintain_order=True))
        .join(_TENTHS, how="cross", maintain_order="left_right")
        .join(counts, on=["metric", "score"], how="left", maintain_order="left")
        .select(
            "metric",
            "score",
            share=(pl.col("len").fill_null(0) / pl.sum("len").over("metric")).fill_nan(None),
        )
    )
