"""What `compare` says of two runs."""

from __future__ import annotations

from functools import partial

import polars as pl

from ragtriage.analysis.causes import CAUSES
from ragtriage.analysis.comparison import BETTER, BY_INVENTIONS, NOISE, TOO_FEW, WORSE, Differences
from ragtriage.analysis.lineup import Lineup
from ragtriage.analysis.measures import with_pass_rate
from ragtriage.analysis.naming import Names
from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.analysis.standings import Standings
from ragtriage.report import figures
from ragtriage.report.across_runs import settings_that_differ
from ragtriage.report.changed_cases import changed_cases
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
    titled,
)
from ragtriage.report.gate_report import LISTED, failures
from ragtriage.report.standings_report import cautions, latency_and_cost, verdict

_REASONS = 3  # the gate gives the weightiest first
_OPENINGS = {
    WORSE: "B is worse on",
    BETTER: "B is better on",
    BY_INVENTIONS: "Only invented answers make a difference on",
    NOISE: "The difference is within noise on",
    TOO_FEW: "There are too few questions to tell on",
}


def comparison_report(
    found: Differences, lineup: Lineup, names: Names, standings: Standings
) -> Document:
    a, b = names.full
    pass_rate = pl.DataFrame([{"metric": PASS_RATE, **found.pass_rate}])
    measures = pl.concat([pass_rate, found.metrics], how="vertical_relaxed")
    with_titles = titled(measures, with_pass_rate(found.titles))
    draw = partial(figures.differences, with_titles)
    figure = Figure("differences", "B less A, paired by item, with 95% intervals.", draw)
    headlines = [Headline(f"{side}: {one}") for side, one in zip("AB", found.outcomes, strict=True)]
    findings = [*verdict(lineup, names, standings), *_findings(found, measures)]
    return Document(
        "ragtriage comparison",
        [*headlines, f"A is {a}, and B is {b}.", *findings, *cautions(lineup, names)],
        [
            Section("Items whose outcome changed", _changed_outcomes(found.moves)),
            Section("Paired differences", [_differences(with_titles, measures), figure]),
            Section("How the causes shifted", _causes(found)),
            Section("Settings that differ", settings_that_differ(names)),
            latency_and_cost(lineup, names, standings),
            Section("Items that got worse", _items(found.items, WORSE)),
            Section("Items that got better", _items(found.items, BETTER)),
        ],
        partial(changed_cases, found, lineup),
    )


def _findings(found: Differences, measures: pl.DataFrame) -> list[Block]:
    blocks: list[Block] = []
    for kind, opening in _OPENINGS.items():
        if names := measures.filter(verdict=kind)["metric"].to_list():
            said = f"{opening} {', '.join(names)}."
            blocks.append(Notice(said) if kind == WORSE else said)
    blocks += _beside_the_gate(found, is_worse=WORSE in measures["verdict"])
    if lost := [f"{m} ({n})" for m, n in found.metrics.select("metric", "lost").iter_rows() if n]:
        blocks.append(
            f"Some items had a score in A and have none in B, so no mean shows them: {', '.join(lost)}."
        )
    grown = found.causes.filter(pl.col("change") > 0, pl.col("cause") != "ok").head(1)
    for cause, before, after, _ in grown.iter_rows():
        blocks.append(
            f"The cause that grew most is {cause}, from {before} to {counted(after, 'item')}. "
            f"{CAUSES[cause].advice}"
        )
        worse = found.moves.filter(change=WORSE, outcome_b="fail", cause_b=cause)
        for harm in worse.filter(pl.col("worst_b") != cause)["worst_b"].mode().sort().head(1):
            blocks.append(f"What does the harm there is {harm}. {CAUSES[harm].advice}")
    return blocks


def _beside_the_gate(found: Differences, is_worse: bool) -> list[Block]:
    """The gate's verdict, and why it is not that of the intervals, if it is not."""
    if isinstance(found.gate, str):
        return [Notice(f"A gate with A as its baseline would refuse B. {found.gate}")]
    if found.gate.passed:
        why = (
            " It overlooks a fall that is under its tolerance or in one question only, and the "
            "metrics that it does not gate."
        )
        return ["A gate with A as its baseline would pass B." + why * is_worse]
    said = (
        "A gate with A as its baseline would fail B, if the baseline's runs agreed with each other:"
    )
    why = (
        "The intervals here cannot say as much. They rest on one run of each side, so they must "
        "allow that any change is noise. That verdict instead assumes that A never varies."
    )
    is_clear = is_worse or found.gate.checks["passed"].all()
    return [Notice(said), Bullets(failures(found.gate)[:_REASONS]), *([] if is_clear else [why])]


