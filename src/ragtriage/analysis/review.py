"""The two queues of a review, and what their labels say of the judge.

The doubtful items are the judge's hardest, so no estimate rests on them.
"""

from __future__ import annotations

from itertools import takewhile

import polars as pl

from ragtriage.analysis.agreement import corrected_mean
from ragtriage.analysis.diagnosis import diagnose
from ragtriage.analysis.labels import sampling_order
from ragtriage.runs import labels as stored
from ragtriage.runs.results import Results
from ragtriage.samples.conversations import groups

_SURE_FROM = 0.9
_LONGEST_QUEUE = 500


def queues(results: Results, diagnoses: pl.DataFrame) -> dict[str, list[str]]:
    """Ids, in the order in which to label them. The doubtful ones open with the unsure."""
    doubts = diagnoses.join(least_sure(results), on="id", how="left", maintain_order="left")
    doubtful = doubts.filter(
        (pl.col("outcome") == "unsure") | (pl.col("confidence") < _SURE_FROM),
        ~pl.col("id").is_in(list(results.rulings)),
        pl.col("id").is_in(results.samples.drop_nulls("answer")["id"].implode()),
    ).sort(pl.col("outcome") != "unsure", "confidence", nulls_last=True, maintain_order=True)
    return {
        "doubtful": doubtful["id"].head(_LONGEST_QUEUE).to_list(),
        "random": sampling_order(results)[:_LONGEST_QUEUE],
    }


def least_sure(results: Results) -> pl.DataFrame:
    """Each item's lowest confidence, among the metrics that can fail it."""
    deciding = [name for name, record in results.records.items() if record.traits.cause]
    rows = results.scores.filter(pl.col("metric").is_in(deciding))
    return rows.group_by("id").agg(pl.min("confidence"))


def drawn_at_random(results: Results) -> list[str]:
    """The random queue, as far as it was labelled without a gap. People skip the hard items."""
    if not (read := set(_whole_answers(results).filter("random")["content"])):
        return []
    labelled = {
        id for id, content in stored.contents(results.samples).iter_rows() if content in read
    }
    return list(takewhile(labelled.__contains__, sampling_order(results)))


def review_tables(results: Results) -> dict[str, pl.DataFrame]:
    """Empty unless people said of some answers whether they are right."""
    if (labels := _whole_answers(results)).is_empty():
        return {}
    drawn = drawn_at_random(results)
    judged = diagnose(results, results.settings.diagnosis, by_the_judge_alone=True)
    rows = groups(results.samples).join(judged, on="id", maintain_order="left")
    is_right = (pl.col("label") >= 0.5).cast(pl.Float64)
    rows = rows.join(labels.select("id", is_right), on="id", how="left", maintain_order="left")
    rows = rows.with_columns(random=pl.col("id").is_in(drawn))
    outcome, label = pl.col("outcome"), pl.col("label")
    counts = rows.drop_nulls("label").group_by("random")
    tables = {
        "review": counts.agg(
            labelled=pl.len(),
            agreed=(outcome == label.replace_strict({1: "pass", 0: "fail"})).sum(),
            wrongly_passed=((outcome == "pass") & (label == 0)).sum(),
            wrongly_failed=((outcome == "fail") & (label == 1)).sum(),
            unsure=(outcome == "unsure").sum(),
        ).sort("random", descending=True)
    }
    if drawn:
        guess = outcome.replace_strict({"pass": 1.0, "unsure": 0.5, "fail": 0.0})
        estimate, (low, high) = corrected_mean(
            rows.select("group", score=guess, label=pl.when("random").then(label))
        )
        found = {"labelled": len(drawn), "pass_rate": estimate, "ci_low": low, "ci_high": high}
        tables["review_estimate"] = pl.DataFrame([found])
    return tables


def _whole_answers(results: Results) -> pl.DataFrame:
    labels = stored.overruling(stored.combined([results.extras.get("labels")]))
    return stored.applying(labels.reverse(), results.samples, [stored.OUTCOME])
