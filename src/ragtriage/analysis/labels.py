"""People's labels: read from a run's columns or from a sheet, and set against its scores."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.analysis.agreement import agreement, corrected_mean
from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.runs.results import Results
from ragtriage.samples.reading import cells
from ragtriage.samples.reading.columns import folded
from ragtriage.samples.reading.readers import file_rows

_LABELS: dict[str, Any] = {
    "id": pl.String,
    "metric": pl.String,
    "label": pl.Float64,
    "random": pl.Boolean,
}
_WORDS = {"yes": 1.0, "true": 1.0, "pass": 1.0, "no": 0.0, "false": 0.0, "fail": 0.0}
_NO_LABEL = ("", "n/a", "na", "nan", "-", "?")
_WORST = 10
Labels = dict[str, dict[str, float]]  # by metric, then by id


def draw_order(results: Results) -> list[str]:
    """The ids in the seeded order of sampling. Labels that fill its first rows are a random sample."""
    return sorted(results.samples["id"], key=lambda id: digest([results.settings.stats.seed, id]))


def labels_of(results: Results) -> pl.DataFrame:
    """The stored labels, or else those in the `label_<metric>` columns."""
    if "labels" in results.extras:
        return results.extras["labels"]
    return _table(results, check_labels(results.samples, results.metrics))


def check_labels(samples: pl.DataFrame, metrics: Sequence[str]) -> Labels:
    """The labels in the samples' own columns. One that cannot be read is refused by its item."""
    columns = [name for name in samples.columns if folded(name).startswith("label")]
    rows = samples.select("id", *columns).iter_rows(named=True) if columns else ()
    return _parsed(metrics, ((f"Item {row['id']}", row["id"], row) for row in rows))


def with_sheet(results: Results, path: Path) -> pl.DataFrame:
    """A sheet's labels replace the earlier ones of each metric that it labels."""
    known, rows = set(results.samples["id"]), {}
    for place, row in file_rows(path, {"id"}, results.settings.dataset.encoding):
        fields = row.items() if isinstance(row, dict) else ()
        typed = next((value for name, value in fields if folded(name) == "id"), None)
        try:
            id = "" if cells.is_blank(typed) else cells.name(typed)
        except ValueError as error:
            raise UserError(f"{path.name}, {place}, id: {error}.") from error
        id = id if id in known else id.removeprefix("'")  # the guard against formulas
        if id not in known or id in rows:
            fault = "is there twice" if id in rows else "is not in this run"
            raise UserError(f"{path.name}, {place}, id: {id!r} {fault}.")
        rows[id] = (f"{path.name}, {place}", id, row)
    new = _table(results, _parsed(results.metrics, rows.values()))
    if new.is_empty():
        raise UserError(
            f"{path.name} has no labels. Fill a column such as label_{results.metrics[0]}."
        )
    return pl.concat([labels_of(results).join(new, on="metric", how="anti"), new])


def audit_tables(results: Results) -> dict[str, pl.DataFrame]:
    """Empty if no scored metric has labels."""
    labels = labels_of(results)
    measured, corrected, pairs = [], [], []
    for (metric,), own in labels.group_by("metric", maintain_order=True):
        scores = results.scores.filter(metric=metric).select("id", "metric", "score", "explanation")
        rows = results.samples.select("id", "question_id").join(
            scores, on="id", maintain_order="left"
        )
        rows = rows.join(own.select("id", "label"), on="id", how="left", maintain_order="left")
        labelled = rows.drop_nulls("label")
        passing = 1.0 if metric == "strict_faithfulness" else results.settings.diagnosis.low
        counts = {"labelled": labelled.height, "no_score_share": labelled["score"].is_null().mean()}
        found = agreement(labelled, passing, results.settings.stats)
        measured += [{"metric": metric, **row, **counts, "passing": passing} for row in found]
        pairs.append(labelled.drop("question_id").drop_nulls("score"))
        if own["random"].all():
            estimate, (low, high) = corrected_mean(rows)
            means = {"judge_mean": rows["score"].mean(), "label_mean": labelled["label"].mean()}
            interval = {"corrected_mean": estimate, "ci_low": low, "ci_high": high}
            corrected.append({"metric": metric, "labelled": labelled.height, **means, **interval})
    if not measured:
        return {}
    both, gap = pl.concat(pairs), (pl.col("score") - pl.col("label")).abs()
    worst = both.filter(gap >= 0.25).sort(gap, descending=True, maintain_order=True)
    tables = {
        "agreement": pl.DataFrame(measured, infer_schema_length=None),
        "labelled": both.drop("explanation"),
        "disagreements": worst.group_by("metric", maintain_order=True).head(_WORST),
    }
    return tables | (
        {"corrected": pl.DataFrame(corrected, infer_schema_length=None)} if corrected else {}
    )


def _parsed(metrics: Sequence[str], rows: Iterable[tuple[str, str, Mapping[str, Any]]]) -> Labels:
    metric_of = {folded(f"label_{metric}"): metric for metric in metrics}
    found: Labels = {}
    for place, id, row in rows:
        for column, value in row.items():
            if (metric := metric_of.get(folded(column))) is None:
                continue
            try:
                if (label := _label(cells.plain(value))) is not None:
                    found.setdefault(metric, {})[id] = label
            except ValueError:
                raise UserError(
                    f"{place}, {column}: {value!r} is not a number from 0 to 1, or yes or no."
                ) from None
    return found


def _table(results: Results, found: Labels) -> pl.DataFrame:
    order = draw_order(results) if found else []
    table = []
    for metric, labels in found.items():
        random = set(order[: len(labels)]) == set(labels)
        table += [(id, metric, label, random) for id, label in labels.items()]
    return pl.DataFrame(table, schema=_LABELS, orient="row")


def _label(value: Any) -> float | None:
    typed = "" if value is None else str(value).strip().lower()
    if typed in _NO_LABEL or typed in _WORDS:
        return _WORDS.get(typed)
    label = cells.number(typed.removesuffix("%")) / (100 if typed.endswith("%") else 1)
    if not 0 <= label <= 1:
        raise ValueError
    return label
