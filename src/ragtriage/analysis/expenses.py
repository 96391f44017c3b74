"""What a system's answers took, and what judging them took."""

from __future__ import annotations

from typing import Any

import polars as pl

from ragtriage.runs.results import Results
from ragtriage.samples.table import column_of

# What stands for a system's cost, the most direct first. Text that is retrieved is paid for as prompt.
COSTS = ("cost", "tokens", "characters_retrieved")
SCHEMA = dict.fromkeys(("median_seconds", "slow_seconds", *COSTS, "judging_cost"), pl.Float64)
_SLOW = 0.95


def expenses(run: Results, ids: pl.Series) -> dict[str, Any]:
    """For one answer. A figure is given only if every answer reports it, or it would flatter the
    system that reports least. A crash is no answer."""
    answered = run.samples.filter(
        pl.col("id").is_in(ids.implode()), pl.col("generation_error").is_null()
    )

    def field(name: str) -> pl.Expr:
        return pl.col(column_of(name, answered))

    def has(*names: str) -> bool:
        return all(column_of(name, answered) in answered for name in names)

    counts = ("generation_prompt_tokens", "generation_completion_tokens")
    each = answered.select(
        "generation_seconds",
        cost=field("generation_cost") if has("generation_cost") else None,
        tokens=field(counts[0]) + field(counts[1]) if has(*counts) else None,
        characters_retrieved=pl.col("contexts").list.eval(pl.element().str.len_chars()).list.sum(),
    )
    return {
        **times(each["generation_seconds"]),
        **{name: None if each[name].has_nulls() else each[name].mean() for name in COSTS},
        "judging_cost": run.manifest["totals"]["cold"]["cost"],
    }


def times(seconds: pl.Series) -> dict[str, Any]:
    """The median, and the time that one item in twenty exceeds."""
    if seconds.has_nulls():
        return {"median_seconds": None, "slow_seconds": None}
    return {"median_seconds": seconds.median(), "slow_seconds": seconds.quantile(_SLOW, "linear")}


def common_cost(runs: pl.DataFrame) -> str | None:
    """The most direct measure of cost that every run has."""
    return next((name for name in COSTS if not runs[name].has_nulls()), None)
