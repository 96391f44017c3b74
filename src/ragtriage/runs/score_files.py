"""A set of scores as the two files that a stage of the pipeline writes."""

from __future__ import annotations

from pathlib import Path

from ragtriage.base import parquet
from ragtriage.runs import format_1
from ragtriage.runs.job import Job
from ragtriage.runs.score_set import Origin, ScoreSet


def write_score_set(found: ScoreSet, scores: Path, calls: Path) -> None:
    parquet.write(scores, found.scores, found.origin.model_dump(mode="json"))
    parquet.write(calls, found.calls)


def read_score_set(scores: Path, calls: Path, job: Job) -> ScoreSet:
    """The job stands in for what a file of format 1 does not say."""
    (table, header), (made, _) = parquet.read(scores), parquet.read(calls)
    if header["format_version"] > 1:
        return ScoreSet(table, made, Origin(**header))
    panel = [judge.settings for judge in job.panel]
    origin = format_1.origin(scores, table["metric"].unique().to_list(), job.settings, panel)
    return ScoreSet(format_1.scores(table, origin.records), format_1.calls(made), origin)
