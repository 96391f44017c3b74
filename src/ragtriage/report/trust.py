"""What a report says about its own judge."""

from __future__ import annotations

from collections import Counter
from typing import Any

import polars as pl
from babel import Locale

from ragtriage.analysis.statistics import Tables
from ragtriage.report.audit_sections import MEASURES
from ragtriage.report.document import Block, Notice, Section, Table, counted, interval, number
from ragtriage.runs.results import Results
from ragtriage.text.language import language_of

TITLE = "How far to trust this judge"
_ITEMS_READ = 200
_WEAK_UNDER = {"balanced_accuracy_all_rows": 0.75, "spearman": 0.5}


def trust(results: Results, tables: Tables) -> Section:
    blocks: list[Block] = [*_on_these_items(results, tables)]
    if measured := results.judge.measured(results.manifest["judge"]):
        languages = _languages(results.samples)
        if own := [row for row in measured if row["language"] in languages]:
            blocks += _on_public_data(results, own)
        if others := sorted(languages - {row["language"] for row in measured}):
            named = ", ".join(map(_name_of, others))
            blocks.append(Notice(f"No accuracy was measured for this judge in {named}."))
    elif not blocks:
        blocks.append(Notice("No agreement with people was measured for this judge."))
    blocks += results.judge.limits
    if results.settings.judge.profile:
        blocks.append(
            "Its profile says, under “measured”, how well it agreed with the labels that it was fitted on."
        )
    if "agreement" not in tables:
        blocks.append("The command “ragtriage audit” measures it on your own data.")
    return Section(TITLE, blocks)


def _languages(samples: pl.DataFrame) -> set[str]:
    """Those of at least a tenth of the items, judged by a sample of them."""
    some = samples.gather_every(samples.height // _ITEMS_READ + 1)["question", "answer", "contexts"]
    found = Counter(
        language_of([question, answer or "", *(contexts or ())[:1]])
        for question, answer, contexts in some.iter_rows()
    )
    return {code for code, count in found.items() if count >= some.height / 10}


def _name_of(language: str) -> str:
    return str(Locale("en").languages.get(language, language))


def _on_these_items(results: Results, tables: Tables) -> list[str]:
    if "agreement" not in tables:
        return []
    first = tables["agreement"].group_by("metric", maintain_order=True).first().drop_nulls("value")
    said = [
        f"{results.titles[row['metric']].lower()}, {MEASURES[row['measure']].lower()} "
        f"{number(row['value'])} on {counted(row['n'], 'label')}"
        for row in first.iter_rows(named=True)
    ]
    return [f"Against this run's own labels: {'; '.join(said)}."] if said else []


def _on_public_data(results: Results, measured: list[dict[str, Any]]) -> list[Block]:
    rows = [row for row in measured if row["metric"] in results.metrics]
    weak = [row for row in rows if row["value"] < _WEAK_UNDER[row["measure"]]]
    named = dict.fromkeys(results.titles[row["metric"]].lower() for row in weak)
    blocks: list[Block] = []
    if weak:
        blocks.append(Notice(f"On some public data this judge is weak at: {', '.join(named)}."))
    judged = [name for name in results.about("system") if results.records[name].scale.judge]
    if unmeasured := [name for name in judged if name not in {row["metric"] for row in rows}]:
        blocks.append(
            f"Not measured against people: {', '.join(results.titles[m].lower() for m in unmeasured)}."
        )
    shown = [
        {
            "Metric": results.titles[row["metric"]],
            "Data": f"{row['set']}, {_name_of(row['language'])}",
            "Measure": MEASURES[row["measure"].removesuffix("_all_rows")],
            "Value": row["value"],
            "95% interval": interval(row["ci_low"], row["ci_high"]),
        }
        for row in rows
    ]
    caption = (
        "Each set was left out of the judge's training for its figure. Chance is 0.5 for accuracy."
    )
    return [*blocks, Table(pl.DataFrame(shown), caption)] if shown else blocks
