"""Who decided in a cascade, and what its LLM would have said of all the items."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

import polars as pl

from ragtriage.analysis.agreement import corrected_mean
from ragtriage.analysis.diagnosis import diagnose
from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.analysis.overruling import judged_by
from ragtriage.runs.results import Results
from ragtriage.samples.conversations import groups
from ragtriage.scoring.cascade import CANNOT, DOUBT, SAMPLE
from ragtriage.scoring.tables import SCORES

_ESTIMATES: dict[str, Any] = {
    "metric": pl.String,
    "sampled": pl.Int64,
    **dict.fromkeys(("estimate", "ci_low", "ci_high"), pl.Float64),
}


def cascade_tables(results: Results) -> dict[str, pl.DataFrame]:
    """Empty for any other judge."""
    if "cascade" not in results.manifest:
        return {}
    results = results.only(results.about("system"))
    why = pl.col("details").str.json_path_match("$.cascade.why")
    judged = results.scores.filter(judged_by() != "code")
    deciders = judged.group_by("metric", maintain_order=True).agg(
        local=why.is_null().sum(),
        **{one: (why == one).sum() for one in (DOUBT, CANNOT, SAMPLE)},
        unjudged=(pl.col("reason") == "judge_cannot").sum(),
    )
    deciders = deciders.with_columns(local=pl.col("local") - pl.col("unjudged"))
    return {"cascade": deciders, "cascade_estimates": _estimates(results, deciders["metric"])}


def estimate(rows: pl.DataFrame) -> dict[str, Any]:
    """Each row has a `group`, whether it was `drawn`, what the cascade would have said `unsampled`,
    and what was `said`, which for a drawn row is the LLM's word."""
    rows = rows.filter(pl.any_horizontal(pl.col("said", "unsampled").is_not_null()))
    rows = rows.select("group", score="unsampled", label=pl.when("drawn").then("said"))
    if not (sampled := rows["label"].count()):
        return {"sampled": 0}
    mean, (low, high) = corrected_mean(rows)
    return {"sampled": sampled, "estimate": mean, "ci_low": low, "ci_high": high}


def _estimates(results: Results, metrics: pl.Series) -> pl.DataFrame:
    """An item on which the LLM failed says nothing of it."""
    scores = results.scores
    is_drawn = pl.col("details").str.json_path_match("$.cascade.drawn") == "true"
    asks_nothing = (
        scores.group_by("id").agg(none=(judged_by() == "code").all()).filter("none")["id"]
    )
    failed = scores.filter(pl.col("status") == "error")["id"]
    drawn = set(scores.filter(is_drawn)["id"]) - set(failed)
    items = groups(results.samples).with_columns(drawn=pl.col("id").is_in(list(drawn)))
    unsampled = replace(results, scores=_without_the_sample(scores))

    def estimated(said: pl.DataFrame, otherwise: pl.DataFrame) -> dict[str, Any]:
        both = said.join(otherwise.rename({"said": "unsampled"}), on="id")
        return estimate(items.join(both, on="id", maintain_order="left"))

    def passes(run: Results) -> pl.DataFrame:
        found = diagnose(run, run.settings.diagnosis, by_the_judge_alone=True)
        found = found.filter(~pl.col("id").is_in(asks_nothing.implode()))
        return found.select("id", said=(pl.col("outcome") == "pass").cast(pl.Float64))

    # An item that no judge is asked about, such as a crash, is never drawn and never passes.
    rate, judged = (
        estimated(passes(results), passes(unsampled)),
        1 - len(asks_nothing) / items.height,
    )
    rate |= {key: rate[key] * judged for key in ("estimate", "ci_low", "ci_high") if rate.get(key)}
    rows = [{"metric": PASS_RATE, **rate}]
    for metric in metrics:
        sides = (
            run.scores.filter(metric=metric).select("id", said="score")
            for run in (results, unsampled)
        )
        rows.append({"metric": metric, **estimated(*sides)})
    return pl.DataFrame(rows, schema=_ESTIMATES)


def _without_the_sample(scores: pl.DataFrame) -> pl.DataFrame:
    """With the local judge's verdict again, in the rows that were sent only because they were drawn."""
    sampled = scores.filter(pl.col("details").str.json_path_match("$.cascade.why") == SAMPLE)
    rows = [row | json.loads(row["details"])["cascade"]["local"] for row in sampled.to_dicts()]
    return scores.update(pl.DataFrame(rows, schema=SCORES), on=["id", "metric"], include_nulls=True)
