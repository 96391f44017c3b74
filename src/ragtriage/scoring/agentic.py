"""Agentic mode: each item gets the metrics that its fields and its question allow."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from ragtriage.config.settings import Scoring
from ragtriage.metrics.base import Judged, Metric, Score, steps_of
from ragtriage.metrics.citations import cites
from ragtriage.metrics.composites import COMPOSITES
from ragtriage.metrics.registry import BUILT_IN
from ragtriage.samples.sample import Sample
from ragtriage.samples.table import from_frame
from ragtriage.scoring.tables import score_row, scores_frame
from ragtriage.text.requests import is_about_the_sources


def plan(
    samples: pl.DataFrame, named: Sequence[Metric], with_built_in: bool
) -> tuple[list[Metric], pl.DataFrame]:
    """The metrics that run on some item, and for each item and metric whether it runs and why."""
    taken = {metric.name for metric in named}
    unnamed = [metric for name, metric in BUILT_IN.items() if with_built_in and name not in taken]
    offered = [*unnamed, *named]
    held_back = {metric.name: metric.traits.only_when_named for metric in unnamed}
    if unnamed and not any(map(cites, from_frame(samples))):
        needing = (metric.name for metric in unnamed if metric.traits.needs_citations)
        held_back |= dict.fromkeys(needing, "No answer of this run cites a chunk.")
    rows = []
    for sample in from_frame(samples):
        for metric in offered:
            skipped = held_back.get(metric.name) or _why_not(metric, sample)
            fields = ("question", *metric.fields_read(sample))
            why = skipped or f"The item has its {' and '.join(fields)}."
            rows.append((sample.id, metric.name, not skipped, why))
    table = pl.DataFrame(rows, schema=["id", "metric", "ran", "why"], orient="row")
    running = set(table.filter("ran")["metric"])
    return [_selective(metric) for metric in offered if metric.name in running], table


def composite_scores(scores: pl.DataFrame, scoring: Scoring) -> pl.DataFrame:
    items: dict[str, dict[str, Score]] = defaultdict(dict)
    outcomes = scores.select("id", "metric", "score", "status", "reason")
    for id, metric, value, status, reason in outcomes.iter_rows():
        items[id][metric] = Score(value, status=status, reason=reason)
    rows = [
        score_row(id, name, composite.combine(parts, scoring))
        for id, parts in items.items()
        for name, composite in COMPOSITES.items()
    ]
    return scores_frame(rows)


def _why_not(metric: Metric, sample: Sample) -> str | None:
    # It runs, and is an error, wherever an answer was due.
    due = ("answer", "contexts", "context_ids") if sample.generation_error is not None else ()
    if missing := metric.missing(sample, due):
        return f"The item has no {' or '.join(missing)}."
    if metric.traits.needs_search and not sample.history and is_about_the_sources(sample.question):
        return "The question names nothing to search for."
    return None


def _selective(metric: Metric) -> Metric:
    if not metric.traits.needs_search:
        return metric
    return replace(metric, function=partial(_unless_skipped, metric))


def _unless_skipped(metric: Metric, sample: Sample, scoring: Scoring) -> Judged:
    if why := _why_not(metric, sample):
        return Score.not_applicable("skipped", why)
    return (yield from steps_of(metric, sample, scoring))
