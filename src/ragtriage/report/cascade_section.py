"""What a report says of a cascade: who decided, what it saved, and what the LLM alone would say."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import polars as pl

from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.analysis.statistics import Tables
from ragtriage.report.document import Block, Notice, Section, Table, counted, interval, titled
from ragtriage.runs.results import Results

_DECIDERS = {
    "metric": "Metric",
    "local": "The local judge",
    "doubt": "The LLM, for a doubt",
    "cannot": "The LLM, as only it could",
    "sample": "The LLM, for the sample",
    "unjudged": "Neither",
}


def cascade_in_brief(results: Results, tables: Tables) -> Iterator[Block]:
    if "cascade" not in tables:
        return
    rate = tables["cascade_estimates"].row(by_predicate=pl.col("metric") == PASS_RATE, named=True)
    guess = "Its sample is too small to estimate what the LLM alone would say."
    if rate["ci_low"] is not None:
        guess = (
            f"By a random sample of {rate['sampled']}, the LLM alone would pass about "
            f"{rate['estimate']:.0%} [{rate['ci_low']:.0%}, {rate['ci_high']:.0%}]."
        )
    yield f"{savings(results.manifest['cascade'], 'saved')} {guess}"
    if unjudged := int(tables["cascade"]["unjudged"].sum()):
        yield Notice(
            f"The local judge could not make {counted(unjudged, 'check')} that the LLM did not take "
            "either. Raise judge.share to send more."
        )


def savings(cascade: dict[str, Any], verb: str) -> str:
    alone, saved = cascade["alone"], cascade["saved"]
    cost = (
        ""
        if saved["cost"] is None
        else f", or about {saved['cost']:.4f} of a cost of {alone['cost']:.4f}"
    )
    return (
        f"The cascade {verb} {saved['requests']:,} of the {counted(alone['requests'], 'request')} "
        f"that its LLM alone would take{cost}."
    )


def cascade(results: Results, tables: Tables) -> list[Section]:
    if "cascade" not in tables:
        return []
    deciders, estimates = tables["cascade"], tables["cascade_estimates"]
    titles = results.titles | {PASS_RATE: "Pass rate"}
    shown = pl.DataFrame(
        {
            "Figure": titles[row["metric"]],
            "Items sampled": row["sampled"],
            "Estimate": None if row["ci_low"] is None else row["estimate"],
            "95% interval": interval(row["ci_low"], row["ci_high"]),
        }
        for row in estimates.iter_rows(named=True)
    )
    who = "Which judge gave each metric's scores, and why. In the scores, decided_by says it for each check."
    what = (
        "What the LLM would have said of all the items, by prediction-powered inference from the "
        "random sample. It needs ten questions: raise judge.sample or judge.share for more."
    )
    blocks: list[Block] = [
        Table(titled(deciders, titles).rename(_DECIDERS), who, "cascade", deciders),
        Table(shown, what, "cascade_estimates", estimates),
        f"{savings(results.manifest['cascade'], 'saved')} Both are estimated, as in --dry-run.",
    ]
    return [Section("The cascade", blocks)]
