"""How many items pass, fail or are unsure: a run's headline."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl

from ragtriage.analysis.causes import OUTCOMES, with_harm
from ragtriage.analysis.intervals import share_interval
from ragtriage.samples.conversations import all_asked, groups

PASS_RATE = "pass_rate"
_LAST_TURN_APART = 10


@dataclass(frozen=True)
class Outcomes:
    """The counts, and the 95% interval of `pass_rate`. As text, it is the headline."""

    passed: int
    failed: int
    unsure: int
    ci_low: float
    ci_high: float

    @property
    def items(self) -> int:
        return self.passed + self.failed + self.unsure

    @property
    def pass_rate(self) -> float:
        """The share of all the items, so an unsure one counts against it."""
        return self.passed / self.items

    def as_numbers(self) -> dict[str, float]:
        return {
            PASS_RATE: round(self.pass_rate, 4),
            f"{PASS_RATE}_low": round(self.ci_low, 4),
            f"{PASS_RATE}_high": round(self.ci_high, 4),
            "pass": self.passed,
            "fail": self.failed,
            "unsure": self.unsure,
        }

    def __str__(self) -> str:
        low = min(self.ci_low, 0.99)  # no number of items makes a pass certain
        return (
            f"{self.passed:,} of {self.items:,} answers pass [{low:.0%}, {self.ci_high:.0%}], "
            f"{self.failed:,} fail, {self.unsure:,} unsure"
        )


def outcomes_of(diagnoses: pl.DataFrame, samples: pl.DataFrame) -> Outcomes:
    return counted(diagnoses.join(groups(samples), on="id", maintain_order="left"))


def counted(rows: pl.DataFrame) -> Outcomes:
    """Each row has an `outcome` and a `group`."""
    failed, unsure, passed = (int((rows["outcome"] == outcome).sum()) for outcome in OUTCOMES)
    low, high = share_interval(rows["outcome"] == "pass", rows["group"])
    return Outcomes(passed, failed, unsure, low, high)


def by_turn(diagnoses: pl.DataFrame, samples: pl.DataFrame) -> pl.DataFrame | None:
    """The outcomes of each turn, with the late turns together. None if nothing is a follow-up."""
    turns = pl.Series([min(asked.turn, _LAST_TURN_APART) for asked in all_asked(samples)])
    if turns.max() == 1:
        return None
    rows = []
    for turn in turns.unique().sort():
        outcomes = outcomes_of(diagnoses, samples.filter(turns == turn))
        name = f"{turn}+" if turn == _LAST_TURN_APART else str(turn)
        rows.append({"turn": name, "items": outcomes.items, **outcomes.as_numbers()})
    return pl.DataFrame(rows)


def ranked_causes(diagnoses: pl.DataFrame) -> pl.DataFrame:
    """The primary causes, with the most harmful first, each with the advice that most items got."""
    counts = (
        with_harm(diagnoses)
        .group_by("cause")
        .agg(
            *((pl.col("outcome") == one).sum().cast(pl.Int64).alias(one) for one in OUTCOMES),
            items=pl.len().cast(pl.Int64),
            advice=pl.col("advice").mode().sort().first(),
            rank=pl.min("rank"),
        )
    )
    ranked = counts.sort("rank", -pl.col("items"), "cause")
    return ranked.select(
        "cause", "items", (pl.col("items") / diagnoses.height).alias("share"), *OUTCOMES, "advice"
    )
