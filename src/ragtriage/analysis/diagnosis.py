"""Each item's outcome, which says whether it served the person who asked, and its cause."""

from __future__ import annotations

from typing import Any, NamedTuple

import polars as pl

from ragtriage.analysis.causes import CAUSES
from ragtriage.analysis.gaps import gap_in, in_doubt
from ragtriage.analysis.item import Item
from ragtriage.analysis.overruling import overruled
from ragtriage.analysis.rules import findings
from ragtriage.config.settings import Diagnosis
from ragtriage.runs.results import Results
from ragtriage.runs.rulings import Ruling
from ragtriage.scoring.records import STANDARDS

_SCHEMA: dict[str, Any] = {
    "id": pl.String,
    "cause": pl.String,
    "other_causes": pl.List(pl.String),
    "evidence": pl.String,
    "advice": pl.String,
    "outcome": pl.String,
}


class _Diagnosis(NamedTuple):
    id: str
    cause: str
    other_causes: list[str]
    evidence: str
    advice: str
    outcome: str


def diagnose(results: Results, limits: Diagnosis, by_the_judge_alone: bool = False) -> pl.DataFrame:
    ours = results.only(results.about("system"))
    rulings = {} if by_the_judge_alone else results.rulings
    items = (Item(sample, scores, ours, limits) for sample, scores in ours.items())
    rows = [_as_ruled(item, rulings.get(item.sample.id)) for item in items]
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def diagnoses_of(results: Results) -> pl.DataFrame:
    """A stored run keeps the causes that it was saved with, except where people have labelled it.
    One of format 1 gains its outcomes."""
    stored, limits = results.extras.get("diagnoses"), results.settings.diagnosis
    if stored is None:
        return diagnose(results, limits)
    if "outcome" not in stored:
        outcomes = diagnose(results, limits).select("id", "outcome")
        stored = stored.join(outcomes, on="id", maintain_order="left")
    if not results.rulings:
        return stored
    return stored.update(diagnose(results.of_items(results.rulings), limits), on="id")


def obstacles(item: Item, ruling: Ruling | None) -> list[str] | None:
    """The metrics that people would have to call good for it to pass. None if that would not do."""
    item = overruled(item, ruling) if ruling else item
    found = [
        name
        for name, row in item.rows.items()
        if item.run.records[name].traits.cause
        if row["score"] != 1
        or item.in_doubt(name, False)
        or item.details_of(name).get("unverifiable")
    ]

    def passes_with(good: list[str]) -> bool:
        return (
            _diagnosed(overruled(item, Ruling(metrics=dict.fromkeys(good, 1.0)))).outcome == "pass"
        )

    if not passes_with(found):
        return None
    for name in list(found):
        if passes_with(rest := [other for other in found if other != name]):
            found = rest
    return found


def _as_ruled(item: Item, ruling: Ruling | None) -> _Diagnosis:
    if ruling is None or item.sample.generation_error is not None:
        return _diagnosed(item)
    judged, item = item, overruled(item, ruling)
    found, note = _diagnosed(item), f" Their note: “{ruling.note}”" if ruling.note else ""
    if ruling.is_right:
        # What only points at retrieval still holds.
        cause, *others = [c for c, finding in findings(item).items() if not finding.fails] or ["ok"]
        evidence = f"A person marked it right.{note}"
        return _Diagnosis(found.id, cause, others, evidence, CAUSES[cause].advice, "pass")
    if ruling.is_right is False and found.outcome != "fail":
        evidence, advice = f"A person marked it wrong.{note}", CAUSES["marked_wrong"].advice
        return _Diagnosis(found.id, "marked_wrong", [], evidence, advice, "fail")
    theirs = (row["explanation"] for name, row in item.rows.items() if row is not judged.rows[name])
    said = "" if any(why in found.evidence for why in theirs) else " A person has labelled it."
    return found._replace(evidence=f"{found.evidence}{said}{note}")


def _diagnosed(item: Item) -> _Diagnosis:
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
        evidence, advice = found[cause].evidence, CAUSES[cause].advice
        return _Diagnosis(item.sample.id, cause, others, evidence, advice, "fail")
    if gap := in_doubt(item, next(iter(doubted.values()))) if doubted else gap_in(item):
        causes = [*sure, "undetermined", *doubted]
        evidence = " ".join([*(found[one].evidence for one in sure[:1]), gap.evidence])
        advice = " ".join([*(CAUSES[one].advice for one in sure[:1]), gap.advice])
        return _Diagnosis(item.sample.id, causes[0], causes[1:], evidence, advice, "unsure")
    cause, *others = sure or ["ok"]
    evidence = found[cause].evidence if sure else _all_clear(item)
    return _Diagnosis(item.sample.id, cause, others, evidence, CAUSES[cause].advice, "pass")


def _all_clear(item: Item) -> str:
    records = (item.run.records[name] for name in item.rows)
    used = {field for record in records if record.checks_the_answer for field in record.needs}
    unused = [name for name in STANDARDS if getattr(item.sample, name) and name not in used]
    if unused:
        return f"It passed the checks that ran, and none held it against its {' or '.join(unused)}."
    return "Every check passed."
