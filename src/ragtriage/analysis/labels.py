"""People's labels, set against a run's scores."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

import polars as pl

from ragtriage.analysis.agreement import agreement, corrected_mean
from ragtriage.base.files import digest
from ragtriage.runs import labels as stored
from ragtriage.runs.results import Results
from ragtriage.samples.conversations import groups
from ragtriage.samples.labels import column_labels

_WORST = 10
_WIDE_GAP = 0.25


def sampling_order(results: Results) -> list[str]:
    """The ids in the seeded order of sampling. Labels that fill its first rows are a random sample."""
    return sorted(results.samples["id"], key=lambda id: digest([results.settings.stats.seed, id]))


def all_labels(results: Results, given: pl.DataFrame | None = None) -> pl.DataFrame:
    """The stored ones, those in the `label_<metric>` columns, and those just given."""
    columns = column_labels(results.samples, results.metrics)
    rows = [(id, metric, label) for metric, own in columns.items() for id, label in own.items()]
    schema = {name: stored.LABELS[name] for name in ("id", "metric", "label")}
    table = pl.DataFrame(rows, schema=schema, orient="row")
    table = table.with_columns(source=pl.lit(stored.COLUMN), given=datetime.now(UTC), random=False)
    new = [stored.complete(table, results.samples), *([] if given is None else [given])]
    marked = (_with_random_ones_marked(results, labels) for labels in new)
    return stored.combined([results.extras.get("labels"), *marked])


def labels_of(results: Results) -> pl.DataFrame:
    """Those that measure a metric. In a review, only the answers that are wrong name one."""
    labels = all_labels(results).filter(pl.col("source") != stored.REVIEW)
    return stored.applying(labels, results.samples, results.metrics)


def audit_tables(results: Results) -> dict[str, pl.DataFrame]:
    """Empty if no scored metric has labels."""
    measured, corrected, pairs, apart = [], [], [], []
    for (metric,), own in labels_of(results).group_by("metric", maintain_order=True):
        scores = results.scores.filter(metric=metric).select("id", "metric", "score", "explanation")
        rows = groups(results.samples).join(scores, on="id", maintain_order="left")
        labelled = rows.join(own.select("id", "label"), on="id", maintain_order="left")
        passing = results.records[metric].traits.pass_mark(results.settings.diagnosis)
        counts = {"labelled": labelled.height, "no_score_share": labelled["score"].is_null().mean()}
        found = agreement(labelled, passing, results.settings.stats)
        measured += [{"metric": metric, **row, **counts, "passing": passing} for row in found]
        pairs.append(labelled.drop("group").drop_nulls("score"))
        apart.append(_disagreements(pairs[-1], passing))
        if (drawn := own.filter("random")).height:
            corrected.append({"metric": metric, **_corrected(rows, drawn)})
    if not measured:
        return {}
    tables = {
        "agreement": pl.DataFrame(measured, infer_schema_length=None),
        "labelled": pl.concat(pairs).drop("explanation"),
        "disagreements": pl.concat(apart),
    }
    return tables | (
        {"corrected": pl.DataFrame(corrected, infer_schema_length=None)} if corrected else {}
    )


def _disagreements(pairs: pl.DataFrame, passing: float) -> pl.DataFrame:
    """A label of 0 or 1 says fail or pass, and agrees with any score on that side of the mark."""
    gap = (pl.col("score") - pl.col("label")).abs()
    if pairs["label"].is_in([0.0, 1.0]).all():
        disagree = (pl.col("score") < passing) != (pl.col("label") == 0)
    else:
        disagree = (gap >= _WIDE_GAP) & ~((pl.col("label") == 0) & (pl.col("score") < passing))
    return pairs.filter(disagree).sort(gap, descending=True, maintain_order=True).head(_WORST)


def _corrected(rows: pl.DataFrame, drawn: pl.DataFrame) -> dict[str, Any]:
    rows = rows.join(drawn.select("id", "label"), on="id", how="left", maintain_order="left")
    estimate, (low, high) = corrected_mean(rows)
    means = {"judge_mean": rows["score"].mean(), "label_mean": drawn["label"].mean()}
    return {
        "labelled": drawn.height,
        **means,
        "corrected_mean": estimate,
        "ci_low": low,
        "ci_high": high,
    }


def _with_random_ones_marked(results: Results, labels: pl.DataFrame) -> pl.DataFrame:
    """A metric's labels are a random sample if they fill the first rows of an exported sheet."""
    order = sampling_order(results) if labels.height else []
    filled = labels.filter(pl.col("source") != stored.REVIEW).group_by("metric").agg("id")
    random = [metric for metric, ids in filled.iter_rows() if set(ids) == set(order[: len(ids)])]
    is_drawn = pl.col("metric").is_in(random) & (pl.col("source") != stored.REVIEW)
    return labels.with_columns(random=pl.col("random") | is_drawn)