def _changed_outcomes(moves: pl.DataFrame) -> list[Block]:
    """A failure that became more or less harmful counts too."""
    changed = moves.filter(
        pl.col("change").is_not_null() | (pl.col("outcome_a") != pl.col("outcome_b"))
    )
    if changed.is_empty():
        return ["None."]
    rows = [
        {
            "Id": row["id"],
            "Change": row["change"] or "not known",
            **{side: f"{row[f'outcome_{s}']}: {row[f'cause_{s}']}" for side, s in ("Aa", "Bb")},
            "Why, in B": clipped(row["evidence_b"]),
        }
        for row in changed.head(LISTED).to_dicts()
    ]
    caption = f"{len(rows)} of {counted(changed.height, 'item')}, the worst first."
    return [_listing(rows, caption, "outcomes", changed)]


def _differences(with_titles: pl.DataFrame, measures: pl.DataFrame) -> Table:
    shown = pl.DataFrame(
        {
            "Metric": row["metric"],
            "A": number(row["mean_a"]),
            "B": number(row["mean_b"]),
            "B - A": number(row["difference"], signed=True),
            "95% interval": interval(row["ci_low"], row["ci_high"], 3),
            "Verdict": row["verdict"],
            "Pairs": row["n"],
            "Better": row["better"],
            "Worse": row["worse"],
        }
        for row in with_titles.iter_rows(named=True)
    )
    caption = (
        "On the items that both runs scored. Each metric is tested alone, so up to one in twenty is "
        "flagged by chance."
    )
    return Table(shown, caption, "differences", measures)


def _causes(found: Differences) -> list[Block]:
    shown = found.causes.rename(
        {"cause": "Cause", "items_a": "A", "items_b": "B", "change": "Change"}
    )
    blocks: list[Block] = [Table(shown, "Items by primary cause.", "cause_shifts", found.causes)]
    shifted = found.moves.filter(pl.col("cause_a") != pl.col("cause_b"))
    moves = shifted.group_by("cause_a", "cause_b", maintain_order=True).agg(
        pl.len(), pl.first("id", "evidence_b")
    )
    rows = [
        {"From": before, "To": after, "Items": count, "Example": clipped(f"{id}: {evidence}")}
        for before, after, count, id, evidence in moves.sort(
            "len", descending=True, maintain_order=True
        ).iter_rows()
    ]
    return [*blocks, Table(pl.DataFrame(rows))] if rows else blocks


def _items(items: pl.DataFrame, change: str) -> list[Block]:
    """Each item shows the score that moved furthest in the direction of its change."""
    chosen = items.filter(change=change)
    if chosen.is_empty():
        return ["None."]
    chosen = chosen if change == WORSE else chosen.reverse()
    moved = pl.col("score_b").fill_null(1.0) - pl.col("score_a").fill_null(1.0)
    furthest = chosen.group_by("id", maintain_order=True).agg(
        pl.all().sort_by(moved, descending=change == BETTER, maintain_order=True).first()
    )
    rows = [
        {
            "Id": row["id"],
            "Outcome": " → ".join(dict.fromkeys((row["outcome_a"], row["outcome_b"]))),
            "Metric": row["metric"],
            "A": _score(row["score_a"], row["status_a"]),
            "B": _score(row["score_b"], row["status_b"]),
            "Why, in B": clipped(row["explanation_b"]),
        }
        for row in furthest.head(LISTED).to_dicts()
    ]
    caption = f"The largest change of {len(rows)} of {counted(furthest.height, 'item')}."
    return [_listing(rows, caption, change, chosen)]


def _listing(rows: list[dict[str, str]], caption: str, name: str, whole: pl.DataFrame) -> Table:
    ids = [row["Id"] for row in rows]
    return Table(pl.DataFrame(rows), caption, name, whole, ids, whole.height > len(rows))


def _score(score: float | None, status: str) -> str:
    return number(score) if status == "ok" else status
