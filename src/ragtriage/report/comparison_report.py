"""What `compare` and `gate` say."""

from __future__ import annotations

from functools import partial

import polars as pl

from ragtriage.analysis.causes import ADVICE
from ragtriage.analysis.comparison import Changes
from ragtriage.analysis.gating import Outcome
from ragtriage.report import figures
from ragtriage.report.document import (
    Block,
    Bullets,
    Document,
    Figure,
    Notice,
    Section,
    Table,
    clipped,
    counted,
    interval,
    label,
    number,
)

_LISTED = 20


def comparison_report(changes: Changes, a: str, b: str) -> Document:
    draw = partial(figures.differences, changes.metrics)
    figure = Figure("differences", "B less A, paired by item, with 95% intervals.", draw)
    return Document(
        "ragtriage comparison",
        [f"A is {a}, and B is {b}.", *_findings(changes)],
        [
            Section("Paired differences", [_differences(changes.metrics), figure]),
            Section("How the causes shifted", _causes(changes)),
            Section("Items that got worse", _items(changes.items, worse=True)),
            Section("Items that got better", _items(changes.items, worse=False)),
        ],
    )


def gate_report(outcome: Outcome) -> Document:
    checks = outcome.checks.filter(
        (pl.col("check") == "mean") | (pl.col("now") < pl.col("baseline"))
    )
    rows = [
        {
            "Metric": row["metric"] + ("" if row["check"] == "mean" else ", share scored"),
            **{name.title(): number(row[name], 3) for name in ("baseline", "now")},
            "Change": number(row["now"] - row["baseline"], 3, signed=True),
            "Tolerance": number(row["tolerance"], 3),
            "Items": row["n"],
            "Result": "pass" if row["passed"] else "FAIL",
        }
        for row in checks.iter_rows(named=True)
    ]
    failures = outcome.failures[:_LISTED]
    failures += [f"And {len(outcome.failures) - _LISTED} more."] * (len(outcome.failures) > _LISTED)
    blocks: list[Block] = [
        Bullets(failures) if failures else "Nothing fell by more than its tolerance."
    ]
    blocks += [Table(pl.DataFrame(rows))] if rows else []
    title = f"ragtriage gate: {'failed' if failures else 'passed'}"
    return Document(title, [*blocks, *_left_out(outcome.left_out)], [])


def _findings(changes: Changes) -> list[Block]:
    openings = {
        "worse": "B is worse on",
        "better": "B is better on",
        "within noise": "The difference is within noise on",
        "too few questions to tell": "There are too few questions to tell on",
    }
    blocks: list[Block] = []
    for verdict, opening in openings.items():
        if metrics := changes.metrics.filter(verdict=verdict)["metric"].to_list():
            said = f"{opening} {', '.join(metrics)}."
            blocks.append(Notice(said) if verdict == "worse" else said)
    if lost := [f"{m} ({n})" for m, n in changes.metrics.select("metric", "lost").iter_rows() if n]:
        blocks.append(
            Notice(
                f"Some items had a score in A and have none in B, so no mean shows them: {', '.join(lost)}."
            )
        )
    grown = changes.causes.filter(pl.col("change") > 0, pl.col("cause") != "ok").head(1)
    for cause, before, after, _ in grown.iter_rows():
        blocks.append(
            f"The cause that grew most is {cause}, from {before} to {counted(after, 'item')}. {ADVICE[cause]}"
        )
    if changes.unshared:
        blocks.append(f"In one run only, so not compared: {', '.join(changes.unshared)}.")
    return [*blocks, *_left_out(changes.left_out)]


def _differences(metrics: pl.DataFrame) -> Table:
    shown = pl.DataFrame(
        {
            "Metric": label(row["metric"]),
            "A": number(row["mean_a"]),
            "B": number(row["mean_b"]),
            "B - A": number(row["difference"], signed=True),
            "95% interval": interval(row["ci_low"], row["ci_high"]),
            "Verdict": row["verdict"],
            "Pairs": row["n"],
            "Better": row["better"],
            "Worse": row["worse"],
        }
        for row in metrics.iter_rows(named=True)
    )
    caption = (
        "On the items that both runs scored. Each metric is tested alone, so about one in twenty is "
        "flagged by chance."
    )
    return Table(shown, caption, "differences", metrics)


def _causes(changes: Changes) -> list[Block]:
    shown = changes.causes.rename(
        {"cause": "Cause", "items_a": "A", "items_b": "B", "change": "Change"}
    )
    blocks: list[Block] = [Table(shown, "Items by primary cause.", "cause_shifts", changes.causes)]
    moves = changes.moves.group_by("cause_a", "cause_b", maintain_order=True).agg(
        pl.len(), pl.first("id", "evidence_b")
    )
    rows = [
        {"From": before, "To": after, "Items": count, "Example": clipped(f"{id}: {evidence}")}
        for before, after, count, id, evidence in moves.sort(
            "len", descending=True, maintain_order=True
        ).iter_rows()
    ]
    return [*blocks, Table(pl.DataFrame(rows))] if rows else blocks


def _items(items: pl.DataFrame, worse: bool) -> list[Block]:
    """A lost score counts as worse, and a gained one as better."""
    fell = (pl.col("difference") < 0).fill_null(pl.col("score_b").is_null())
    chosen = items.filter(fell if worse else ~fell).sort(
        -pl.col("difference").abs(), nulls_last=True, maintain_order=True
    )
    if chosen.is_empty():
        return ["None."]
    rows = [
        {
            "Id": row["id"],
            "Metric": row["metric"],
            "A": _outcome(row["score_a"], row["status_a"]),
            "B": _outcome(row["score_b"], row["status_b"]),
            "Why, in B": clipped(row["explanation_b"]),
        }
        for row in chosen.unique("id", keep="first", maintain_order=True).head(_LISTED).to_dicts()
    ]
    name = "worse" if worse else "better"
    caption = f"The largest change of {len(rows)} of {counted(chosen['id'].n_unique(), 'item')}."
    return [Table(pl.DataFrame(rows), f"{caption} tables/{name}.csv has all.", name, chosen)]


def _outcome(score: float | None, status: str) -> str:
    return number(score) if status == "ok" else status


def _left_out(left_out: dict[str, list[str]]) -> list[Block]:
    return [
        f"Left out, as {why}: {', '.join(ids[:_LISTED])}"
        + (f" and {len(ids) - _LISTED} more." if len(ids) > _LISTED else ".")
        for why, ids in left_out.items()
    ]
