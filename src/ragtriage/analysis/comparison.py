"""What changed between two runs, item by item."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import polars as pl

from ragtriage.analysis.baseline import baseline_of
from ragtriage.analysis.causes import MISLEADING
from ragtriage.analysis.gating import Demands, Gated, run_gate
from ragtriage.analysis.intervals import ROUNDING, difference_interval
from ragtriage.analysis.inventions import FAITHFULNESS, invented, loses_credit
from ragtriage.analysis.lineup import Lineup
from ragtriage.analysis.outcomes import Outcomes, counted
from ragtriage.base.errors import UserError
from ragtriage.runs.results import Results

BETTER, WORSE, NOISE, TOO_FEW = "better", "worse", "within noise", "too few questions to tell"
BY_INVENTIONS = "moved by inventions"


@dataclass(frozen=True)
class Differences:
    """B against A, on the items that they share. Items have their ids in B.

    `moves` has the items whose outcome or cause changed, and `items` the scores that did. `gate` is
    what a gate would say if A were its baseline and never varied, or else why it would refuse.
    """

    outcomes: tuple[Outcomes, Outcomes]
    pass_rate: dict[str, Any]
    metrics: pl.DataFrame
    items: pl.DataFrame
    causes: pl.DataFrame
    moves: pl.DataFrame
    titles: dict[str, str]
    gate: Gated | str


def differences(lineup: Lineup) -> Differences:
    (a, b), (in_a, in_b), shared = lineup.runs, lineup.diagnoses, lineup.metrics
    gate = _as_a_gate(a, b)
    a, b = a.only(shared), b.only(shared)
    ids = lineup.items.select("id", lineup.ids[0].alias("id_a"), "group")
    both = _side_by_side(ids, in_a, in_b, [], ["outcome", "cause", "worst", "rank", "evidence"])
    both = both.with_columns(change=_change_of_outcome())
    scores = _side_by_side(ids, a.scores, b.scores, ["metric"], ["score", "status", "explanation"])
    scores = scores.with_columns(difference=pl.col("score_b") - pl.col("score_a"))
    passing = {f"score_{s}": (pl.col(f"outcome_{s}") == "pass").cast(pl.Float64) for s in "ab"}
    moved = pl.col("change").is_not_null() | pl.any_horizontal(
        pl.col(f"{name}_a") != pl.col(f"{name}_b") for name in ("outcome", "cause")
    )
    return Differences(
        (_outcomes(both, "a"), _outcomes(both, "b")),
        paired_difference(both.with_columns(**passing)),
        pl.DataFrame([_of_metric(scores, name, b) for name in shared], infer_schema_length=None),
        _changed_scores(scores, both),
        _cause_counts(both),
        _worst_first(both.filter(moved)).drop("group", "rank_a", "rank_b"),
        b.titles,
        gate,
    )


def paired_difference(pairs: pl.DataFrame) -> dict[str, Any]:
    """B less A, on the items that both scored. The rest are counted as `lost` or `gained`."""
    both = pairs.drop_nulls(["score_a", "score_b"])
    difference = both["score_b"] - both["score_a"]
    low, high = difference_interval(difference, both["group"])
    if low is None or high is None:
        verdict = TOO_FEW
    else:
        verdict = BETTER if low > ROUNDING else WORSE if high < -ROUNDING else NOISE
    has_a, has_b = pairs["score_a"].is_not_null(), pairs["score_b"].is_not_null()
    return {
        "n": both.height,
        "mean_a": both["score_a"].mean(),
        "mean_b": both["score_b"].mean(),
        "difference": difference.mean(),
        "ci_low": low,
        "ci_high": high,
        "verdict": verdict,
        "better": (difference > ROUNDING).sum(),
        "worse": (difference < -ROUNDING).sum(),
        "lost": (has_a & ~has_b).sum(),
        "gained": (has_b & ~has_a).sum(),
    }


def _of_metric(scores: pl.DataFrame, name: str, run: Results) -> dict[str, Any]:
    """A mean that is only better or worse for crediting inventions is neither."""
    pairs = scores.filter(metric=name)
    found = {"metric": name, **paired_difference(pairs)}
    if FAITHFULNESS not in run.metrics or not loses_credit(name, run.records[name]):
        return found
    faithfulness = scores.filter(metric=FAITHFULNESS)
    credited = pairs.with_columns(
        pl.col(side) * ~pl.Series(invented(faithfulness[side].to_numpy()))
        for side in ("score_a", "score_b")
    )
    stands = paired_difference(credited)["verdict"] == found["verdict"]
    return found if stands or found["verdict"] == NOISE else found | {"verdict": BY_INVENTIONS}


def _change_of_outcome() -> pl.Expr:
    """Null where the outcomes do not say. A failure that became unsure is not known to be mended.

    Of two failures, one that misleads is worse than one that only does not help.
    """
    a, b = pl.col("outcome_a"), pl.col("outcome_b")
    both_fail = (a == "fail") & (b == "fail")
    misled, misleads = (pl.col(f"worst_{side}").is_in(MISLEADING) for side in "ab")
    return (
        pl.when((a != b) & ((a == "pass") | (b == "fail")))
        .then(pl.lit(WORSE))
        .when((a != b) & (b == "pass"))
        .then(pl.lit(BETTER))
        .when(both_fail & misleads & ~misled)
        .then(pl.lit(WORSE))
        .when(both_fail & misled & ~misleads)
        .then(pl.lit(BETTER))
    )


def _worst_first(items: pl.DataFrame, *then_by: str) -> pl.DataFrame:
    """From items that stopped passing, through those with the same outcome, to those that began to."""
    steps = {"fail": 0, "unsure": 1, "pass": 2}
    gained = pl.col("outcome_b").replace_strict(steps) - pl.col("outcome_a").replace_strict(steps)
    harm = pl.when(pl.col("change") == WORSE).then("rank_b")
    return items.sort(gained, harm, *then_by, nulls_last=True, maintain_order=True)


def _changed_scores(scores: pl.DataFrame, both: pl.DataFrame) -> pl.DataFrame:
    """A score's `change` is that of its item's outcome. Failing that it is its own, where a lost
    score is worse and a gained one better."""
    changed = (pl.col("difference").abs() > ROUNDING) | (pl.col("status_a") != pl.col("status_b"))
    of_items = both.select("id", "outcome_a", "outcome_b", "change", "rank_b")
    rows = scores.filter(changed).join(of_items, on="id", maintain_order="left")
    fell = (pl.col("difference") < 0).fill_null(pl.col("score_b").is_null())
    own = pl.when(fell).then(pl.lit(WORSE)).otherwise(pl.lit(BETTER))
    ordered = _worst_first(rows, "difference").with_columns(pl.col("change").fill_null(own))
    return ordered.drop("group", "id_a", "rank_b")


def _outcomes(both: pl.DataFrame, side: str) -> Outcomes:
    return counted(both.select("group", outcome=f"outcome_{side}"))


def _as_a_gate(a: Results, b: Results) -> Gated | str:
    try:
        return run_gate(b, baseline_of([("A", a), ("A", a)]), Demands())
    except UserError as refusal:
        return str(refusal)


def _side_by_side(
    ids: pl.DataFrame, a: pl.DataFrame, b: pl.DataFrame, keys: list[str], values: list[str]
) -> pl.DataFrame:
    left = a.select(pl.col("id").alias("id_a"), *keys, pl.col(values).name.suffix("_a"))
    right = b.select("id", *keys, pl.col(values).name.suffix("_b"))
    with_a = ids.join(left, on="id_a", maintain_order="left_right")
    return with_a.join(right, on=["id", *keys], maintain_order="left")


def _cause_counts(both: pl.DataFrame) -> pl.DataFrame:
    a, b = (
        both.group_by(cause=f"cause_{s}").agg(pl.len().cast(pl.Int64).alias(f"items_{s}"))
        for s in "ab"
    )
    counts = a.join(b, on="cause", how="full", coalesce=True).fill_null(0)
    return counts.with_columns(change=pl.col("items_b") - pl.col("items_a")).sort(
        -pl.col("change"), "cause"
    )
