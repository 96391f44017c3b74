"""The data behind a run's case explorer, the worst case first."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import polars as pl

from ragtriage.analysis.review import drawn_at_random, queues
from ragtriage.analysis.statistics import Tables
from ragtriage.report import cases
from ragtriage.report.cause_sections import worst_first
from ragtriage.runs.labels import overruling
from ragtriage.runs.results import Results
from ragtriage.samples.digests import content, table_digest
from ragtriage.samples.sample import Sample
from ragtriage.samples.slices import group_of
from ragtriage.samples.table import own_columns

_MOST_COLUMNS = 30


def explorer_data(results: Results, tables: Tables) -> dict[str, Any]:
    worst = worst_first(results, tables["diagnoses"]).head(cases.MOST_CASES)
    chosen = cases.in_order(results, worst["id"])
    shown_apart = {"history"} if "by_turn" in tables else set()
    columns = [
        name
        for name in ("variant", *own_columns(chosen.samples))
        if name not in shown_apart and _can_filter_by(chosen.samples.get_column(name))
    ][:_MOST_COLUMNS]
    values = chosen.samples.select("id", *(group_of(name).str.head(200) for name in columns))
    texts = cases.Texts()

    def each_case() -> Iterator[dict[str, Any]]:
        for (sample, rows), diagnosis, (_, *own) in zip(
            chosen.items(), worst.iter_rows(named=True), values.iter_rows(), strict=True
        ):
            case = cases.case_of(sample, rows, diagnosis, results.metrics, texts)
            yield case | {"columns": own} | _for_review(results, sample, rows, diagnosis)

    data = cases.page_data(results, results.metrics, each_case(), texts)
    return data | {
        "total": results.samples.height,
        "columns": columns,
        "review": _review(results, tables, {case["id"] for case in data["cases"]}),
    }


def _review(results: Results, tables: Tables, on_the_page: set[str]) -> dict[str, Any]:
    """A page that keeps only the worst cases has no random sample to offer."""
    found = queues(results, tables["diagnoses"])
    is_whole = len(on_the_page) == results.samples.height
    causes = {name: results.records[name].traits.cause for name in results.about("system")}
    return {
        "run": table_digest(results.samples)[:12],
        "doubtful": [id for id in found["doubtful"] if id in on_the_page],
        "random": found["random"] if is_whole else [],
        "drawn": drawn_at_random(results),
        "faults": [[m, f"fails {results.records[m].in_prose(m)}"] for m in causes if causes[m]],
    }


def _for_review(
    results: Results, sample: Sample, rows: dict[str, dict[str, Any]], diagnosis: dict[str, Any]
) -> dict[str, Any]:
    """`suspect` is the metric that the judge blames or doubts."""
    found: dict[str, Any] = {"content": content(sample)}
    causes = [diagnosis["cause"], *diagnosis["other_causes"]]
    by_cause = {results.records[name].traits.cause: name for name in reversed(rows)}
    if suspect := next(filter(None, map(by_cause.get, causes)), None):
        found["suspect"] = suspect
    if ruling := results.rulings.get(sample.id):
        given = (
            overruling(results.extras["labels"])
            .filter(content=found["content"])["given"]
            .unique()
            .sort()
        )
        found["labelled"] = {
            "is_right": ruling.is_right,
            "claims": [[ruling.texts[key], is_right] for key, is_right in ruling.claims.items()],
            "given": [time.isoformat() for time in given],
        }
    return found


def _can_filter_by(column: pl.Series) -> bool:
    has_text = not (column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration))
    return has_text and column.count() > 0
