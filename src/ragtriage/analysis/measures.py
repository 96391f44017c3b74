"""The pass rate and the metrics in one shape, so that what compares runs treats them alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import polars as pl

from ragtriage.analysis.intervals import mean_interval, share_interval
from ragtriage.analysis.inventions import FAITHFULNESS, invented, loses_credit
from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.runs.results import Results
from ragtriage.samples.conversations import groups
from ragtriage.scoring.records import Records

_MEANS = {
    "metric": pl.String,
    "n": pl.Int64,
    **dict.fromkeys(("mean", "ci_low", "ci_high"), pl.Float64),
}


def measures_of(run: Results, diagnoses: pl.DataFrame) -> pl.DataFrame:
    """One row an item: its `id`, a 1 or 0 for `pass_rate`, and a column for each metric."""
    passes = diagnoses.select("id", (pl.col("outcome") == "pass").cast(pl.Float64).alias(PASS_RATE))
    scores = run.scores.pivot("metric", index="id", values="score")
    return passes.join(scores.drop(PASS_RATE, strict=False), on="id", maintain_order="left")


def with_groups(measures: pl.DataFrame, run: Results) -> pl.DataFrame:
    return measures.join(groups(run.samples), on="id", maintain_order="left")


def without_credit_for_inventions(measures: pl.DataFrame, records: Records) -> pl.DataFrame:
    if FAITHFULNESS not in measures:
        return measures
    is_honest = ~pl.Series(invented(measures[FAITHFULNESS].to_numpy()))
    losing = [name for name in records if name in measures and loses_credit(name, records[name])]
    return measures.with_columns(pl.col(name) * is_honest for name in losing)


def means(measures: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """Of the items with a score, each of which has its `group`."""
    rows = []
    for name in names:
        scored = measures.drop_nulls(name)
        interval = share_interval if name == PASS_RATE else mean_interval
        rows.append(
            (name, scored.height, scored[name].mean(), *interval(scored[name], scored["group"]))
        )
    return pl.DataFrame(rows, schema=_MEANS, orient="row")


def with_pass_rate(titles: Mapping[str, str]) -> dict[str, str]:
    return {**titles, PASS_RATE: "Pass rate"}
