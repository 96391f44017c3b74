"""The job that a project's params.yaml stands for, and the stages that score it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import yaml

from ragtriage.base import parquet
from ragtriage.base.errors import UserError
from ragtriage.config.settings import Settings, validated
from ragtriage.judges.factory import set_up
from ragtriage.metrics.base import Metric
from ragtriage.metrics.calibration import calibration_of
from ragtriage.metrics.ragas import ragas_metrics
from ragtriage.metrics.registry import named, resolve
from ragtriage.metrics.rules import rule_metrics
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
    metrics = resolve(settings.metrics, settings.rules)
    job = checked_job(samples, source, data, settings, metrics, set_up(settings.judge))
    if not settings.calibration.metrics:
        return job
    panel = panel_of(settings.calibration.judges, settings, Path("conf"))
    calibrated = [metric_named(name, settings) for name in settings.calibration.metrics]
    return replace(job, panel=panel, calibrated=calibrated)


def metric_named(name: str, settings: Settings) -> Metric:
    """A rule comes with the run's other rules, so that their stages ask one question."""
    wanted = named(name, rule_metrics(settings.rules))
    run_together = resolve(settings.metrics, settings.rules)
    return next((metric for metric in run_together if metric.name == wanted.name), wanted)


def score_stages(settings: Settings) -> list[ScoreStage]:
    stages = [ScoreStage(f"score@{n}", n, metric_named(n, settings).name) for n in settings.metrics]
    for name in settings.rules:
        if any(stage.metric == f"rule_{name}" for stage in stages):
            raise UserError(
                f"rules.{name} adds its own metric. Take it out of the list of metrics."
            )
        stages.append(ScoreStage(f"rule@{name}", f"rules/{name}", f"rule_{name}"))
    for name in settings.calibration.metrics:
        metric = calibration_of(metric_named(name, settings)).name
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
