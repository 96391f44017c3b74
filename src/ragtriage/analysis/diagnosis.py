"""Each item's outcome, which says whether it served the person who asked, and its cause."""

from __future__ import annotations

from typing import Any

import polars as pl

from ragtriage.analysis.causes import CAUSES
from ragtriage.analysis.gaps import gap_in, in_doubt
from ragtriage.analysis.item import Item
from ragtriage.analysis.rules import findings
from ragtriage.config.settings import Diagnosis
from ragtriage.runs.results import Results
from ragtriage.scoring.records import STANDARDS

_SCHEMA: dict[str, Any] = {
    "id": pl.String,
    "cause": pl.String,
    "other_causes": pl.List(pl.String),
    "evidence": pl.String,
    "advice": pl.String,
    "outcome": pl.String,
}


def diagnose(results: Results, limits: Diagnosis) -> pl.DataFrame:
    ours = results.only(results.about("system"))
    rows = [_diagnosed(Item(sample, scores, ours, limits)) for sample, scores in ours.items()]
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def diagnoses_of(results: Results) -> pl.DataFrame:
    """A stored run keeps the causes that it was saved with. One of format 1 gains its outcomes."""
    stored = results.extras.get("diagnoses")
    if stored is not None and "outcome" in stored:
        return stored
    found = diagnose(results, results.settings.diagnosis)
    if stored is None:
        return found
    return stored.join(found.select("id", "outcome"), on="id", maintain_order="left")


def _diagnosed(item: Item) -> tuple[Any, ...]:
    """The primary cause is the first that fails the item, or else the first that holds."""
    found = findings(item)
    doubted = {
        c: one.rests_on
        for c, one in found.items()
        if one.rests_on and item.in_doubt(one.rests_on, one.fails)
    }
    sure = [cause for cause in found if cause not in doubted]
    if failing := [cause for cause in sure if found[cause].fails]:
        cause, others = failing[0], [other for other in found if other != failing[0]]
        return item.sample.id, cause, others, found[cause].evidence, CAUSES[cause].advice, "fail"
    if gap := in_doubt(item, next(iter(doubted.values()))) if doubted else gap_in(item):
        causes = [*sure, "undetermined", *doubted]
        evidence = " ".join([*(found[one].evidence for one in sure[:1]), gap.evidence])
        advice = " ".join([*(CAUSES[one].advice for one in sure[:1]), gap.advice])
        return item.sample.id, causes[0], causes[1:], evidence, advice, "unsure"
    cause, *others = sure or ["ok"]
    evidence = found[cause].evidence if sure else _all_clear(item)
    return item.sample.id, cause, others, evidence, CAUSES[cause].advice, "pass"


def _all_clear(item: Item) -> str:
    records = (item.run.records[name] for name in item.rows)
    used = {field for record in records if record.checks_the_answer for field in record.needs}
    unused = [name for name in STANDARDS if getattr(item.sample, name) and name not in used]
    if unused:
        return f"It passed the checks that ran, and none held it against its {' or '.join(unused)}."
    return "Every check passed."
