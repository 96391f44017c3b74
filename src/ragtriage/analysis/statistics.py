"""Descriptive statistics, rank correlations and latency."""

from __future__ import annotations

from itertools import combinations_with_replacement
from typing import Any

import polars as pl

from ragtriage.analysis.causes import FAULTS_FIRST
from ragtriage.analysis.diagnosis import diagnose
from ragtriage.analysis.intervals import mean_interval
from ragtriage.analysis.labels import audit_tables
from ragtriage.base.errors import UserError
from ragtriage.config.settings import Settings, Stats
from ragtriage.runs.results import Results
from ragtriage.samples.reading.columns import listed
from ragtriage.scoring.tables import wide

Tables = dict[str, pl.DataFrame]
_MOST_SLICES = 500
_SPREAD = dict.fromkeys(("mean", "sd", "min", "q1", "median", "q3", "max"), pl.Float64)
_COUNTS = dict.fromkeys(("n", "not_applicable", "error", "questions"), pl.Int64)
_SUMMARY = {"metric": pl.String, **_COUNTS, **_SPREAD, "ci_low": pl.Float64, "ci_high": pl.Float64}


def check_slices(samples: pl.DataFrame, settings: Settings) -> None:
    usable = [name for name, kind in samples.schema.items() if not kind.is_nested()]
    for column in settings.report.slice_by:
        if column not in usable:
            raise UserError(
                f"report.slice_by names {column!r}, but the columns are: {listed(usable)}."
            )
        if samples[column].n_unique() > _MOST_SLICES:
            raise UserError(
                f"report.slice_by: {column!r} has more than {_MOST_SLICES} different values."
            )


def statistics(results: Results) -> Tables:
    """Every table that a report shows. A stored run keeps the diagnoses that it was saved with."""
    settings, stats = results.settings, results.settings.stats
    per_item = latency(results)
    stored = results.extras.get("diagnoses")
    tables = {
        "diagnoses": diagnose(results, settings.diagnosis) if stored is None else stored,
        "summary": summary(results, stats),
        "spearman": spearman(wide(results.samples, results.scores)),
        "latency": latency_summary(per_item),
        "latency_by_item": per_item,
    }
    if results.samples["variant"].is_not_null().any():
        tables["by_variant"] = sliced(results, "variant", stats)
    for number, column in enumerate(settings.report.slice_by, 1):
        tables[f"slice_{number}"] = sliced(results, column, stats)
    if "planted_error" in results.samples and "strict_faithfulness" in results.metrics:
        tables["planted_errors"] = planted_errors(results)
    return tables | audit_tables(results)


def summary(results: Results, stats: Stats) -> pl.DataFrame:
    """One row a metric. `n` counts the rows with a score, and the statistics use only those."""
    return _described(_joined(results), stats)


def sliced(results: Results, column: str, stats: Stats) -> pl.DataFrame:
    """The summary for each value of a column of the samples, which the result calls `group`."""
    rows = _joined(results, group_of(column).alias("group"))
    return pl.concat(
        _described(part, stats).insert_column(0, pl.lit(group, pl.String).alias("group"))
        for (group,), part in rows.group_by("group", maintain_order=True)
    )


def group_of(column: str) -> pl.Expr:
    return pl.selectors.by_name(column).cast(pl.String).fill_null("(not given)")


def ranked_causes(diagnoses: pl.DataFrame) -> pl.DataFrame:
    """The primary causes by how many items they cost, with `undetermined` and `ok` last."""
    counts = diagnoses.group_by("cause").agg(items=pl.len().cast(pl.Int64))
    return counts.sort(*FAULTS_FIRST, -pl.col("items"), "cause").with_columns(
        share=pl.col("items") / diagnoses.height
    )


def spearman(scores: pl.DataFrame) -> pl.DataFrame:
    """For each pair of columns, on the rows where both have a score."""
    rows = []
    for a, b in combinations_with_replacement(scores.columns, 2):
        both = scores.select(x=pl.col(a), y=pl.col(b)).drop_nulls()
        rows.append((a, b, rank_correlation(both["x"], both["y"]), both.height))
    schema = {"metric_a": pl.String, "metric_b": pl.String, "rho": pl.Float64, "n": pl.Int64}
    return pl.DataFrame(rows, schema=schema, orient="row")


def rank_correlation(x: pl.Series, y: pl.Series) -> float | None:
    """Spearman's, with average ranks for ties. It is undefined, not 0, for a constant."""
    if min(x.n_unique(), y.n_unique()) < 2:
        return None
    return float(pl.select(pl.corr(x.rank("average"), y.rank("average"))).item())


def latency(results: Results) -> pl.DataFrame:
    """Seconds for each item and system: its distinct calls, each at its full original time."""
    theirs = pl.col("metric").str.starts_with("ragas_")
    system = pl.when(theirs).then(pl.lit("RAGAS")).otherwise(pl.lit("ragtriage"))
    one_judge = results.scores.filter(~pl.col("metric").str.starts_with("calibration_"))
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


def planted_errors(results: Results) -> pl.DataFrame:
    """How often faithfulness falls below 1 for each kind of planted error, and with none."""
    kind = pl.when(pl.col("variant") == "ideal").then(pl.lit("none"))
    rows = _joined(
        results, kind.otherwise(pl.col("planted_error").cast(pl.String)).alias("planted")
    )
    return (
        rows.filter(pl.col("metric") == "strict_faithfulness", pl.col("planted").is_not_null())
        .group_by("planted")
        .agg(items=pl.len(), scored=pl.count("score"), flagged=(pl.col("score") < 1).sum())
        .with_columns(rate=pl.when(pl.col("scored") > 0).then(pl.col("flagged") / pl.col("scored")))
        .sort(pl.col("planted") == "none", "planted")
    )


def _joined(results: Results, *columns: pl.Expr) -> pl.DataFrame:
    samples = results.samples.select("id", "question_id", *columns)
    scores = results.scores.select("id", "metric", "score", "status")
    return scores.join(samples, on="id", maintain_order="left")


def _described(rows: pl.DataFrame, stats: Stats) -> pl.DataFrame:
    described = []
    for (metric,), part in rows.group_by("metric", maintain_order=True):
        ok = part.filter(pl.col("status") == "ok")
        low, high = mean_interval(ok["score"], ok["question_id"], stats)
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
