"""What every account of a run opens with: its outcomes, and what its reader must not miss."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from ragtriage.analysis.outcomes import outcomes_of
from ragtriage.analysis.statistics import Tables
from ragtriage.report.cascade_section import cascade_in_brief
from ragtriage.report.document import Block, Headline, Notice, clipped, counted
from ragtriage.runs.reading_notes import metrics_left_out, what_is_lacking, what_was_left_out
from ragtriage.runs.results import Results
from ragtriage.samples.conversations import conversation_count
from ragtriage.samples.table import column_of


def lead(results: Results, tables: Tables) -> list[Block]:
    samples, diagnoses = results.samples, tables["diagnoses"]
    questions = counted(samples["question_id"].n_unique(), "question")
    if conversations := conversation_count(samples):
        questions += f", with {counted(conversations, 'conversation')}"
    mishaps = [*_errors(results), *_absent_fields(results)]
    notices = [
        *(mishaps or _why_unsure(diagnoses)),
        *what_was_left_out(results.manifest["samples"]),
        *unconfirmed_refusals(diagnoses, samples),
        *_checks_left_out(results, diagnoses),
        *_chunks_past_k(results),
        *_earlier_causes(results),
        *results.manifest["warnings"],
    ]
    return [
        Headline(str(outcomes_of(diagnoses, samples))),
        f"{counted(samples.height, 'item')} on {questions}, scored by {judge_name(results)}.",
        *overruled_by_people(results),
        *cascade_in_brief(results, tables),
        *map(Notice, notices),
    ]


def overruled_by_people(results: Results) -> Iterator[str]:
    if results.rulings:
        yield (
            f"People's labels overrule the judge on {counted(len(results.rulings), 'item')}. They "
            "count in the outcomes and the causes, and the scores remain the judge's own."
        )


def judge_name(results: Results) -> str:
    judge = results.manifest["judge"]
    name = (
        f"{judge['model']} ({judge['name']})" if "model" in judge else f"the {judge['name']} judge"
    )
    profile = results.settings.judge.profile
    return f"{name} with the profile {Path(profile).name}" if profile else name


def unconfirmed_refusals(diagnoses: pl.DataFrame, samples: pl.DataFrame) -> Iterator[str]:
    """With no labels, a dead retriever makes every refusal a right one."""
    passing = diagnoses.filter(outcome="pass")
    refusals = passing.filter(cause="justified_refusal")
    labelled = samples.drop_nulls(column_of("answerable", samples))
    refusals = refusals.join(labelled, on="id", how="anti")
    if refusals.height > passing.height / 2:
        yield (
            f"{refusals.height:,} of the {passing.height:,} passes are refusals, which are right only "
            "for the chunks that came back. A broken retriever looks the same. Say in an answerable "
            "column whether the corpus holds each answer."
        )


def _errors(results: Results) -> Iterator[str]:
    items = results.samples.height
    if crashes := results.samples["generation_error"].count():
        yield f"The system crashed on {crashes:,} of {counted(items, 'question')}."
    if results.errors:
        affected = results.scores.filter(status="error")["id"].n_unique()
        yield (
            f"{counted(results.errors, 'check')} ended in an error, on {affected:,} of "
            f"{counted(items, 'item')}. Such a check has no score, and is in no mean."
        )
    if not results.scores["score"].count() and crashes < items:
        yield "Nothing could be judged: no item has a score."


def _absent_fields(results: Results) -> Iterator[str]:
    """A column under a name that was not recognised must not pass for a run with nothing to judge."""
    ours = {name: results.records[name] for name in results.about("system")}
    if said := " ".join(what_is_lacking(results.samples, results.manifest["samples"], ours)):
        yield said


def _why_unsure(diagnoses: pl.DataFrame) -> Iterator[str]:
    """Where more are unsure than pass, the pass rate says more of the checks than of the system."""
    unsure = diagnoses.filter(outcome="unsure")
    if unsure.height <= diagnoses.filter(outcome="pass").height:
        return
    typical = unsure.filter(pl.col("advice") == pl.col("advice").mode().sort().first())
    id, evidence, advice = typical.select("id", "evidence", "advice").row(0)
    yield (
        f"More answers are unsure than pass, so the pass rate may be far too low. {id} is typical. "
        f"{clipped(evidence)} {advice}"
    ).strip()


def _checks_left_out(results: Results, diagnoses: pl.DataFrame) -> Iterator[str]:
    left_out = metrics_left_out(results.samples, results.metrics)
    if left_out and "pass" in diagnoses["outcome"]:
        yield (
            f"A pass here covers only the metrics that ran, and these did not: {', '.join(left_out)}. "
            "“ragtriage agentic” runs them all; if you name metrics, add “default” to the list."
        )


def _chunks_past_k(results: Results) -> Iterator[str]:
    depths = (record.scale.settings.get("k") for record in results.records.values())
    if (k := next(filter(None, depths), None)) is None:
        return
    most = results.samples.select(pl.col("context_ids").list.n_unique().max()).item()
    if most and most > k:
        yield (
            f"Up to {most} documents were retrieved for an item, and the metrics at k count only the "
            f"first {k}. To count them all, set scoring.k={most}."
        )


def _earlier_causes(results: Results) -> Iterator[str]:
    if results.manifest.get("diagnosed_in_format") == 1 and "diagnoses" in results.extras:
        yield (
            "An earlier release found this run's causes, and its outcomes were worked out later, so "
            "the two may disagree. Score its samples again to renew both."
        )
