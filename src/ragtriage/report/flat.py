"""A run as single files, NAME.json, NAME.md and NAME.csv."""

from __future__ import annotations

import json

import polars as pl

from ragtriage.analysis.outcomes import outcomes_of
from ragtriage.analysis.statistics import Tables
from ragtriage.report import markdown
from ragtriage.report.run_report import run_report
from ragtriage.report.tables import csv_text
from ragtriage.runs.results import Results


def as_json(results: Results, tables: Tables) -> str:
    diagnoses = tables["diagnoses"].rows_by_key("id", named=True, unique=True)
    plans = results.extras["plan"].rows_by_key("id", named=True) if "plan" in results.extras else {}
    samples = json.loads(results.samples.write_json())
    items = []
    for sample, (_, scores) in zip(samples, results.items(), strict=True):
        for row in scores.values():
            row["details"] = json.loads(row["details"])
        item = {
            "id": sample["id"],
            "sample": sample,
            "scores": scores,
            "diagnosis": diagnoses[sample["id"]],
        }
        items.append(item | ({"plan": plans[sample["id"]]} if plans else {}))
    outcomes = outcomes_of(tables["diagnoses"], results.samples).as_numbers()
    summary = tables["summary"].to_dicts()
    whole = {"outcomes": outcomes, **results.manifest, "summary": summary, "items": items}
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"


def as_markdown(results: Results, tables: Tables) -> str:
    return markdown.render(run_report(results, tables), figures=False)


def as_csv(results: Results, tables: Tables) -> str:
    """One row an item. A metric with no score has an empty cell, and its status says why."""
    table = results.samples.select("id", "question", "answer").join(
        tables["diagnoses"].select("id", "outcome", "cause", "evidence"),
        on="id",
        maintain_order="left",
    )
    for (metric,), rows in results.scores.group_by("metric", maintain_order=True):
        status = pl.concat_str("status", "reason", separator=": ", ignore_nulls=True)
        columns = rows.select(
            "id", pl.col("score").alias(str(metric)), status.alias(f"{metric}_status")
        )
        table = table.join(columns, on="id", how="left", maintain_order="left")
    return csv_text(table)


FORMATS = {"json": as_json, "md": as_markdown, "csv": as_csv}
