"""What a report says about its own judge."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.analysis.statistics import Tables
from ragtriage.report.audit_sections import MEASURES
from ragtriage.report.document import Block, Notice, Section, Table, interval, label
from ragtriage.runs.results import Results

TITLE = "How far to trust this judge"
MEASURED = (
    Path(__file__).parents[1] / "judges/local/agreement.json"
)  # written by benchmarks/accuracy.py
_WEAK_UNDER = {"balanced_accuracy_all_rows": 0.75, "spearman": 0.5}
_NEVER_MEASURED = ("context_recall", "context_precision", "factual_correctness")


def trust(results: Results, tables: Tables) -> Section:
    blocks: list[Block] = [*_on_these_items(tables)]
    if measured := _published(results):
        blocks += _local(results, measured)
    elif not blocks:
        blocks.append(Notice("No agreement with people was measured for this judge."))
    if "agreement" not in tables:
        blocks.append("The command “ragtriage audit” measures it on your own data.")
    return Section(TITLE, blocks)


def _on_these_items(tables: Tables) -> list[str]:
    if "agreement" not in tables:
        return []
    first = tables["agreement"].group_by("metric", maintain_order=True).first().drop_nulls("value")
    said = [
        f"{label(row['metric']).lower()}, {MEASURES[row['measure']].lower()} "
        f"{row['value']:.2f} on {row['n']} rows"
        for row in first.iter_rows(named=True)
    ]
    return [f"Against this run's own labels: {'; '.join(said)}."] if said else []


def _published(results: Results) -> list[dict[str, Any]]:
    """The figures hold for the version of the local judge that they were measured on, only."""
    recorded = json.loads(MEASURED.read_bytes())
    if results.manifest["judge"].get("prompts") != recorded["judge"]:
        return []
    return list(recorded["measured"])


def _local(results: Results, measured: list[dict[str, Any]]) -> list[Block]:
    rows = [row for row in measured if row["metric"] in results.metrics]
    weak = [row for row in rows if row["value"] < _WEAK_UNDER[row["measure"]]]
    named = [
        label(r["metric"]).lower() + " of summaries" * r["set"].endswith("summary") for r in weak
    ]
    blocks: list[Block] = [Notice(f"Weak on this judge: {', '.join(named)}.")] if weak else []
    if unmeasured := [metric for metric in _NEVER_MEASURED if metric in results.metrics]:
        blocks.append(
            f"Not measured against people: {', '.join(label(m).lower() for m in unmeasured)}."
        )
    blocks.append(
        "The local judge reads English only, and cannot follow an inference across facts."
    )
    shown = [
        {
            "Metric": label(row["metric"]),
            "Data": row["set"],
            "Measure": MEASURES[row["measure"].removesuffix("_all_rows")],
            "Value": row["value"],
            "95% interval": interval(row["ci_low"], row["ci_high"]),
        }
        for row in rows
    ]
    caption = "On the public data that the judge was tuned on. Chance is 0.5 for accuracy."
    return [*blocks, Table(pl.DataFrame(shown), caption)] if shown else blocks
