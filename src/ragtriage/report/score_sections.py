"""The sections of a run's report that show its statistics."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import polars as pl
from matplotlib.figure import Figure as Drawing

from ragtriage.analysis.intervals import FEWEST_QUESTIONS
from ragtriage.analysis.statistics import Tables
from ragtriage.report import figures
from ragtriage.report.document import (
    Block,
    Figure,
    Section,
    Table,
    counted,
    interval,
    label,
    number,
    titled,
)
from ragtriage.runs.results import Results
from ragtriage.scoring.tables import wide

_MOST_GROUPS_DRAWN = 12
_INTERVALS = f"The 95% intervals count questions, not answers, and need {FEWEST_QUESTIONS} of them."


def summary_table(results: Results, tables: Tables) -> Table:
    summary = tables["summary"]
    rows = [
        {
            "Metric": results.titles[row["metric"]],
            "Mean": row["mean"],
            "95% interval": interval(row["ci_low"], row["ci_high"]),
            "SD": row["sd"],
            "Q1": row["q1"],
            "Median": row["median"],
            "Q3": row["q3"],
            "Scored": row["n"],
            "N/A": row["not_applicable"],
            "Errors": row["error"],
        }
        for row in summary.iter_rows(named=True)
    ]
    caption = f"Statistics use the scored items only. N/A items had nothing to judge. {_INTERVALS}"
    return Table(pl.DataFrame(rows, infer_schema_length=None), caption, "summary", summary)


def scores(results: Results, tables: Tables) -> Section:
    draw = partial(
        figures.score_distributions, wide(results.samples, titled(results.scores, results.titles))
    )
    spread = Figure("score_distributions", "How each metric's scores are spread.", draw)
    return Section("Scores", [summary_table(results, tables), spread])


def by_group(results: Results, table: pl.DataFrame, column: str, name: str) -> list[Block]:
    cells: dict[str, dict[str, str]] = {}
    for row in table.iter_rows(named=True):
        cell = number(row["mean"])
        cell += "" if row["ci_low"] is None else f" {interval(row['ci_low'], row['ci_high'])}"
        if row["not_applicable"] or row["error"]:
            cell += f" ({row['n']}/{row['not_applicable']}/{row['error']})"
        items = str(row["n"] + row["not_applicable"] + row["error"])
        line = cells.setdefault(row["group"], {" ": row["group"], "Items": items})
        line[results.titles[row["metric"]]] = cell
    caption = (
        f"Means by {column}. {_INTERVALS} Where some items have no score, the counts are "
        "(scored/not applicable/errors)."
    )
    heading = column if column not in ("metric", *table.columns) else "group"
    shown = pl.DataFrame(list(cells.values()))
    blocks: list[Block] = [Table(shown, caption, name, table.rename({"group": heading}))]
    if len(cells) <= _MOST_GROUPS_DRAWN:
        draw = partial(figures.scores_by_group, titled(table, results.titles))
        blocks.append(Figure(f"scores_{name}", f"Mean scores by {column}.", draw))
    return blocks


def variants(results: Results, tables: Tables, causes: Table) -> Section:
    table = tables["by_variant"]
    shared = _same_in_every_variant(results, table)
    varying = table.filter(~pl.col("metric").is_in(list(shared)))
    means, *figure = by_group(results, varying, "variant", "by_variant")
    assert isinstance(means, Table)
    blocks = [replace(means, data=table.rename({"group": "variant"})), *figure, causes]
    if shared:
        said = ", ".join(f"{results.titles[one]} {number(mean)}" for one, mean in shared.items())
        blocks.insert(
            0, f"These do not read the answer, and are the same in every variant: {said}."
        )
    if (planted := tables.get("planted_errors")) is not None:
        shown = planted.rename(label).with_columns(pl.col("Planted").str.replace("_", " "))
        caption = (
            "An answer is flagged when its faithfulness is below 1. With no planted error, a flag "
            "is a false alarm."
        )
        blocks.append(Table(shown, caption, "planted_errors", planted))
    return Section("Scores by variant", blocks)


def _same_in_every_variant(results: Results, table: pl.DataFrame) -> dict[str, float | None]:
    """The means that no answer can move. None is given if that would leave nothing to show."""
    blind = [name for name, record in results.records.items() if "answer" not in record.needs]
    same = (
        table.filter(pl.col("metric").is_in(blind))
        .group_by("metric", maintain_order=True)
        .agg(pl.first("mean"), values=pl.col("mean").round(9).n_unique(), variants=pl.len())
        .filter(pl.col("values") == 1, pl.col("variants") > 1)
    )
    return {} if same.height == len(results.metrics) else dict(same["metric", "mean"].iter_rows())


def spearman_blocks(
    results: Results, pairs: pl.DataFrame, rows: list[str], columns: list[str], name: str
) -> tuple[Table, Callable[[], Drawing]]:
    """The table of the metrics in `rows` against those in `columns`, and what draws its figure."""
    titles = results.titles
    found = {frozenset((a, b)): f"{number(rho)} ({n})" for a, b, rho, n in pairs.iter_rows()}
    shown = pl.DataFrame(
        {" ": titles[row], **{titles[one]: found[frozenset((row, one))] for one in columns}}
        for row in rows
    )
    crossing = pl.col("metric_a").is_in(rows) & pl.col("metric_b").is_in(columns)
    crossing |= pl.col("metric_b").is_in(rows) & pl.col("metric_a").is_in(columns)
    caption = (
        "Spearman's ρ (items where both metrics have a score). A dash: undefined, as one of the two "
        "is constant."
    )
    sides = ([titles[metric] for metric in side] for side in (rows, columns))
    draw = partial(figures.spearman_heatmap, titled(pairs, titles), *sides)
    return Table(shown, caption, name, pairs.filter(crossing)), draw


def correlations(results: Results, tables: Tables) -> Section:
    pairs, metrics = tables["spearman"], results.about("system") or results.metrics
    table, draw = spearman_blocks(results, pairs, metrics, metrics, "spearman")
    figure = Figure("spearman_heatmap", "Rank correlation between the metrics.", draw)
    return Section("Correlations", [figure, table])


def latency(results: Results, tables: Tables) -> Section:
    caption = (
        "Seconds per item: the summed service time of the calls that it needs, without queueing. "
        "Shared and cached calls count at their full original time."
    )
    if results.calls["shared_time"].any():
        caption += (
            " This judge works in batches, so each batch's time is shared out among its inputs."
        )
    summary = tables["latency"]
    shown = summary.rename(label).rename({"N": "Items", "Sd": "SD"})
    draw = partial(figures.latency_boxplot, tables["latency_by_item"])
    spent, cold = (results.manifest["totals"][name] for name in ("spent", "cold"))
    blocks: list[Block] = [
        Figure("latency_boxplot", "Judge time per item.", draw),
        Table(shown, caption, "latency", summary),
        f"Spent now: {spending(spent)}. With an empty cache: {spending(cold)}.",
    ]
    if not results.has_times:
        blocks[:2] = ["No latency is given, since replies that came in a batch have no times."]
    return Section("Latency and cost", blocks)


def spending(total: dict[str, float]) -> str:
    parts = [
        counted(int(total["requests"]), "judge call"),
        f"{total['prompt_tokens']:,} prompt and {total['completion_tokens']:,} completion tokens",
    ]
    if reasoning := total.get("reasoning_tokens"):
        parts[-1] += f", of which {reasoning:,} were reasoning"
    if uncounted := total["calls_without_token_counts"]:
        parts[-1] += f" (no count for {counted(int(uncounted), 'call')})"
    if total["cost"] is not None:
        parts.append(f"a cost of {total['cost']:.4f}")
    return ", ".join(parts)
