"""From what a user gives to a Job. All that can be refused is refused here, before a judge is paid."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from ragtriage.base.errors import UserError
from ragtriage.base.messages import joined
from ragtriage.config.composing import comma_separated, load_settings
from ragtriage.config.settings import Dataset, Settings
from ragtriage.generators.freeze import provenance
from ragtriage.judges.factory import set_up, set_up_own
from ragtriage.judges.protocol import Judge
from ragtriage.judges.ragas.setup import ragas_on
from ragtriage.judges.setup import JudgeSetup
from ragtriage.metrics.base import Metric
from ragtriage.metrics.ragas import ragas_metrics
from ragtriage.metrics.registry import DEFAULT, REFERENCE_FREE, resolve
from ragtriage.runs.job import Job
from ragtriage.runs.label_store import known_labels
from ragtriage.runs.naming import data_name
from ragtriage.runs.reading_notes import what_is_lacking
from ragtriage.samples.conversations import linked, with_histories
from ragtriage.samples.labels import column_labels
from ragtriage.samples.provenance import git_state
from ragtriage.samples.reading.loading import load_samples
from ragtriage.samples.slices import check_slices
from ragtriage.scoring import agentic as agentic_mode
from ragtriage.scoring.calibration import Spec, panel_of
from ragtriage.scoring.records import records_of

Metrics = Sequence[str | Metric] | str | None
Loader = Callable[[Any, Dataset], tuple[pl.DataFrame, dict[str, Any]]]


def prepare(
    items: Any,
    metrics: Metrics = None,
    judge: str | Judge = "local",
    overrides: Mapping[str, Any] | None = None,
    agentic: bool = False,
    api_key: str | None = None,
    load: Loader = load_samples,
) -> Job:
    """A caller that has read the items already gives a `load` that remembers them."""
    overrides = overrides or {}
    settings, setup = _settings_and_judge(judge, overrides, api_key)
    if metrics is None:
        metrics = settings.metrics if "metrics" in overrides else [DEFAULT]
    wanted = comma_separated(metrics) if isinstance(metrics, str) else list(metrics)
    by_default = [] if agentic else [name for name in settings.metrics if name != DEFAULT]
    names = [name for one in wanted for name in (by_default if one == DEFAULT else [one])]
    chosen = (
        resolve(names, settings.rules) if names or settings.rules or DEFAULT not in wanted else []
    )

    samples, source = load(items, settings.dataset)
    plan = None
    if agentic:
        chosen, plan = agentic_mode.plan(samples, chosen, with_built_in=DEFAULT in wanted)
    if not chosen:
        usual = records_of(REFERENCE_FREE, settings.scoring, setup)
        lacking = joined(what_is_lacking(samples, source, usual))
        raise UserError("No metric applies: the items have neither answers nor contexts. ", lacking)
    frozen_at = {} if "git_commit" in source else git_state()
    source = provenance(source | frozen_at, settings.generator)
    data = data_name(items) if isinstance(items, str | os.PathLike) else "items"
    settings = settings.model_copy(update={"metrics": [metric.name for metric in chosen]})
    return replace(checked_job(samples, source, data, settings, chosen, setup), plan=plan)


def checked_job(
    samples: pl.DataFrame,
    source: dict[str, Any],
    data: str,
    settings: Settings,
    metrics: Sequence[Metric],
    judge: JudgeSetup,
) -> Job:
    samples = linked(with_histories(samples))
    known_labels(settings.cache.folder)
    check_slices(samples, settings.report.slice_by)
    column_labels(samples, [metric.name for metric in metrics])
    theirs = ragas_metrics(settings.ragas.metrics)
    if theirs:
        ragas_on(judge, settings.scoring.factual_mode)
    has_references = samples["reference"].count() > 0
    theirs = [metric for metric in theirs if has_references or "reference" not in metric.needs]
    return Job(samples, source, data, settings, metrics, judge, settings.cache.folder, theirs)


def as_calibration(job: Job, judges: Sequence[Spec]) -> Job:
    """The job with each metric scored by every judge. The first of them is the run's own."""
    if job.settings.ragas.metrics:
        raise UserError("Calibration does not run RAGAS. Use `ragtriage eval` with ragas=on.")
    panel = panel_of(judges, job.settings)
    settings = job.settings.model_copy(update={"judge": panel[0].settings})
    return replace(job, settings=settings, judge=panel[0], panel=panel, calibrated=job.metrics)


def _settings_and_judge(
    judge: str | Judge, overrides: Mapping[str, Any], api_key: str | None
) -> tuple[Settings, JudgeSetup]:
    preset = {"judge": judge} if isinstance(judge, str) else {}
    settings = load_settings({"dataset": "file", **preset, **overrides})
    if settings.generator.name != "none":
        raise UserError(
            "Scoring runs no generator. Run `ragtriage freeze` first, and score its output."
        )
    setup = set_up(settings.judge, api_key) if isinstance(judge, str) else set_up_own(judge)
    return settings.model_copy(update={"judge": setup.settings}), setup
