"""What `history` says."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import polars as pl

from ragtriage.analysis.causes import OUTCOMES
from ragtriage.analysis.history import History
from ragtriage.analysis.measures import with_pass_rate
from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.report import history_figures as figures
from ragtriage.report.across_runs import listed, with_interval
from ragtriage.report.document import (
    Block,
    Bullets,
    Document,
    Figure,
    Headline,
    Notice,
    Section,
    Table,
    clipped,
    counted,
    interval,
    number,
)
from ragtriage.runs.setups import COMMIT, differing


def history_report(history: History, unread: Sequence[str] = ()) -> Document:
    """`unread` says why some folders are not in it."""
    metrics = {name: point.titles[name] for point in history.points for name in point.records}
    titles, ticks = with_pass_rate(metrics), _ticks(history)
    when = "its last answer" if history.is_by_answers else "its scoring"
    caption = f"Each run has its number, the time of {when} in UTC, and its commit. Bars are 95% intervals."
    trend = Figure("history_pass_rate", caption, partial(figures.pass_rate, history, ticks))
    each = Figure(
        "history_metrics",
        "The mean of each metric. A line breaks where that metric's judge or settings changed.",
        partial(figures.metrics, history, metrics),
    )
    sections = [
        Section("Pass rate", [trend]),
        Section("Drops", _drops(history, titles)),
        Section("Causes", _causes(history, ticks)),
        Section("Metrics", [each]),
        Section("Runs", [_runs(history), *_breaks(history)]),
    ]
    return Document("ragtriage history", [*_lead(history, titles), *map(Notice, unread)], sections)


def _lead(history: History, titles: Mapping[str, str]) -> Iterator[Block]:
    count, newest = len(history.points), history.points[-1]
    rate = history.means.filter(metric=PASS_RATE).row(-1, named=True)
    yield Headline(f"{counted(count, 'run')}. The newest has a pass rate of {with_interval(rate)}")
    yield f"The newest is {newest.name}."
    for (run,), drops in history.drops.group_by("run", maintain_order=True):
        fallen = listed(titles[metric].lower() for metric in drops["metric"])
        yield Notice(f"Run {run} ({history.points[run - 1].name}) dropped in {fallen}.")
    if history.drops.is_empty():
        yield "No drop is more than noise. With few questions, only a large drop could show."
    if history.breaks:
        runs = listed(map(str, history.breaks))
        yield f"The judge or the scoring changed before run {runs}. Nothing is compared across that."
    if erring := [str(run) for run, point in enumerate(history.points, 1) if point.errors]:
        yield Notice(
            f"Some checks ended in an error in run {listed(erring)}. Their items cannot pass."
        )


def _drops(history: History, titles: Mapping[str, str]) -> list[Block]:
    if history.drops.is_empty():
        return ["None."]
    shown = pl.DataFrame(
        {
            "Run": drop["run"],
            "Measure": titles[drop["metric"]],
            "Since run": drop["since"],
            "From": number(drop["before"]),
            "To": number(drop["after"]),
            "Interval of the change": interval(drop["ci_low"], drop["ci_high"]),
            "Questions": "the same" if drop["is_paired"] else "others",
        }
        for drop in history.drops.iter_rows(named=True)
    )
    caption = (
        "The intervals are widened to allow for the number of runs and metrics. Where the questions "
        "are others, they may be what changed, and not the system."
    )
    return [Table(shown, caption, "history_drops", history.drops)]


def _causes(history: History, ticks: Sequence[str]) -> list[Block]:
    """An unsure item's cause is not known to be a fault, so those are counted together."""
    rows = []
    for point in history.points:
        others = point.diagnoses.filter(pl.col("outcome") != "pass")
        why = others.select(pl.when(outcome="fail").then("cause").otherwise("outcome"))
        counts = why.to_series().value_counts().iter_rows()
        rows.append({cause: items / point.diagnoses.height for cause, items in counts})
    if not (causes := {cause for row in rows for cause in row}):
        return ["Every answer passes in every run."]
    shares = {cause: [row.get(cause, 0.0) for row in rows] for cause in sorted(causes)}
    common_first = pl.DataFrame(dict(sorted(shares.items(), key=lambda pair: -sum(pair[1]))))
    caption = "The primary cause of each failure, and the unsure answers, as shares of all."
    return [
        Figure("history_causes", caption, partial(figures.causes, history, common_first, ticks))
    ]


def _runs(history: History) -> Table:
    rates = history.means.filter(metric=PASS_RATE).to_dicts()
    facts: list[dict[str, Any]] = [
        {"run": run, "name": point.name, "time": f"{time:%Y-%m-%d %H:%M}"}
        | {"commit": point.setup.get(COMMIT), "changed": _changed(history, run)}
        | {one: int((point.diagnoses["outcome"] == one).sum()) for one in OUTCOMES}
        for run, (point, time) in enumerate(zip(history.points, history.times, strict=True), 1)
    ]
    rows: list[dict[str, Any]] = [
        {
            "Run": fact["run"],
            "Name": fact["name"],
            "Time (UTC)": fact["time"],
            "Commit": number(fact["commit"]),
            "Items": rate["n"],
            "Pass rate": with_interval(rate),
            "Settings that changed": clipped(fact["changed"]),
        }
        for fact, rate in zip(facts, rates, strict=True)
    ]
    means = history.means.pivot("metric", index="run", values="mean")
    data = pl.DataFrame(facts, infer_schema_length=None).join(
        means, on="run", maintain_order="left"
    )
    caption = "The newest first. A + after a commit means uncommitted changes."
    return Table(pl.DataFrame(rows[::-1]), caption, "history_runs", data)


def _changed(history: History, run: int) -> str:
    setups = [point.setup for point in history.points[max(0, run - 2) : run]]
    keys = (key for key in differing(setups) if key != COMMIT)
    return ", ".join(f"{key}={setups[-1].get(key, 'null')}" for key in keys)


def _breaks(history: History) -> list[Block]:
    said = [f"The line breaks before run {run}: {why}." for run, why in history.breaks.items()]
    return [Bullets(said)] if said else []


def _ticks(history: History) -> list[str]:
    shares_a_day = len({time.date() for time in history.times}) < len(history.times)
    form = "%Y-%m-%d\n%H:%M" if shares_a_day else "%Y-%m-%d"
    return [
        f"{run}\n{time:{form}}\n{point.setup.get(COMMIT, '')}".rstrip()
        for run, (point, time) in enumerate(zip(history.points, history.times, strict=True), 1)
    ]
