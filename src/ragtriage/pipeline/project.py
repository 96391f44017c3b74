"""The job that a project's params.yaml stands for, and the stages that score it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import yaml

from ragtriage.base import parquet
from ragtriage.config.settings import Settings, validated
from ragtriage.judges.factory import set_up
from ragtriage.metrics.calibration import calibration_of
from ragtriage.metrics.ragas import ragas_metrics
from ragtriage.metrics.registry import resolve
from ragtriage.runs.job import Job
from ragtriage.runs.naming import data_name
from ragtriage.runs.preparing import checked_job
from ragtriage.samples.reading.loading import as_frozen
from ragtriage.scoring.calibration import panel_of


class ScoreStage(NamedTuple):
    """Its name in dvc.yaml, the stem of its files, and the metric that it scores."""

    name: str
    stem: str
    metric: str


def read_settings() -> Settings:
    return validated(yaml.safe_load(Path("params.yaml").read_bytes()))


def read_job(frozen: Path) -> Job:
    return job_for(*as_frozen(*parquet.read(frozen)), read_settings())


def job_for(samples: pl.DataFrame, source: dict[str, Any], settings: Settings) -> Job:
    dataset = settings.dataset
    data = data_name(dataset.path or "") if dataset.name == "file" else dataset.name
    metrics = resolve(settings.metrics)
    job = checked_job(samples, source, data, settings, metrics, set_up(settings.judge))
    if not settings.calibration.metrics:
        return job
    panel = panel_of(settings.calibration.judges, settings, Path("conf"))
    return replace(job, panel=panel, calibrated=resolve(settings.calibration.metrics))


def score_stages(settings: Settings) -> list[ScoreStage]:
    stages = [ScoreStage(f"score@{n}", n, resolve([n])[0].name) for n in settings.metrics]
    for name in settings.calibration.metrics:
        metric = calibration_of(resolve([name])[0]).name
        stages.append(ScoreStage(f"calibrate@{name}", f"calibration_{name}", metric))
    for name in settings.ragas.metrics:
        stages.append(ScoreStage(f"ragas@{name}", f"ragas_{name}", ragas_metrics([name])[0].name))
    return stages


def remove_all_but(wanted: Iterable[Path], folder: Path, pattern: str) -> None:
    """DVC leaves the outputs of a stage that was dropped, and does not push them. A stage that
    depends on their folder would then be out of date in every clone. DVC's cache still has them."""
    kept = {path.resolve() for path in wanted}
    for path in folder.rglob(pattern):
        if path.resolve() not in kept:
            path.unlink()
