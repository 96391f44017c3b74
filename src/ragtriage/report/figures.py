"""The figures of a run."""

from __future__ import annotations

import textwrap
from typing import Any

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ragtriage.report.document import clipped, number
from ragtriage.report.drawing import BLUE, GREEN, GREY, ORANGE, VERMILION, canvas, panels

_MOST_POINTS = 500


def latency_boxplot(per_item: pl.DataFrame) -> Figure:
    systems = per_item.partition_by("system", maintain_order=True)
    figure, axes = canvas(0.65 + 0.5 * len(systems))
    for row, (part, colour) in enumerate(zip(systems, (BLUE, ORANGE), strict=False)):
        seconds = part["seconds"].to_numpy()
        shown = np.sort(seconds)[:: -max(1, len(seconds) // _MOST_POINTS)]
        jitter = np.random.default_rng(0).uniform(-0.17, 0.17, len(shown))
        axes.scatter(shown, row + jitter, s=5, color=colour, alpha=0.45, linewidths=0)
        axes.boxplot(
            seconds,
            positions=[row],
            orientation="horizontal",
            widths=0.55,
            showfliers=False,
            medianprops={"color": "black", "linewidth": 1.4},
        )
    axes.set_yticks(
        range(len(systems)), [f"{part['system'][0]}\nn = {part.height:,}" for part in systems]
    )
    axes.set(xlabel="Judge time per item (seconds)", ylim=(len(systems) - 0.5, -0.5))
    axes.set_xlim(left=0)
    axes.grid(axis="x")
    return figure


def spearman_heatmap(pairs: pl.DataFrame, rows: list[str], columns: list[str]) -> Figure:
    """Each cell carries its value, so colour is never the only cue. Of a square, one half is drawn."""
    rho = {frozenset((a, b)): value for a, b, value, _ in pairs.iter_rows()}
    half = rows == columns and len(rows) > 1
    rows, columns = (rows[1:], columns[:-1]) if half else (rows, columns)
    figure, axes = canvas(1.15 + len(rows) * min(0.36, 2.1 / len(columns)))
    if len(columns) > 7:  # too many for one column: make it a figure for the page's width
        figure.set_size_inches(min(7, 1.5 + 0.32 * len(columns)), 1.3 + 0.27 * len(rows))
    for y, row in enumerate(rows):
        for x, column in enumerate(columns[: y + 1] if half else columns):
            value = rho[frozenset((row, column))]
            colour = "#eeeeee" if value is None else colormaps["RdBu"](0.5 + value / 2)
            axes.bar(x, 1, 1, y - 0.5, color=colour, edgecolor="white")
            text = "n/a" if value is None else number(value).replace("-", "−")
            ink = "white" if abs(value or 0) > 0.6 else "black"
            axes.text(x, y, text, ha="center", va="center", color=ink, size=6.5)
    axes.set_xticks(range(len(columns)), columns, rotation=40, ha="right", rotation_mode="anchor")
    wrapped = [textwrap.fill(row, 19) for row in rows]  # or the cells are left too narrow
    axes.set_yticks(range(len(rows)), wrapped)
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5), title="Spearman's ρ")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


def scores_by_group(table: pl.DataFrame) -> Figure:
    groups = table["group"].unique(maintain_order=True).to_list()
    metrics = table["metric"].unique(maintain_order=True).to_list()
    figure, grid = panels(metrics, 0.42 + 0.125 * len(groups))
    for row in table.iter_rows(named=True):
        _mean(grid[row["metric"]], groups.index(row["group"]), row)
    for axes in grid.values():
        axes.set_yticks(range(len(groups)), [clipped(group, 16) for group in groups])
        axes.set_ylim(len(groups) - 0.4, -0.6)
        axes.grid()
    figure.supxlabel(_mean_label(table), size=7)
    return figure


def panel_means(table: pl.DataFrame) -> Figure:
    """A panel for each metric, one above the other, so that the judges' names have room."""
    parts = table.partition_by("metric", maintain_order=True)
    figure, unused = canvas(0.3 + 0.36 * len(parts) + 0.21 * table.height)
    unused.remove()
    grid = figure.subplots(len(parts), sharex=True, squeeze=False).flat
    for axes, part in zip(grid, parts, strict=True):
        for y, row in enumerate(part.iter_rows(named=True)):
            _mean(axes, y, row)
        title = f"{part['metric'][0]}: agreement {number(part['agreement'][0])}"
        axes.set(xlim=(-0.04, 1.04), ylim=(part.height - 0.4, -0.6), title=textwrap.fill(title, 36))
        axes.set_yticks(range(part.height), [textwrap.fill(judge, 26) for judge in part["judge"]])
        axes.grid()
    axes.set_xlabel(_mean_label(table))
    return figure


def _mean(axes: Axes, y: int, row: dict[str, Any]) -> None:
    if row["mean"] is None:
        axes.text(0.5, y, "no scores", ha="center", va="center", color=GREY, size=6)
        return
    if row["ci_low"] is not None:
        axes.hlines(y, row["ci_low"], row["ci_high"], color=BLUE, linewidth=1.2)
    axes.plot(row["mean"], y, "o", color=BLUE, markersize=3.2)


def _mean_label(table: pl.DataFrame) -> str:
    has_intervals = table["ci_low"].is_not_null().any()
    return "Mean score" + (", with its 95% interval" if has_intervals else "")


def score_distributions(scores: pl.DataFrame) -> Figure:
    """`scores` has one column a metric. The bars are centred on tenths, so 0 and 1 have their own."""
    figure, grid = panels(scores.columns, 0.95)
    for metric, axes in grid.items():
        values = scores[metric].drop_nulls().to_numpy()
        counts, _ = np.histogram(values, np.linspace(-0.05, 1.05, 12))
        axes.bar(np.linspace(0, 1, 11), counts, 0.088, color=BLUE)
        axes.set_title(f"{axes.get_title()}\nn = {len(values):,}")
        axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
        axes.grid(axis="y")
    figure.supxlabel("Score", size=7)
    figure.supylabel("Items", size=7)
    return figure


def scores_against_labels(pairs: pl.DataFrame) -> Figure:
    figure, grid = panels(pairs["metric"].unique(maintain_order=True).to_list(), 1.45)
    for metric, axes in grid.items():
        counts = pairs.filter(metric=metric).group_by(pl.col("score", "label").round(1)).len()
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.5, linestyle=":")
        area = 150 * counts["len"] / counts["len"].max() + 2
        axes.scatter(counts["score"], counts["label"], area, BLUE, alpha=0.65, linewidths=0)
        axes.set(xlim=(-0.13, 1.13), ylim=(-0.15, 1.15), yticks=[0, 0.5, 1])
    figure.supxlabel("The judge's score", size=7)
    figure.supylabel("People's label", size=7)
    return figure


def differences(metrics: pl.DataFrame) -> Figure:
    figure, axes = canvas(0.55 + 0.19 * metrics.height)
    marks = {"better": (GREEN, ">"), "worse": (VERMILION, "<")}
    axes.axvline(0, color="black", linewidth=0.6)
    for y, row in enumerate(metrics.iter_rows(named=True)):
        colour, marker = marks.get(row["verdict"], (GREY, "o"))
        if row["ci_low"] is not None:
            axes.hlines(y, row["ci_low"], row["ci_high"], color=colour, linewidth=1.2)
        if row["difference"] is not None:
            axes.plot(row["difference"], y, marker, color=colour, markersize=4)
    axes.set_yticks(range(metrics.height), metrics["metric"])
    axes.set(xlabel="B less A", ylim=(metrics.height - 0.4, -0.6))
    axes.grid()
    return figure
