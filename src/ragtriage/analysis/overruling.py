"""A run's scores as people's labels have them. The stored scores stay the judge's own."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from ragtriage.analysis.item import A_PASS_NEEDS_OVER, Item
from ragtriage.config.settings import Settings
from ragtriage.metrics.base import Score
from ragtriage.metrics.composites import COMPOSITES
from ragtriage.runs.results import Results
from ragtriage.runs.rulings import OF_CLAIMS, Judged, Ruling, claim_key, corrected, keys_of
from ragtriage.scoring.records import Records

Row = dict[str, Any]
_FAILING = ("partial", "unsupported")


def overruled(item: Item, ruling: Ruling) -> Item:
    """The item with each label in the place of the judge's verdict, evidence included."""
    parts = {name: row for name, row in item.rows.items() if name not in COMPOSITES}
    return replace(item, rows=parts | dict(_rows_by_people(item, ruling)))


def with_corrected_scores(results: Results) -> Results:
    """For the gate, whose figures must not fall for a verdict that a person has overruled."""
    rows = []
    for item, ruling in labelled_items(results):
        scores = {name: row["score"] for name, row in item.rows.items()}
        found = corrected_scores(scores, ruling, as_judged(item), results.records, results.settings)
        rows += [(item.sample.id, name, score) for name, score in found.items()]
    schema = {"id": pl.String, "metric": pl.String, "score": pl.Float64}
    changed = pl.DataFrame(rows, schema=schema, orient="row")
    return replace(results, scores=results.scores.update(changed, on=["id", "metric"]))


def corrected_scores(
    scores: Mapping[str, float | None],
    ruling: Ruling,
    judged: Judged,
    records: Records,
    settings: Settings,
) -> dict[str, float | None]:
    """Of one item. A label gives no score where there was none, and a composite follows its parts."""
    found = {
        name: corrected(
            score,
            ruling.label(name, records, judged),
            records[name].traits.pass_mark(settings.diagnosis),
        )
        for name, score in scores.items()
        if score is not None
    }
    parts = {name: Score(score) for name, score in found.items()}
    for name in found.keys() & COMPOSITES:
        found[name] = COMPOSITES[name].combine(parts, settings.scoring).value
    return found


def labelled_items(results: Results) -> Iterator[tuple[Item, Ruling]]:
    labelled = results.of_items(results.rulings)
    for sample, rows in labelled.items():
        yield Item(sample, rows, results, results.settings.diagnosis), results.rulings[sample.id]


def as_judged(item: Item) -> Judged:
    still_open = keys_of(
        claim
        for claim in item.details_of(OF_CLAIMS).get("claims", ())
        if claim["verdict"] != "supported" or claim.get("confidence", 1) <= A_PASS_NEEDS_OVER
    )
    return Judged(still_open, item.withholds)


def marked(results: Results) -> Results:
    """With `person` in `decided_by` wherever a label decides. `details` then keep `judged_by`."""
    rows = [
        (item.sample.id, metric, json.dumps(details, ensure_ascii=False))
        for item, ruling in labelled_items(results)
        for metric, _ in _rows_by_people(item, ruling)
        if (judged_by := item.rows[metric]["decided_by"]) != "person"
        for details in [item.details_of(metric) | {"judged_by": judged_by}]
    ]
    changed = pl.DataFrame(
        rows, dict.fromkeys(("id", "metric", "details"), pl.String), orient="row"
    )
    changed = changed.with_columns(decided_by=pl.lit("person"))
    return replace(results, scores=results.scores.update(changed, on=["id", "metric"]))


def judged_by() -> pl.Expr:
    """Which judge gave a row's score, whether or not a person has overruled it."""
    kept = pl.when(pl.col("decided_by") == "person").then("details")
    return kept.str.json_path_match("$.judged_by").fill_null(pl.col("decided_by"))


def _rows_by_people(item: Item, ruling: Ruling) -> Iterator[tuple[str, Row]]:
    records, judged = item.run.records, as_judged(item)
    for metric, row in item.rows.items():
        label, details = ruling.label(metric, records, judged), item.details_of(metric)
        if label is None:
            if metric == OF_CLAIMS and ruling.claims and row["status"] == "ok":
                yield metric, row | _with_right_claims(details, ruling)
        elif row["reason"] != "missing_field":
            mark = records[metric].traits.pass_mark(item.limits)
            score = corrected(row["score"], label, mark)
            why = f"A person labelled its {records[metric].in_prose(metric)} {label:g}."
            if metric == OF_CLAIMS and ruling.wrong_claims:
                why = f"A person marked a claim as wrong: “{ruling.wrong_claims[0]}”"
            verdict = {"score": score, "status": "ok", "reason": None, "confidence": None}
            is_denied = score != row["score"] or label == 1
            is_ours = not records[metric].source
            evidence = _agreeing(details, label) if is_denied and is_ours else details
            yield metric, row | verdict | {"explanation": why, "details": evidence}


def _agreeing(details: Row, label: float) -> Row:
    """The evidence that the rules of diagnosis read, without what the label denies."""
    found = {"aspects": [], **details}
    if label == 1:
        found["aspects"] = [one | {"span": one["span"] or {"text": ""}} for one in found["aspects"]]
        found["claims"] = list(map(_supported, details.get("claims", ())))
        found |= {
            way: _agreeing(details[way], 1) for way in ("recall", "precision") if way in found
        }
        if details.get("stance") in ("off_topic", "evasive"):
            found["stance"] = "answers"
    elif label == 0:
        found["aspects"] = [one | {"span": None} for one in found["aspects"]]
    return found


def _with_right_claims(details: Row, ruling: Ruling) -> Row:
    """The claims that nobody has labelled decide."""
    claims = [
        _supported(claim) if ruling.claims.get(claim_key(claim["claim"])) else claim
        for claim in details.get("claims", ())
    ]
    failing = [claim for claim in claims if claim["verdict"] in _FAILING]
    counted = sum(claim["verdict"] != "unverifiable" for claim in claims)
    sure = [c["confidence"] for c in failing or claims if c.get("confidence") is not None]
    why = f"{counted - len(failing)} of {counted} claims supported, with a person's labels."
    return {
        "score": 1 - len(failing) / max(counted, 1),
        "confidence": (max if failing else min)(sure, default=None),
        "explanation": why + "".join(f" Not supported: “{c['claim']}”" for c in failing[:1]),
        "details": details | {"claims": claims},
    }


def _supported(claim: Row) -> Row:
    return claim | {"verdict": "supported", "contradicted": False, "confidence": None}
