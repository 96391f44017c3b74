"""The section that sets a run beside RAGAS, as the RAGVue paper does."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from ragtriage.analysis.statistics import Tables, planted_errors
from ragtriage.metrics.registry import REFERENCE_FREE
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.report.document import (
    Block,
    Figure,
    Section,
    Subheading,
    Table,
    clipped,
    label,
    number,
)
from ragtriage.report.score_sections import spearman_blocks, summary_table
from ragtriage.runs.results import Results

_EACH = 3
_CASES = {"Highest gap": 0.0, "Lowest gap": 1.0, "Median gap": 0.5}  # places in the ranking
_NO_SCORE = {"not_applicable": "N/A", "error": "error"}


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
    if "planted_errors" in tables:
        blocks += _planted(results)
    pairs = _pairs(results)
    if pairs.height:
        blocks += [Subheading("Cases"), _cases(results, pairs)]
    if (apart := _disagreements(results, pairs)).height:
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
        caption = (
            "The largest gaps between each RAGAS metric and the closest of ours. No question is "
            "shown twice."
        )
        blocks += [
            Subheading("Where they disagree most"),
            Table(shown, caption, "ragas_disagreements", apart),
        ]
    return [Section("Beside RAGAS", blocks)]


def _planted(results: Results) -> list[Block]:
    ours = strict_faithfulness.name
    theirs = [m for m in results.about("ragas") if results.records[m].traits.beside == ours]
    if not theirs:
        return []
    found = pl.concat(
        planted_errors(results, metric).insert_column(0, pl.lit(metric).alias("metric"))
        for metric in (ours, *theirs)
    )
    shown: dict[str, dict[str, str]] = {}
    for row in found.iter_rows(named=True):
        kind = row["planted"]
        line = shown.setdefault(kind, {"Planted": label(kind), "Items": row["items"]})
        line[results.titles[row["metric"]]] = f"{row['flagged']}/{row['scored']}"
    caption = (
        "Answers flagged/scored, by the error that was planted in them. Every metric flags an answer "
        "that scores under 1. With no planted error, a flag is a false alarm."
    )
    table = Table(pl.DataFrame(list(shown.values())), caption, "ragas_planted_errors", found)
    return [Subheading("Planted errors"), table] if shown else []


def _pairs(results: Results) -> pl.DataFrame:
    """Each score of RAGAS's, with the closest of ours where that has a score too."""
    scores = results.scores.drop_nulls("score")
    closest = {name: results.records[name].traits.beside for name in results.about("ragas")}
    theirs = scores.filter(pl.col("metric").is_in(list(closest))).select(
        "id", "metric", ragas="score", ours=pl.col("metric").replace(closest)
    )
    return theirs.join(
        scores.select("id", "score", "explanation", ours="metric"),
        on=["id", "ours"],
        maintain_order="left",
    ).join(results.samples.select("id", "question", "answer"), on="id", maintain_order="left")


def _cases(results: Results, pairs: pl.DataFrame) -> Table:
    """The paper's Table 3. Both ends of the ranking are shown, so neither system is flattered."""
    ranked = (
        pairs.group_by("id", maintain_order=True)
        .agg(pl.first("question", "answer"), gap=(pl.col("ragas") - pl.col("score")).mean())
        .sort("gap", descending=True, maintain_order=True)
        .with_row_index("place")
    )
    last, chosen = ranked.height - 1, {}
    for title, place in _CASES.items():
        if ranked.height:
            nearest = ranked.sort((pl.col("place") - place * last).abs(), "place")
            chosen[title] = nearest.drop("place").row(0, named=True)
            ranked = ranked.filter(pl.col("question") != chosen[title]["question"])
    metrics = [*results.about("ragas"), *results.about("system")]
    shown = {" ": ["Id", "Question", "Answer", *(results.titles[m] for m in metrics), "Gap"]}
    data = []
    for title in sorted(chosen, key=_CASES.__getitem__):
        case = chosen[title]
        rows = results.scores.filter(id=case["id"]).select("metric", "score", "status").rows()
        cells = {metric: _NO_SCORE.get(status, number(score)) for metric, score, status in rows}
        shown[title] = [
            clipped(case["id"]),
            clipped(case["question"]),
            clipped(case["answer"], 480),
            *(cells.get(metric, "not run") for metric in metrics),
            number(case["gap"], signed=True),
        ]
        scores = {metric: score for metric, score, _ in rows}
        data.append({"case": title, **case, **{metric: scores.get(metric) for metric in metrics}})
    caption = (
        "An item's gap is the mean of each RAGAS score less the closest of ours, where both have a "
        "score. These are the items with the highest, the median and the lowest gap, each on its own "
        "question. A gap does not show which system is right."
    )
    return Table(pl.DataFrame(shown), caption, "ragas_cases", pl.DataFrame(data))


def _disagreements(results: Results, pairs: pl.DataFrame) -> pl.DataFrame:
    gap = (pl.col("ragas") - pl.col("score")).abs()
    left = pairs.filter(gap >= 0.1).sort(gap, descending=True, maintain_order=True)
    worst, theirs = [left.clear()], results.about("ragas")
    for metric in theirs * _EACH:  # they take turns, or the first would use up the questions
        worst.append(left.filter(metric=metric).head(1))
        left = left.join(worst[-1], on="question", how="anti", maintain_order="left")
    return pl.concat(worst).sort(pl.col("metric").cast(pl.Enum(theirs)), maintain_order=True)
