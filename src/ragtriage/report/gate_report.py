"""What the gate says."""

from __future__ import annotations

from typing import Any

import polars as pl

from ragtriage.analysis.causes import CAUSES, with_harm
from ragtriage.analysis.falls import CLEAN, FLOOR, MEAN, OUTCOMES, SCORED
from ragtriage.analysis.gating import Gated
from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.analysis.regressions import Regressions
from ragtriage.report.document import (
    Block,
    Bullets,
    Command,
    Document,
    Headline,
    Notice,
    Section,
    Table,
    clipped,
    counted,
    number,
)
from ragtriage.report.lead import unconfirmed_refusals

LISTED = 20
_SUFFIXES = {
    MEAN: "",
    OUTCOMES: "",
    SCORED: ", share scored",
    CLEAN: ", share with nothing unsupported",
    FLOOR: ", floor",
}


def gate_report(gated: Gated) -> Document:
    said = failures(gated)
    said = said[:LISTED] + [f"And {len(said) - LISTED} more."] * (len(said) > LISTED)
    lead: list[Block] = [Headline(str(gated.outcomes))]
    lead += [Bullets(said) if said else "Every check passed.", *_checks(gated.checks)]
    lead += map(Notice, unconfirmed_refusals(gated.diagnoses, gated.samples))
    if gated.labelled:
        lead.append(
            f"People's labels overrule the judge on {counted(gated.labelled, 'item')} of the run. "
            "Every figure here follows them, for the run and for any baseline alike."
        )
    if gated.failed_calls and not gated.too_many_errors:
        lead.append(f"{counted(gated.failed_calls, 'call')} failed, which --max-errors allows.")
    sections = []
    if found := gated.since_baseline:
        lead += [f"Outcomes were not gated: {found.no_outcomes}"] if found.no_outcomes else []
        if found.new_metrics:
            lead.append(f"Not in the baseline, so not held to it: {', '.join(found.new_metrics)}.")
        lead += left_out(found.left_out)
        sections += [*_stopped(found), *_fallen(found)]
    if not gated.checks.filter(metric=PASS_RATE, check=FLOOR)["passed"].all():
        sections.append(_under_the_floor(not_passing(gated.diagnoses)))
    return Document(f"ragtriage gate: {'passed' if gated.passed else 'failed'}", lead, sections)


def refusal_report(why: str) -> Document:
    lines = [Command(line.strip()) if line[:1] == " " else line for line in why.splitlines()]
    return Document("ragtriage gate: refused", list(lines), [])


def failures(gated: Gated) -> list[str]:
    """A sentence for each reason why the gate failed."""
    failed = gated.checks.filter(~pl.col("passed"))
    said = [described(row, gated) for row in failed.filter(~pl.col("by_inventions")).to_dicts()]
    if metrics := failed.filter("by_inventions")["metric"].unique(maintain_order=True).to_list():
        said.append(_without_credit(", ".join(metrics)))
    return [*said, *other_failures(gated).values()]


def other_failures(gated: Gated) -> dict[str, str]:
    """Those that have no row among the checks, each by a name of its own."""
    found = {}
    if gated.too_many_errors:
        crashes = gated.diagnoses.filter(cause="crashed").height
        found["errors"] = (
            f"{counted(gated.failed_calls, 'call')} failed, and --max-errors is {gated.demands.max_errors}."
            + f" The system crashed on {counted(crashes, 'question')}." * (crashes > 0)
        )
    for id, words in gated.lacking_keywords.items():
        found[f"keywords of {id}"] = f"Item {id} lacks: {', '.join(words)}."
    return found


def described(check: dict[str, Any], gated: Gated) -> str:
    """Why a check failed."""
    metric, kind = check["metric"], check["check"]
    if kind == FLOOR:
        found = "without a score" if check["now"] is None else f"{check['now']:.3f}"
        return f"{metric} is {found}, and must be at least {check['baseline']}."
    if check["by_inventions"]:
        return _without_credit(metric)
    if kind == CLEAN and gated.since_baseline:
        return _new_inventions(gated.since_baseline.fallen.filter(metric=metric))
    if kind == OUTCOMES and gated.since_baseline:
        stopped = gated.since_baseline.stopped
        return (
            f"{counted(stopped.height, 'item')} passed in the baseline and not now, which is more "
            f"than noise explains. {_what_they_do(stopped)}"
        )
    what = f"The share of items with a {metric} score" if kind == SCORED else metric
    return (
        f"{what} fell from {check['baseline']:.3f} to {check['now']:.3f}, by more than its "
        f"tolerance of {check['tolerance']:.3f}."
    )


def verdict_of(item: dict[str, Any]) -> str:
    """Its outcome and primary cause, and the cause that did the harm if that is another."""
    causes = [item["cause"], *([item["worst"]] if item["outcome"] == "fail" else [])]
    return f"{item['outcome']}: {', '.join(dict.fromkeys(causes))}"


