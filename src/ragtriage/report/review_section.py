"""What a report says of the labels that overrule its judge."""

from __future__ import annotations

import polars as pl

from ragtriage.analysis.statistics import Tables
from ragtriage.report.document import Block, Section, Table, counted

_COLUMNS = {
    "labelled": "Answers",
    "agreed": "The judge agreed",
    "wrongly_passed": "It passed a wrong one",
    "wrongly_failed": "It failed a right one",
    "unsure": "It was unsure",
}


def review(tables: Tables) -> list[Section]:
    if "review" not in tables:
        return []
    counts = tables["review"]
    chosen = pl.when("random").then(pl.lit("At random")).otherwise(pl.lit("In another way"))
    shown = counts.select(chosen.alias("Chosen"), *_COLUMNS).rename(_COLUMNS)
    caption = (
        "The judge's own outcomes, on the answers that people called right or wrong. Only those that "
        "were chosen at random show how good it is."
    )
    blocks: list[Block] = [Table(shown, caption, "review", counts), _estimate(tables)]
    return [Section("Review", blocks)]


def _estimate(tables: Tables) -> str:
    if "review_estimate" not in tables:
        return "To estimate how many of all the answers people would pass, label the random queue."
    labelled, rate, low, high = tables["review_estimate"].row(0)
    if low is None:
        return (
            f"The random queue has {counted(labelled, 'label')} without a gap. An estimate needs "
            "them on at least ten questions."
        )
    return (
        f"From {counted(labelled, 'label')} in the random queue, people would pass about {rate:.0%} "
        f"of all the answers, with a 95% interval of [{low:.0%}, {high:.0%}]."
    )
