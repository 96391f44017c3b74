"""The figures that set runs, or judges, side by side."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ragtriage.analysis.standings import BEST, TIED, WORSE
from ragtriage.report.document import clipped
from ragtriage.report.drawing import BLUE, COLUMN_INCHES, GREEN, GREY, SERIES, canvas

_STANDINGS = {BEST: (GREEN, "D"), TIED: (BLUE, "o"), WORSE: (GREY, "x")}
_MARKERS = "osD^vP<X"
_LONGEST_LABEL = 60


def ranking(runs: pl.DataFrame, labels: Mapping[str, str], measure: str) -> Figure:
    figure, axes = canvas(0.8 + 0.24 * runs.height)
    for y, run in enumerate(runs.iter_rows(named=True)):
        colour, marker = _STANDINGS[run["standing"]]
        if run["ci_low"] is not None:
            axes.hlines(y, run["ci_low"], run["ci_high"], color=colour, linewidth=1.2)
        axes.plot(run["mean"], y, marker, color=colour, markersize=4)
    axes.set_yticks(range(runs.height), [_wrapped(labels[run], 30) for run in runs["run"]])
    axes.set(xlabel=f"{measure}, with its 95% interval", ylim=(runs.height - 0.4, -0.6))
    axes.set_xlim(-0.03, 1.03)
    axes.grid()
    _key_of_standings(figure, runs)
    return figure


def quality_against_cost(runs: pl.DataFrame, costs: Mapping[str, str], measure: str) -> Figure:
    """A panel for each column in `costs`. The dotted line joins the runs that no other beats on both."""
    figure = Figure(figsize=(COLUMN_INCHES, 0.3 + 1.75 * len(costs)), layout="constrained")
    for axes, (cost, title) in zip(
        figure.subplots(len(costs), squeeze=False).flat, costs.items(), strict=True
    ):
        by_cost = runs.sort(cost, -pl.col("mean"))
        front = by_cost.filter(pl.col("mean") > pl.col("mean").cum_max().shift(fill_value=-1))
        axes.plot(front[cost], front["mean"], ":", color=GREY, linewidth=0.7)
        for run in runs.iter_rows(named=True):
            colour, marker = _STANDINGS[run["standing"]]
            if run["ci_low"] is not None:
                axes.vlines(
                    run[cost], run["ci_low"], run["ci_high"], colour, alpha=0.4, linewidth=0.8
                )
            axes.plot(run[cost], run["mean"], marker, color=colour, markersize=4)
        _letter_points(axes, runs, cost)
        axes.set(xlabel=title, ylabel=measure, xlim=(0, 1.15 * max(runs[cost]) or 1))
        axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.grid()
    _key_of_standings(figure, runs)
    return figure


def dots(
    table: pl.DataFrame,
    rows: str,
    labels: Mapping[str, str],
    title: str,
    *,
    least: float = 0.0,
    as_shares: bool = False,
) -> Figure:
    """A row for each value of the column `rows`, and in it each `run`'s `mean` with any interval."""
    names: Sequence[str] = table[rows].unique(maintain_order=True).to_list()
    figure, axes = canvas(0.5 + 0.13 * len(labels) + len(names) * (0.1 + 0.075 * len(labels)))
    key = []
    for number, (run, label) in enumerate(labels.items()):
        colour, marker = SERIES[number % len(SERIES)], _MARKERS[number % len(_MARKERS)]
        key.append(_sample(colour, marker, clipped(label, _LONGEST_LABEL)))
        for row in table.filter(run=run).iter_rows(named=True):
            y = names.index(row[rows]) + 0.8 * ((number + 0.5) / len(labels) - 0.5)
            if row["mean"] is None:
                axes.text(0.5, y, "none", ha="center", va="center", color=colour, size=5.5)
                continue
            if row.get("ci_low") is not None:
                axes.hlines(y, row["ci_low"], row["ci_high"], color=colour, linewidth=1)
            axes.plot(row["mean"], y, marker, color=colour, markersize=3.2)
    for y in range(0, len(names), 2):
        axes.axhspan(y - 0.5, y + 0.5, color="#f3f3f3", linewidth=0, zorder=0)
    axes.set_yticks(range(len(names)), [_wrapped(name, 22) for name in names])
    axes.set(xlabel=title, xlim=(least - 0.04, 1.04), ylim=(len(names) - 0.5, -0.5))
    axes.grid(axis="x")
    if as_shares:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(handles=key, loc="outside upper left", handletextpad=0.2, labelspacing=0.25)
    return figure


def _letter_points(axes: Axes, runs: pl.DataFrame, cost: str) -> None:
    """Runs that fall on one spot share a label."""
    spot = {
        "x": (pl.col(cost) / (pl.max(cost) + 1e-12) * 15).round(),
        "y": (pl.col("mean") * 30).round(),
    }
    spots = runs.group_by(**spot, maintain_order=True).agg(pl.max(cost), pl.mean("mean"), "run")
    for x, y, letters in spots[cost, "mean", "run"].iter_rows():
        text = textwrap.fill(", ".join(sorted(letters)), 12)
        axes.annotate(text, (x, y), (4, 2), textcoords="offset points", size=6.5)


def _key_of_standings(figure: Figure, runs: pl.DataFrame) -> None:
    words = {BEST: "Highest", TIED: "Tied with it", WORSE: "Worse"}
    key = [_sample(*_STANDINGS[one], words[one]) for one in words if one in runs["standing"]]
    figure.legend(handles=key, loc="outside upper right", ncols=3, handletextpad=0.1)


def _sample(colour: str, marker: str, label: str) -> Line2D:
    return Line2D([], [], color=colour, marker=marker, markersize=4, linestyle="", label=label)


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(clipped(text, 2 * width - 4), width)
