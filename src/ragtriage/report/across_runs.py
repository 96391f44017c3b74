"""The tables that any comparison has: of its runs' settings, and of their means."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import polars as pl

from ragtriage.analysis.intervals import FEWEST_QUESTIONS
from ragtriage.analysis.naming import Names
from ragtriage.report.document import Block, Notice, Table, clipped, interval, number, titled

_LONGEST_SETTING, _MOST_LABELS_ABREAST = 80, 4


def settings_that_differ(names: Names, heading: str = "Run") -> list[Block]:
    """The longer of the runs and the settings goes down the page."""
    keys = names.settings.columns[2:]
    cut = pl.col(pl.String).map_elements(lambda text: clipped(text, _LONGEST_SETTING), pl.String)
    shown = names.settings.with_columns(cut).rename({"run": heading, "name": "Name"})
    if len(keys) > shown.height:
        shown = shown.transpose(include_header=True, header_name=heading, column_names=heading)
    caption = (
        "Settings that are the same in every run are left out. A dash is a setting that a run does "
        "not have, and a + after a commit means uncommitted changes."
        if keys
        else "No recorded setting differs."
    )
    return [Table(shown, caption, "settings", names.settings)]


def means_table(means: pl.DataFrame, titles: Mapping[str, str], labels: Mapping[str, str]) -> Table:
    """`means` has a row for each `run` and `metric`."""
    most = means["n"].max()
    cells = [
        with_interval(row) + ("" if row["n"] == most else f" ({row['n']})")
        for row in means.iter_rows(named=True)
    ]
    long = titled(means, titles).select("run", "metric", cell=pl.Series(cells))
    labelled = long.with_columns(pl.col("run").replace(labels))
    if len(labels) > long["metric"].n_unique():
        shown = labelled.pivot("metric", index="run", values="cell").rename({"run": "Run"})
    else:
        long = labelled if len(labels) <= _MOST_LABELS_ABREAST else long
        shown = long.pivot("run", index="metric", values="cell").rename({"metric": "Metric"})
    caption = (
        f"Means with 95% intervals, which need {FEWEST_QUESTIONS} questions. Where some items have no "
        "score, the number that have one is in brackets."
    )
    return Table(shown, caption, "means", means)


def with_interval(row: Mapping[str, float | None]) -> str:
    if row["ci_low"] is None:
        return number(row["mean"])
    return f"{number(row['mean'])} {interval(row['ci_low'], row['ci_high'])}"


def amount(value: float | None) -> str:
    """Three digits that count, since a cost or a time may be of any size."""
    if value is None or value >= 100:
        return number(None) if value is None else f"{value:,.0f}"
    return f"{value:.3g}" if value >= 0.001 else f"{value:.6f}".rstrip("0").rstrip(".")


def amounts(table: pl.DataFrame, headings: Mapping[str, str]) -> dict[str, list[str]]:
    """Those of the columns that some run has, under their headings."""
    known = (name for name in headings if table[name].count())
    return {headings[name]: list(map(amount, table[name])) for name in known}


def not_compared(unshared: list[str]) -> list[Block]:
    said = (
        f"Not in every run, so not compared: {', '.join(unshared)}. The outcomes here leave them "
        "out, and may differ from a run's own."
    )
    return [Notice(said)] if unshared else []


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
