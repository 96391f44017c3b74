"""The sections of a run's report that check its judge: against people, planted errors and other judges."""

from __future__ import annotations

import json
from functools import partial

import polars as pl

from ragtriage.analysis.calibration import panel_means
from ragtriage.analysis.statistics import Tables
from ragtriage.report import figures
from ragtriage.report.document import (
    Block,
    Figure,
    Section,
    Subheading,
    Table,
    clipped,
    interval,
    label,
    number,
    titled,
)
from ragtriage.runs.results import Results

MEASURES = {
    "balanced_accuracy": "Balanced accuracy",
    "balanced_accuracy_all_rows": "Balanced accuracy, no score as a pass",
    "auroc": "AUROC",
    "f1": "F1 of failures",
    "kappa": "Cohen's kappa",
    "spearman": "Spearman",
}
_LEAST_STABLE = 10


def agreement_table(results: Results, agreement: pl.DataFrame) -> Table:
    shown = pl.DataFrame(
        {
            "Metric": results.titles[row["metric"]],
            "Measure": MEASURES[row["measure"]],
            "Value": number(row["value"], 3),
            "95% interval": interval(row["ci_low"], row["ci_high"], 3),
            "Rows": row["n"],
            "No score": f"{row['no_score_share']:.1%}",
        }
        for row in agreement.iter_rows(named=True)
        if row["no_score_share"] or row["measure"] != "balanced_accuracy_all_rows"
    )
    caption = (
        "Against the labels of this run. A metric flags an answer that scores under its pass mark: 1 "
        "for faithfulness, and diagnosis.low for most others. A dash: undefined, as the labels or the "
        "scores never vary."
    )
    return Table(shown, caption, "audit_agreement", agreement)


def audit(results: Results, tables: Tables) -> list[Section]:
    blocks: list[Block] = []
    if "agreement" in tables:
        draw = partial(figures.scores_against_labels, titled(tables["labelled"], results.titles))
        blocks += [agreement_table(results, tables["agreement"]), _corrected(results, tables)]
        if tables["labelled"].height:
            blocks.append(
                Figure(
                    "audit_agreement",
                    "Scores against labels. A circle's area is its count of items.",
                    draw,
                )
            )
        if tables["disagreements"].height:
            blocks += [
                Subheading("The worst disagreements"),
                _disagreements(results, tables["disagreements"]),
            ]
    if (planted := results.extras.get("planted")) is not None:
        blocks += _planted(planted)
    return [Section("Audit of the judge", blocks)] if blocks else []


def calibration(results: Results) -> list[Section]:
    blocks = _panel(results)
    questions = results.samples.select("id", "question")
    for metric in results.about("judges"):
        rows = results.scores.filter(metric=metric).join(questions, on="id", maintain_order="left")
        some_scored = pl.col("details").str.contains('"status": "ok"', literal=True)
        unstable = rows.filter((pl.col("score") < 1) | (pl.col("score").is_null() & some_scored))
        blocks.append(Subheading(label(str(results.records[metric].traits.beside))))
        blocks.append(f"The judges differ on {unstable.height:,} of {rows.height:,} items.")
        shown = [
            {
                "Id": row["id"],
                "Question": clipped(row["question"]),
                "Agreement": number(row["score"]),
            }
            | {
                view["judge"]: clipped(f"{number(view['score'])}: {view['explanation']}")
                for view in json.loads(row["details"])["judges"]
            }
            for row in unstable.sort("score", nulls_last=True, maintain_order=True)
            .head(_LEAST_STABLE)
            .to_dicts()
        ]
        if shown:
            blocks.append(
                Table(
                    pl.DataFrame(shown),
                    "The least stable items, with each judge's score and reason.",
                    f"{metric}_least_stable",
                )
            )
    lead = "Agreement is 1 − (max − min) of the judges' scores. Judges can agree and all be wrong."
    return [Section("Calibration", [lead, *blocks])] if blocks else []


def _panel(results: Results) -> list[Block]:
    if not (means := panel_means(results)).height:
        return []
    named = means.with_columns(
        pl.col("metric").replace(
            {one: results.titles.get(one, label(one)) for one in means["metric"]}
        )
    )
    shown = pl.DataFrame(
        {
            "Metric": row["metric"],
            "Judge": row["judge"],
            "Mean": number(row["mean"]),
            "95% interval": interval(row["ci_low"], row["ci_high"]),
            "Scored": row["n"],
            "No score": row["no_score"],
            "From the others": number(row["from_others"]),
            "Panel's agreement": number(row["agreement"]),
        }
        for row in named.iter_rows(named=True)
    )
    caption = (
        "Each judge's mean score. “From the others” is the mean distance of its score from the other "
        "judges' mean. It and the mean agreement use the items that every judge scored."
    )
    draw = partial(figures.panel_means, named)
    return [
        Table(shown, caption, "calibration", means),
        Figure("calibration", "Each judge's mean score, and the panel's mean agreement.", draw),
    ]


def _corrected(results: Results, tables: Tables) -> Block:
    if "corrected" not in tables:
        return (
            "There is no bias-corrected mean, since the labelled rows are not known to be a random "
            "sample. If they are one, run “ragtriage audit” with --random."
        )
    shown = pl.DataFrame(
        {
            "Metric": results.titles[row["metric"]],
            "Judge's mean": number(row["judge_mean"]),
            "Labels": row["labelled"],
            "Their mean": row["label_mean"],
            "Corrected mean": row["corrected_mean"],
            "95% interval": interval(row["ci_low"], row["ci_high"]),
        }
        for row in tables["corrected"].iter_rows(named=True)
    )
    caption = (
        "The mean label that people would give all the items, by prediction-powered inference."
    )
    return Table(shown, caption, "audit_corrected", tables["corrected"])


def _disagreements(results: Results, worst: pl.DataFrame) -> Table:
    rows = worst.join(results.samples.select("id", "answer"), on="id", maintain_order="left")
    shown = pl.DataFrame(
        {
            "Id": clipped(row["id"]),
            "Metric": results.titles[row["metric"]],
            "Label": row["label"],
            "Score": row["score"],
            "Answer": clipped(row["answer"]),
            "The judge's reason": clipped(row["explanation"]),
        }
        for row in rows.iter_rows(named=True)
    )
    return Table(shown, "Either may be the one that is wrong.", ids=rows["id"].to_list())


def _planted(planted: pl.DataFrame) -> list[Block]:
    shown = pl.DataFrame(
        {
            "Error": label(kind),
            "Planted": count,
            "No score": unscored,
            "Caught": caught,
            "Rate": number(rate),
            "95% interval": interval(low, high),
        }
        for kind, count, unscored, caught, rate, low, high in planted.iter_rows()
    )
    caption = (
        "One error was planted in each copy of an answer that had scored 1. This shows what the judge "
        "misses, not its false alarms, and real errors are often subtler."
    )
    return [Subheading("Planted errors"), Table(shown, caption, "audit_planted", planted)]
