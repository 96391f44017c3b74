"""What a run's report says, and in what order."""

from __future__ import annotations

from typing import Any

import polars as pl

from ragtriage.analysis.outcomes import ranked_causes
from ragtriage.analysis.statistics import Tables
from ragtriage.base.messages import Message, Setting
from ragtriage.report import audit_sections, cause_sections, score_sections
from ragtriage.report.cascade_section import cascade, savings
from ragtriage.report.document import (
    Block,
    Bullets,
    Command,
    Document,
    Section,
    Table,
    clipped,
    counted,
)
from ragtriage.report.lead import judge_name, lead
from ragtriage.report.ragas_section import ragas
from ragtriage.report.review_section import review
from ragtriage.report.trust import trust
from ragtriage.runs.reading_notes import what_was_read
from ragtriage.runs.results import Results
from ragtriage.scoring.tables import retryable


def run_report(results: Results, tables: Tables) -> Document:
    sections = [
        cause_sections.causes(results, tables),
        score_sections.scores(results, tables),
        trust(results, tables),
    ]
    sections += [*cascade(results, tables), *review(tables)]
    sections += [*audit_sections.audit(results, tables), *audit_sections.calibration(results)]
    if results.errors:
        sections.append(_errors(results))
    if "by_variant" in tables:
        causes = cause_sections.causes_by(
            results, tables["diagnoses"], "variant", "causes_by_variant"
        )
        sections.append(score_sections.variants(results, tables, causes))
    if "by_turn" in tables:
        sections.append(cause_sections.turns(tables["by_turn"]))
    sections += ragas(results, tables)
    sections += cause_sections.slices(results, tables)
    if "plan" in results.extras:
        sections.append(cause_sections.plan(results.extras["plan"]))
    sections += [
        score_sections.correlations(results, tables),
        score_sections.latency(results, tables),
        _provenance(results),
    ]
    opening = [*lead(results, tables), *_model_written(results.samples)]
    return Document(f"ragtriage report: {results.manifest['name']}", opening, sections)


def closing_summary(results: Results, tables: Tables) -> list[Block]:
    """The report in a few lines, for the end of a command."""
    means = score_sections.summary_table(results, tables).shown.drop("SD", "Q1", "Median", "Q3")
    ranked = ranked_causes(tables["diagnoses"])
    blocks = [*lead(results, tables), Table(means)]
    blocks.append(
        "Causes: "
        + ", ".join(f"{cause} {items}" for cause, items in ranked["cause", "items"].iter_rows())
    )
    if advice := ranked["advice"][0]:
        blocks.append(f"Try first: {advice}")
    unjudged = results.scores.filter(
        (pl.col("status") == "error") | (pl.col("reason") == "judge_cannot")
    )
    for (status,), rows in unjudged.group_by("status", maintain_order=True):
        what = "ended in an error" if status == "error" else "could not be made by this judge"
        first = clipped(rows["explanation"][0])
        blocks.append(f"{counted(rows.height, 'check')} {what}. The first says: {first}")
    return [*blocks, f"Spent: {score_sections.spending(results.manifest['totals']['spent'])}."]


def estimate_summary(items: int, totals: dict[str, Any] | None) -> list[str]:
    if totals is None:
        return [f"{counted(items, 'item')}. This judge runs here: 0 requests, 0 tokens, no cost."]
    spent, cold = totals["spent"], totals["cold"]
    cost = (
        Message(
            "Set ",
            Setting("judge.price.input"),
            " and ",
            Setting("judge.price.output"),
            ", for a million tokens, to see the cost.",
        )
        if spent["cost"] is None
        else f"Estimated cost: {spent['cost']:.4f}."
    )
    sending = f"{counted(spent['requests'], 'request')} to send"
    if "cascade" in totals:
        sending = f"at most {sending}. {savings(totals['cascade'], 'saves at least')}"
        deciders = totals["decided_by"]
        sending += (
            f" The LLM decides up to {deciders['llm']:,} of the {counted(deciders['rows'], 'check')}, "
            f"with a random sample of {counted(deciders['sampled'], 'item')}."
        )
    else:
        sending += f", and {cold['calls'] - spent['calls']:,} already cached."
    return [
        f"{counted(items, 'item')}: {sending}",
        f"About {spent['prompt_tokens']:,} prompt and {spent['completion_tokens']:,} completion "
        "tokens, at four bytes a token, without retries, hidden reasoning or RAGAS.",
        cost,
    ]


def _model_written(samples: pl.DataFrame) -> list[str]:
    """By the column that `generate` writes, which may have been through a spreadsheet."""
    if "model_written" not in samples.columns or samples["model_written"].dtype.is_nested():
        return []
    count = samples["model_written"].cast(pl.String).str.to_lowercase().eq("true").sum()
    said = (
        f"The questions and references are model-written in {count:,} of {counted(samples.height, 'item')}. "
        "Real users may ask other things, in other words."
    )
    return [said] if count else []


def _errors(results: Results) -> Section:
    failed = results.scores.filter(pl.col("status") == "error")
    reasons = failed.group_by("metric", "reason", maintain_order=True).agg(
        Checks=pl.len(),
        Example=pl.first("explanation").map_elements(clipped, return_dtype=pl.String),
    )
    blocks: list[Block] = [Table(reasons.rename({"metric": "Metric", "reason": "Reason"}))]
    if retry := results.manifest.get("retry"):
        blocks += [
            "This retries only those checks, and leaves the samples as they are:",
            Command(retry),
        ]
    elif retryable(results.scores).height:
        blocks.append(
            "Scoring the same samples again retries only those checks. The rest are cached."
        )
    return Section("Errors", blocks)


def _provenance(results: Results) -> Section:
    manifest, source = results.manifest, results.manifest["samples"]
    facts = [f"Made on {manifest['created']} by ragtriage {manifest['packages'].get('ragtriage')}."]
    if source.get("source"):
        facts.append(f"Source: {source['source']}, SHA-256 {source['source_sha256']}.")
    facts += map(str, what_was_read(results.samples, source))
    if manifest["config"]["dataset"]["name"] == "starter":
        facts.append("The starter questions are model-written and model-labelled.")
    if source.get("git_commit"):
        state = "with uncommitted changes" if source["git_dirty"] else "clean"
        facts.append(f"Samples frozen at commit {source['git_commit'][:12]}, {state}.")
    if source.get("generator_model"):
        facts.append(f"Answers by {source['generator_model']}.")
    facts.append(
        f"Judge: {judge_name(results)}, prompt version {manifest['judge'].get('prompts')}."
    )
    records = results.records.items()
    facts += [
        f"{name} is “{r.scale.rule}”" for name, r in records if r.scale.rule and not r.traits.beside
    ]
    facts.append("run.json has the whole configuration and every version.")
    return Section("Provenance", [Bullets(facts)])
