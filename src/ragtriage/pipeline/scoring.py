"""The stages that score. Each exits 0 even with `error` rows, since DVC would otherwise make no report."""

from __future__ import annotations

import logging
from pathlib import Path

import polars as pl

from ragtriage.base.characters import visible
from ragtriage.base.console import progress
from ragtriage.base.files import checksum, digest, write_json
from ragtriage.base.importing import files_of
from ragtriage.config.settings import Settings
from ragtriage.judges.cache import cache_scope
from ragtriage.metrics.ragas import ragas_metrics
from ragtriage.pipeline.project import metric_named, read_job, score_stages
from ragtriage.runs.job import Job
from ragtriage.runs.score_files import write_score_set
from ragtriage.runs.score_set import ScoreSet
from ragtriage.scoring.tables import retryable

log = logging.getLogger(__name__)


def describe_scores(frozen: Path, descriptions: Path) -> None:
    """Each stage that scores depends on its own description, so it reruns only if that changes."""
    job = read_job(frozen)
    print(*map(visible, job.reading_notes()), sep="\n")
    job.warn()
    for stage in score_stages(job.settings):
        described = {}
        if record := job.records.get(stage.metric):
            judges = job.panel if record.traits.subject == "judges" else [job.judge]
            scopes = [cache_scope(judge.settings) for judge in judges if record.scale.judge]
            # A user's metric does not say which settings it reads.
            unlisted = job.settings.scoring.model_dump() if record.source else None
            target = stage.name.partition("@")[2]
            code = list(map(checksum, files_of(target))) if ":" in target else []
            # Rules are asked together, so a new one can move the verdicts on the others.
            rules = sorted(
                filter(None, (metric.rule for metric in job.metrics if record.scale.rule))
            )
            # So are all the metrics of a cascade, which share its allowance.
            sharing = [metric.name for metric in job.metrics if any(j.tiers for j in judges)]
            besides = digest([scopes, unlisted, *code, *rules, *sharing])
            described = record.model_dump(mode="json") | {"besides": besides}
        write_json(descriptions / f"{stage.stem}.json", described)


def score(metric: str, frozen: Path, scores: Path, calls: Path) -> None:
    job = read_job(frozen)
    if job.settings.judge.batch.is_used:
        # DVC runs one stage at a time, and each would otherwise take rounds of its own.
        job.score(job.metrics, lambda rows: None)
    with progress(metric, job.samples.height) as advance:
        found = job.score([metric_named(metric, job.settings)], advance)
    _write(found, scores, calls, job)


def calibrate(metric: str, frozen: Path, scores: Path, calls: Path) -> None:
    job = read_job(frozen)
    with progress(f"calibration_{metric}", job.samples.height * len(job.panel)) as advance:
        _, found = job.calibrate([metric_named(metric, job.settings)], advance)
    _write(found, scores, calls, job)


def ragas(metric: str, frozen: Path, scores: Path, calls: Path) -> None:
    """A metric that needs a reference has no rows if no item has one."""
    job = read_job(frozen)
    metrics = [one for one in ragas_metrics([metric]) if one in job.ragas]
    with progress(f"ragas_{metric}", job.samples.height * len(metrics)) as advance:
        found = job.score_with_ragas(metrics, advance)
    _write(found, scores, calls, job)


def retry_command(scores: pl.DataFrame, settings: Settings) -> str | None:
    """Without -s, DVC would also force freeze, and replace the answers."""
    failed = set(retryable(scores)["metric"])
    stages = " ".join(stage.name for stage in score_stages(settings) if stage.metric in failed)
    return f"dvc repro -f -s {stages} && dvc repro" if stages else None


def offer_retry(scores: pl.DataFrame, settings: Settings) -> None:
    if command := retry_command(scores, settings):
        log.warning("%d rows are errors. To retry only those: %s", len(retryable(scores)), command)


def _write(found: ScoreSet, scores: Path, calls: Path, job: Job) -> None:
    write_score_set(found, scores, calls)
    offer_retry(found.scores, job.settings)
