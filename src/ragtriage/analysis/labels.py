"""People's labels, from a run's columns or from a sheet, set against its scores."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.analysis.agreement import agreement, corrected_mean
from ragtriage.base.characters import visible
from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.runs import labels as stored
from ragtriage.runs.results import Results
from ragtriage.samples.conversations import groups
from ragtriage.samples.labels import Labels, column_labels, labels_in
from ragtriage.samples.reading import cells
from ragtriage.samples.reading.columns import folded
from ragtriage.samples.reading.readers import file_rows

_WORST = 10
_WIDE_GAP = 0.25
_LONGEST_VALUE = 15  # letters and digits of a cell that may be only a number or a date


def sampling_order(results: Results) -> list[str]:
    """The ids in the seeded order of sampling. Labels that fill its first rows are a random sample."""
    return sorted(results.samples["id"], key=lambda id: digest([results.settings.stats.seed, id]))


def all_labels(results: Results, sheet: Path | None = None) -> pl.DataFrame:
    """The stored ones, those in the `label_<metric>` columns, and those of a sheet."""
    tables = [results.extras["labels"]] if "labels" in results.extras else []
    tables.append(_table(results, column_labels(results.samples, results.metrics), "column"))
    if sheet:
        tables.append(_table(results, _in_sheet(results, sheet), "sheet"))
    return stored.combined(tables)


def labels_of(results: Results) -> pl.DataFrame:
    return stored.applying(all_labels(results), results.samples, results.metrics)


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


def _in_sheet(results: Results, path: Path) -> Labels:
    # A sheet shows control characters as pictures, and guards against formulas with an apostrophe.
    ids = results.samples["id"].to_list()
    shown = {form: id for id in ids for form in (f"'{visible(id)}", visible(id))}
    answers = dict(results.samples.select("id", "answer").iter_rows())
    known, rows = shown | {id: id for id in ids}, {}
    for place, row in file_rows(path, {"id"}, results.settings.dataset.encoding):
        fields = row.items() if isinstance(row, dict) else ()
        cell = next((value for name, value in fields if folded(name) == "id"), None)
        try:
            typed = "" if cells.is_blank(cell) else cells.name(cell)
        except ValueError as error:
            raise UserError(f"{path.name}, {place}, id: {error}.") from error
        if (id := known.get(typed)) is None or id in rows:
            fault = "is there twice" if id in rows else "is not in this run"
            raise UserError(f"{path.name}, {place}, id: {typed!r} {fault}.")
        shown_answer = next((value for name, value in fields if folded(name) == "answer"), None)
        if _is_another_text(shown_answer, answers[id]):
            raise UserError(
                f"{path.name}, {place}: the answer is not that of item {id} in this run. Export a new "
                "sheet, or delete the answer column if its labels still hold."
            )
        rows[id] = (f"{path.name}, {place}", id, row)
    if not (found := labels_in(rows.values(), results.metrics)):
        raise UserError(
            f"{path.name} has no labels. Fill a column such as label_{results.metrics[0]}."
        )
    return found


def _is_another_text(cell: object, answer: str | None) -> bool:
    """A spreadsheet may rewrite a number or a date, spoil accents and cut a long cell."""
    shown, ours = (
        re.sub("[^a-z0-9]", "", str(text or "").lower())[:2000] for text in (cell, answer)
    )
    return shown != ours and min(len(shown), len(ours)) > _LONGEST_VALUE


def _table(results: Results, found: Labels, source: str) -> pl.DataFrame:
    order = sampling_order(results) if found else []
    rows = []
    for metric, labels in found.items():
        random = set(order[: len(labels)]) == set(labels)
        rows += [(id, metric, label, random, source) for id, label in labels.items()]
    schema = {name: stored.LABELS[name] for name in ("id", "metric", "label", "random", "source")}
    table = pl.DataFrame(rows, schema=schema, orient="row")
    return stored.complete(table.with_columns(given=datetime.now(UTC)), results.samples)