def name_of(check: dict[str, Any]) -> str:
    return str(check["metric"] + _SUFFIXES[check["check"]])


def left_out(ids_by_why: dict[str, list[str]]) -> list[Block]:
    return [
        f"Left out, as {why}: {', '.join(ids[:LISTED])}"
        + (f" and {len(ids) - LISTED} more." if len(ids) > LISTED else ".")
        for why, ids in ids_by_why.items()
    ]


def _without_credit(metrics: str) -> str:
    return f"Once invented answers count as 0, the fall is too large in: {metrics}."


def _new_inventions(fallen: pl.DataFrame) -> str:
    new = fallen.filter(pl.col("now").is_not_null())
    declined = new["before"].null_count()
    return (
        f"{counted(new.height, 'answer')} gained unsupported claims, which is more "
        "than noise explains."
        + f" {declined} of them used to decline, or to claim nothing."
        * (declined > 0)
    )


def _what_they_do(stopped: pl.DataFrame) -> str:
    declined = (pl.col("cause_before") == "justified_refusal").sum()
    groups = stopped.group_by("worst", maintain_order=True).agg(pl.len(), declined)
    return " ".join(
        f"In {items} of them, the answer {CAUSES[cause].what} ({cause})"
        + (f"; {used_to} of them used to decline." if used_to else ".")
        for cause, items, used_to in groups.iter_rows()
    )


def _checks(checks: pl.DataFrame) -> list[Block]:
    """A share that has not fallen is not worth a row."""
    minor = pl.col("check").is_in([SCORED, CLEAN]) & (pl.col("fall") <= 0)
    rows = [
        {
            "Metric": name_of(row),
            "Baseline or floor": number(row["baseline"], 3),
            **{name.title(): number(row[name], 3) for name in ("now", "fall", "tolerance")},
            "Items": row["n"],
            "Result": _result(row),
        }
        for row in checks.filter(~(minor & pl.col("passed"))).iter_rows(named=True)
    ]
    captions = {
        OUTCOMES: "The fall of the pass rate counts the items that stopped passing, and no others.",
        CLEAN: "Answers that gained an unsupported claim are counted in the same way.",
    }
    caption = " ".join(text for kind, text in captions.items() if kind in checks["check"])
    return [Table(pl.DataFrame(rows), caption)] if rows else []


def _result(check: dict[str, Any]) -> str:
    if check["by_inventions"]:
        return f"{'pass' if check['passed'] else 'FAIL'}, with invented answers as 0"
    if not check["passed"]:
        return "FAIL"
    return "pass: one question only" if round(check["fall"] - check["tolerance"], 6) > 0 else "pass"


def _stopped(found: Regressions) -> list[Section]:
    if found.stopped.is_empty():
        return []
    rows = [
        {
            "Id": row["id"],
            "Before": row["cause_before"],
            "Now": verdict_of(row),
            "Evidence": clipped(row["evidence"]),
        }
        for row in found.stopped.head(LISTED).iter_rows(named=True)
    ]
    blocks: list[Block] = [Table(pl.DataFrame(rows), _of(len(rows), found.stopped.height))]
    if found.checks.filter(check=OUTCOMES)["passed"].all():
        blocks.insert(0, "So few could be chance, and they do not fail the gate.")
    return [Section("Items that no longer pass", blocks)]


def _fallen(found: Regressions) -> list[Section]:
    """Those that the outcomes have not already named."""
    others = found.fallen.join(found.stopped, on="id", how="anti", maintain_order="left")
    others = others.unique("id", keep="first", maintain_order=True)
    rows = [
        {
            "Id": row["id"],
            "Metric": row["metric"],
            "Before": number(row["before"]),
            "Now": number(row["now"]),
            "Evidence": clipped(row["explanation"]),
        }
        for row in others.head(LISTED).iter_rows(named=True)
    ]
    table = Table(pl.DataFrame(rows), _of(len(rows), others.height))
    return [Section("Items whose scores fell", [table])] if rows else []


def not_passing(diagnoses: pl.DataFrame) -> pl.DataFrame:
    return (
        with_harm(diagnoses).filter(pl.col("outcome") != "pass").sort("rank", maintain_order=True)
    )


def _under_the_floor(items: pl.DataFrame) -> Section:
    rows = [
        {
            "Id": row["id"],
            "Outcome": verdict_of(row),
            "Evidence": clipped(row["evidence"]),
        }
        for row in items.head(LISTED).iter_rows(named=True)
    ]
    return Section(
        "Items that do not pass", [Table(pl.DataFrame(rows), _of(len(rows), items.height))]
    )


def _of(shown: int, items: int) -> str:
    return f"The worst {shown} of {items:,}." if shown < items else ""
