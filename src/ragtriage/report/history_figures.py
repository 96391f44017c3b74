"""The figures of a history. They are as wide as a page, and give each run the same width."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ragtriage.analysis.history import History
from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.report.document import clipped, label
from ragtriage.report.drawing import BLUE, GREY, PAGE_INCHES, SERIES, VERMILION

_MOST_TICKS, _MOST_CAUSES, _ABREAST = 9, 7, 3
_DROP = {"marker": "v", "color": VERMILION, "markersize": 6, "linestyle": ""}
_BREAK = {"color": GREY, "linewidth": 0.7, "linestyle": "--"}


def pass_rate(history: History, ticks: Sequence[str]) -> Figure:
    figure = Figure(figsize=(PAGE_INCHES, 2.4), layout="constrained")
    axes = figure.subplots()
    _trend(axes, history, PASS_RATE)
    _runs_along(axes, ticks)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylabel("Answers that pass")
    key = [
        Line2D([], [], label="A drop that is more than noise", **_DROP),  # type: ignore[arg-type]
        Line2D([], [], label="The judge or the scoring changed", **_BREAK),  # type: ignore[arg-type]
    ]
    figure.legend(handles=key, loc="outside upper right", ncols=2)
    return figure


def causes(history: History, shares: pl.DataFrame, ticks: Sequence[str]) -> Figure:
    """`shares` has a column for each cause, the most common first, and a row for each run."""
    figure = Figure(figsize=(PAGE_INCHES, 2.5), layout="constrained")
    axes = figure.subplots()
    if shares.width > _MOST_CAUSES:
        rest = shares.columns[_MOST_CAUSES - 1 :]
        shares = shares.select(pl.exclude(rest), other_causes=pl.sum_horizontal(rest))
    runs, below = np.arange(1, shares.height + 1), np.zeros(shares.height)
    for cause, colour in zip(shares.iter_columns(), SERIES, strict=False):
        axes.bar(
            runs,
            cause,
            0.8,
            below,
            color=colour,
            label=label(cause.name),
            edgecolor="white",
            linewidth=0.4,
        )
        below += cause.to_numpy()
    for run in history.breaks:
        axes.axvline(run - 0.5, **_BREAK)  # type: ignore[arg-type]
    _runs_along(axes, ticks)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylabel("Answers that do not pass")
    axes.grid(axis="y")
    figure.legend(loc="outside upper left", ncols=4, columnspacing=1.2, handlelength=1)
    return figure


def metrics(history: History, titles: Mapping[str, str]) -> Figure:
    columns = min(_ABREAST, len(titles))
    rows = math.ceil(len(titles) / columns)
    figure = Figure(figsize=(PAGE_INCHES, 0.3 + 1.15 * rows), layout="constrained")
    grid = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    for unused in grid[len(titles) :]:
        unused.remove()
    for axes, (metric, title) in zip(grid, titles.items(), strict=False):
        _trend(axes, history, metric)
        axes.set(title=clipped(title, 40), xlim=(0.4, len(history.points) + 0.6))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    figure.supxlabel("Run", size=7)
    return figure


def _trend(axes: Axes, history: History, measure: str) -> None:
    means = history.means.filter(metric=measure)
    for number, line in enumerate(means.partition_by("line", maintain_order=True)):
        if number:
            axes.axvline(line["run"][0] - 0.5, **_BREAK)  # type: ignore[arg-type]
        axes.vlines(
            line["run"], line["ci_low"].to_numpy(), line["ci_high"].to_numpy(), BLUE, alpha=0.3
        )
        axes.plot(
            line["run"], line["mean"].to_numpy(), "o-", color=BLUE, markersize=2.6, linewidth=1
        )
    fallen = means.join(history.drops, on=["run", "metric"], how="semi")
    axes.plot(fallen["run"], fallen["mean"], **_DROP)  # type: ignore[arg-type]
    axes.set_ylim(-0.05, 1.05)
    axes.grid(axis="y")


def _runs_along(axes: Axes, ticks: Sequence[str]) -> None:
    """Counted back from the newest run, which always has its label."""
    shown = range(len(ticks), 0, -math.ceil(len(ticks) / _MOST_TICKS))
    axes.set_xticks(shown, [ticks[run - 1] for run in shown], size=6.5)
    axes.set_xlim(0.4, len(ticks) + 0.6)
