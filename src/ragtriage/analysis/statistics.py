"""Descriptive statistics, rank correlations and latency."""

from __future__ import annotations

from itertools import combinations_with_replacement
from typing import Any

import polars as pl

from ragtriage.analysis.agreement import rank_correlation
from ragtriage.analysis.cascade import cascade_tables
from ragtriage.analysis.diagnosis import diagnoses_of
from ragtriage.analysis.intervals import mean_interval
from ragtriage.analysis.labels import audit_tables
from ragtriage.analysis.outcomes import by_turn
from ragtriage.analysis.review import review_tables
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.runs.results import Results
from ragtriage.samples.conversations import groups
from ragtriage.samples.slices import group_of
from ragtriage.scoring.tables import wide

Tables = dict[str, pl.DataFrame]
_SPREAD = dict.fromkeys(("mean", "sd", "min", "q1", "median", "q3", "max"), pl.Float64)
_COUNTS = dict.fromkeys(("n", "not_applicable", "error", "questions"), pl.Int64)
_SUMMARY = {"metric": pl.String, **_COUNTS, **_SPREAD, "ci_low": pl.Float64, "ci_high": pl.Float64}


def statistics(results: Results) -> Tables:
    """Every table that a report shows."""
    per_item = latency(results)
    tables = {
        "diagnoses": diagnoses_of(results),
        "summary": summary(results),
        "spearman": spearman(wide(results.samples, results.scores)),
        "latency": latency_summary(per_item),
        "latency_by_item": per_item,
    }
    if (turns := by_turn(tables["diagnoses"], results.samples)) is not None:
        tables["by_turn"] = turns
    if results.samples["variant"].is_not_null().any():
        tables["by_variant"] = sliced(results, "variant")
    for number, column in enumerate(results.settings.report.slice_by, 1):
        tables[f"slice_{number}"] = sliced(results, column)
    if "planted_error" in results.samples and strict_faithfulness.name in results.metrics:
        tables["planted_errors"] = planted_errors(results, strict_faithfulness.name)
    return tables | audit_tables(results) | review_tables(results) | cascade_tables(results)


def summary(results: Results) -> pl.DataFrame:
    """One row a metric. `n` counts the rows with a score, and the statistics use only those."""
    return _described(_joined(results))


def sliced(results: Results, column: str) -> pl.DataFrame:
    """The summary for each value of a column of the samples, which the result calls `group`."""
    rows = _joined(results, group_of(column).alias("group"))
    return pl.concat(
        _described(part).insert_column(0, pl.lit(group, pl.String).alias("group"))
        for (group,), part in rows.group_by("group", maintain_order=True)
    )


def spearman(scores: pl.DataFrame) -> pl.DataFrame:
    """For each pair of columns, on the rows where both have a score."""
    rows = []
    for a, b in combinations_with_replacement(scores.columns, 2):
        both = scores.select(x=pl.col(a), y=pl.col(b)).drop_nulls()
        rows.append((a, b, rank_correlation(both["x"], both["y"]), both.height))
    schema = {"metric_a": pl.String, "metric_b": pl.String, "rho": pl.Float64, "n": pl.Int64}
    return pl.DataFrame(rows, schema=schema, orient="row")


def latency(results: Results) -> pl.DataFrame:
    """Seconds for each item and system: its distinct calls, each at its full original time."""
    theirs = pl.col("metric").is_in(results.about("ragas"))
    system = pl.when(theirs).then(pl.lit("RAGAS")).otherwise(pl.lit("ragtriage"))
    one_judge = results.scores.filter(~pl.col("metric").is_in(results.about("judges")))
    used = one_judge.select("id", system=system, call="call_ids")
    times = results.calls.select("seconds", call="id")
    return (
        used.explode("call", empty_as_null=True)
        .unique(maintain_order=True)
        .join(times, on="call", how="left", maintain_order="left")
        .group_by("system", "id", maintain_order=True)
        .agg(pl.sum("seconds"), calls=pl.col("call").count())
    )


def latency_summary(per_item: pl.DataFrame) -> pl.DataFrame:
    rows = [
        {"system": system, "n": part.height, **_spread(part["seconds"])}
        for (system,), part in per_item.group_by("system", maintain_order=True)
    ]
    return pl.DataFrame(rows, schema={"system": pl.String, "n": pl.Int64, **_SPREAD})


def planted_errors(results: Results, metric: str) -> pl.DataFrame:
    """How often the metric falls below 1 for each kind of planted error, and with none."""
    kind = pl.when(pl.col("variant") == "ideal").then(pl.lit("none"))
    rows = _joined(
        results, kind.otherwise(pl.col("planted_error").cast(pl.String)).alias("planted")
    )
    return (
        rows.filter(pl.col("metric") == metric, pl.col("planted").is_not_null())
        .group_by("planted")
        .agg(items=pl.len(), scored=pl.count("score"), flagged=(pl.col("score") < 1).sum())
        .with_columns(rate=pl.when(pl.col("scored") > 0).then(pl.col("flagged") / pl.col("scored")))
        .sort(pl.col("planted") == "none", "planted")
    )


def _joined(results: Results, *columns: pl.Expr) -> pl.DataFrame:
    samples = results.samples.select("id", "question_id", *columns)
    samples = samples.with_columns(draw=groups(results.samples)["group"])
    scores = results.scores.select("id", "metric", "score", "status")
    return scores.join(samples, on="id", maintain_order="left")


def _described(rows: pl.DataFrame) -> pl.DataFrame:
    described = []
    for (metric,), part in rows.group_by("metric", maintain_order=True):
        ok = part.filter(pl.col("status") == "ok")
        low, high = mean_interval(ok["score"], ok["draw"])
        described.append(
            {
                "metric": metric,
                "n": ok.height,
                "not_applicable": (part["status"] == "not_applicable").sum(),
                "error": (part["status"] == "error").sum(),
                "questions": ok["question_id"].n_unique(),
                **_spread(ok["score"]),
                "ci_low": low,
                "ci_high": high,
            }
        )
    return pl.DataFrame(described, schema=_SUMMARY)


def _spread(values: pl.Series) -> dict[str, Any]:
    shares = {"min": 0.0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1.0}
    quantiles = {name: values.quantile(share, "linear") for name, share in shares.items()}
    return {"mean": values.mean(), "sd": values.std(), **quantiles}
