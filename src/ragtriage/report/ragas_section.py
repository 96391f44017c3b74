"""The section that sets a run beside RAGAS, as the RAGVue paper does."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import polars as pl

from ragtriage.analysis.statistics import Tables
from ragtriage.metrics.registry import REFERENCE_FREE
from ragtriage.report import figures
from ragtriage.report.document import Block, Figure, Section, Subheading, Table, clipped, label
from ragtriage.report.score_sections import spearman_table, summary_table
from ragtriage.runs.results import Results

# The first four need no reference, and are the rows of the paper's table.
_COUNTERPARTS = {
    "ragas_faithfulness": "strict_faithfulness",
    "ragas_answer_relevancy": "answer_relevance",
    "ragas_context_relevance": "retrieval_relevance",
    "ragas_response_groundedness": "strict_faithfulness",
    "ragas_context_precision": "context_precision",
    "ragas_context_recall": "context_recall",
    "ragas_factual_correctness": "factual_correctness",
}
_EACH = 3


def ragas(results: Results, tables: Tables) -> list[Section]:
    if not set(_COUNTERPARTS) & set(results.metrics):
        return []
    version = results.manifest["packages"].get("ragas")
    blocks: list[Block] = [
        f"RAGAS {version} scored the same samples with the same model. The latency section times both.",
        replace(summary_table(tables["summary"]), name="ragas_descriptive"),
    ]
    rows = [name for name in list(_COUNTERPARTS)[:4] if name in results.metrics]
    columns = [metric.name for metric in REFERENCE_FREE if metric.name in results.metrics]
    if rows and columns:
        draw = partial(figures.spearman_heatmap, tables["spearman"], rows, columns)
        blocks += [
            spearman_table(tables["spearman"], rows, columns, "ragas_spearman"),
            Figure("ragas_spearman", "Rank correlation between RAGAS's metrics and ours.", draw),
        ]
    if (apart := _disagreements(results)).height:
        shown = pl.DataFrame(
            {
                "Id": row["id"],
                "RAGAS metric": label(row["metric"].removeprefix("ragas_")),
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
    theirs = scores.filter(pl.col("metric").is_in(list(_COUNTERPARTS))).select(
        "id", "metric", ragas="score", ours=pl.col("metric").replace(_COUNTERPARTS)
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
