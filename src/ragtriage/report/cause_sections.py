"""The sections of a run's report that say what fails, and why."""

from __future__ import annotations

import polars as pl

from ragtriage.analysis.causes import ADVICE, FAULTS_FIRST, NOT_FAULTS
from ragtriage.analysis.statistics import Tables, group_of, ranked_causes
from ragtriage.report import score_sections
from ragtriage.report.document import Block, Section, Subheading, Table, clipped, counted, label
from ragtriage.runs.results import Results

_EXAMPLES = 3


def worst_first(results: Results, diagnoses: pl.DataFrame) -> pl.DataFrame:
    """The diagnoses with each item's `mean` score: faults first, and the lowest mean first."""
    own = results.only(results.own_metrics).scores
    means = own.group_by("id").agg(mean=pl.mean("score"))
    joined = diagnoses.join(means, on="id", how="left", maintain_order="left")
    return joined.sort(*FAULTS_FIRST, "mean", maintain_order=True)


def causes(results: Results, tables: Tables) -> Section:
    ranked = ranked_causes(tables["diagnoses"])
    shown = ranked.select(
        Cause="cause",
        Items="items",
        Share=(100 * pl.col("share")).round().cast(pl.Int64).cast(pl.String) + "%",
    )
    blocks: list[Block] = [Table(shown, "Each item's primary cause.", "causes", ranked)]
    worst = (
        worst_first(results, tables["diagnoses"])
        .group_by("cause", maintain_order=True)
        .head(_EXAMPLES)
    )
    examples = worst.join(
        results.samples.select("id", "question", "answer"), on="id", maintain_order="left"
    )
    for cause, items, _ in ranked.filter(pl.col("cause") != "ok").iter_rows():
        columns = examples.filter(cause=cause).select("id", "question", "answer", "evidence")
        rows = [
            {label(name): clipped(text) for name, text in row.items()} for row in columns.to_dicts()
        ]
        blocks += [
            Subheading(f"{label(cause)}: {counted(items, 'item')}"),
            f"Next step: {ADVICE[cause]}",
            Table(pl.DataFrame(rows)),
        ]
    if set(ranked["cause"]) <= set(NOT_FAULTS):
        blocks.insert(0, "No fault was found.")
    return Section("What fails, and what to try", blocks)


def causes_by(results: Results, diagnoses: pl.DataFrame, column: str, name: str) -> Table:
    groups = results.samples.select("id", group=group_of(column))
    counts = (
        groups.join(diagnoses, on="id", maintain_order="left")
        .group_by("group", "cause", maintain_order=True)
        .len()
    )
    table = counts.pivot("cause", index="group", values="len").fill_null(0)
    table = table.select("group", *(cause for cause in ADVICE if cause in table))
    data = table.rename({"group": "group" if column in ADVICE else column})
    return Table(
        table.rename({"group": " "}), f"Items by {column} and diagnosed cause.", name, data
    )


def slices(results: Results, tables: Tables) -> list[Section]:
    sections = []
    for number, column in enumerate(results.settings.report.slice_by, 1):
        if column == "variant":  # it always has its own section
            continue
        name = (
            f"by_{column}" if column.isidentifier() and column.isascii() else f"by_column_{number}"
        )
        blocks = score_sections.by_group(tables[f"slice_{number}"], column, name)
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
