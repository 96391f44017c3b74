"""The section that sets a run beside RAGAS, as the RAGVue paper does."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from ragtriage.analysis.statistics import Tables
from ragtriage.metrics.registry import REFERENCE_FREE
from ragtriage.report.document import Block, Figure, Section, Subheading, Table, clipped
from ragtriage.report.score_sections import spearman_blocks, summary_table
from ragtriage.runs.results import Results

_EACH = 3


def ragas(results: Results, tables: Tables) -> list[Section]:
    if not (theirs := results.about("ragas")):
        return []
    version = results.manifest["packages"].get("ragas")
    blocks: list[Block] = [
        f"RAGAS {version} scored the same samples with the same model. The latency section times both.",
        replace(summary_table(results, tables), name="ragas_descriptive"),
    ]
    # As in the paper's table, these need no reference.
    rows = [name for name in theirs if "reference" not in results.records[name].needs]
    columns = [metric.name for metric in REFERENCE_FREE if metric.name in results.metrics]
    if rows and columns:
        table, draw = spearman_blocks(results, tables["spearman"], rows, columns, "ragas_spearman")
        blocks += [
            table,
            Figure("ragas_spearman", "Rank correlation between RAGAS's metrics and ours.", draw),
        ]
    if (apart := _disagreements(results)).height:
        shown = pl.DataFrame(
            {
                "Id": row["id"],
                "RAGAS metric": results.titles[row["metric"]],
                "RAGAS": row["ragas"],
                "Ours": row["score"],
                "Question": clipped(row["question"], 120),
                "Answer": clipped(row["answer"], 160),
                "Our evidence": clipped(row["explanation"]),
            }
            for row in apart.iter_rows(named=True)
        )
        caption = "The largest gaps between each RAGAS metric and the closest of ours."
        blocks += [
            Subheading("Where they disagree most"),
            Table(shown, caption, "ragas_disagreements", apart),
        ]
    return [Section("Beside RAGAS", blocks)]


def _disagreements(results: Results) -> pl.DataFrame:
    scores = results.scores.drop_nulls("score")
    closest = {name: results.records[name].traits.beside for name in results.about("ragas")}
    theirs = scores.filter(pl.col("metric").is_in(list(closest))).select(
        "id", "metric", ragas="score", ours=pl.col("metric").replace(closest)
    )
    pairs = theirs.join(
        scores.select("id", "score", "explanation", ours="metric"),
        on=["id", "ours"],
        maintain_order="left",
    )
    gap = (pl.col("ragas") - pl.col("score")).abs()
    worst = pairs.filter(gap >= 0.1).sort(gap, descending=True, maintain_order=True)
    worst = worst.group_by("metric", maintain_order=True).head(_EACH)
    return worst.join(
        results.samples.select("id", "question", "answer"), on="id", maintain_order="left"
    )
