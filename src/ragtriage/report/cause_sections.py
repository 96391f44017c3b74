"""The sections of a run's report that say what fails, and why."""

from __future__ import annotations

import polars as pl

from ragtriage.analysis.causes import CAUSES, OUTCOMES, with_harm
from ragtriage.analysis.outcomes import ranked_causes
from ragtriage.analysis.statistics import Tables
from ragtriage.report import score_sections
from ragtriage.report.document import Block, Section, Subheading, Table, clipped, counted, label
from ragtriage.runs.results import Results
from ragtriage.samples.slices import group_of

_EXAMPLES = 3


def worst_first(results: Results, diagnoses: pl.DataFrame) -> pl.DataFrame:
    """The diagnoses, the most harmful first. Among equals, the lowest mean score comes first."""
    means = results.only(results.about("system")).scores.group_by("id").agg(mean=pl.mean("score"))
    joined = with_harm(diagnoses).join(means, on="id", how="left", maintain_order="left")
    return joined.sort("rank", "mean", maintain_order=True)


def causes(results: Results, tables: Tables) -> Section:
    ranked = ranked_causes(tables["diagnoses"])
    shown = ranked.select(
        pl.col("cause", "items").name.map(label),
        ((100 * pl.col("share")).round().cast(pl.Int64).cast(pl.String) + "%").alias("Share"),
        pl.col(OUTCOMES).name.map(label),
    )
    caption = "Each item's primary cause, with the most harmful first."
    blocks: list[Block] = [Table(shown, caption, "causes", ranked.drop("advice"))]
    worst = (
        worst_first(results, tables["diagnoses"])
        .group_by("cause", maintain_order=True)
        .head(_EXAMPLES)
    )
    examples = worst.join(
        results.samples.select("id", "question", "answer"), on="id", maintain_order="left"
    )
    explained = ranked.filter(pl.col("cause") != "ok").select("cause", "items", "advice")
    for cause, items, advice in explained.iter_rows():
        columns = examples.filter(cause=cause).select(
            "id", "outcome", "question", "answer", "evidence"
        )
        rows = [
            {label(name): clipped(text) for name, text in row.items()} for row in columns.to_dicts()
        ]
        blocks += [
            Subheading(f"{label(cause)}: {counted(items, 'item')}"),
            f"Such an answer {CAUSES[cause].what}. Next step: {advice}",
            Table(pl.DataFrame(rows), ids=columns["id"].to_list()),
        ]
    if ranked["pass"].sum() == results.samples.height:
        blocks.insert(0, "Every answer passes.")
    return Section("What fails, and what to try", blocks)


def causes_by(results: Results, diagnoses: pl.DataFrame, column: str, name: str) -> Table:
    groups = results.samples.select("id", group=group_of(column))
    present = [cause for cause in CAUSES if cause in diagnoses["cause"]]
    table = (
        groups.join(diagnoses, on="id", maintain_order="left")
        .group_by("group", maintain_order=True)
        .agg(
            *((pl.col("outcome") == one).sum().alias(one) for one in reversed(OUTCOMES)),
            *((pl.col("cause") == one).sum().alias(one) for one in present),
        )
    )
    data = table.rename({"group": "group" if column in table else column})
    caption = f"Items by {column}: first by their outcome, and then by their cause."
    return Table(table.rename({"group": " "}), caption, name, data)


def turns(table: pl.DataFrame) -> Section:
    shown = [
        {
            "Turn": row["turn"],
            "Items": row["items"],
            "Pass rate": f"{row['pass_rate']:.0%}",
            "95% interval": f"[{row['pass_rate_low']:.0%}, {row['pass_rate_high']:.0%}]",
            **{label(outcome): row[outcome] for outcome in reversed(OUTCOMES)},
        }
        for row in table.iter_rows(named=True)
    ]
    caption = "The pass rate by turn of the conversation. Turn 1 is a question with no history."
    return Section("By turn", [Table(pl.DataFrame(shown), caption, "by_turn", table)])


def slices(results: Results, tables: Tables) -> list[Section]:
    sections = []
    for number, column in enumerate(results.settings.report.slice_by, 1):
        if column == "variant":  # it always has its own section
            continue
        name = (
            f"by_{column}" if column.isidentifier() and column.isascii() else f"by_column_{number}"
        )
        blocks = score_sections.by_group(results, tables[f"slice_{number}"], column, name)
        blocks.append(causes_by(results, tables["diagnoses"], column, f"causes_{name}"))
        sections.append(Section(f"By {column}", blocks))
    return sections


def plan(table: pl.DataFrame) -> Section:
    counts = table.group_by("metric", "ran", "why", maintain_order=True).len("items")
    shown = counts.with_columns(pl.col("ran").replace_strict({True: "ran", False: "skipped"}))
    caption = "plan.parquet has the decision for each item."
    return Section(
        "What agentic mode chose", [Table(shown.rename(label), caption, "agentic_plan", counts)]
    )
