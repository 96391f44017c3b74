"""Checking the judge, as the library offers it: against labels, planted errors and other judges."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.analysis.labels import labels_of, with_sheet
from ragtriage.api.run import Run, RunOrFolder, results_of
from ragtriage.base.console import progress
from ragtriage.base.errors import UserError
from ragtriage.judges.factory import identity
from ragtriage.judges.protocol import Judge
from ragtriage.metrics.registry import BUILT_IN
from ragtriage.runs.job import Job, Metrics, prepare
from ragtriage.runs.manifest import describe_run
from ragtriage.runs.results import Results
from ragtriage.scoring.calibration import Spec, panel, score_with_each
from ragtriage.scoring.inline import Recipe, score_inline


class Audit(Run):
    """The run with its audit, which `save` puts in the report. A table that does not apply is None."""

    @property
    def agreement(self) -> pl.DataFrame | None:
        """One row for each labelled metric and measure, with its interval."""
        return self._tables.get("agreement")

    @property
    def corrected(self) -> pl.DataFrame | None:
        """The bias-corrected means, where the labelled rows are a random sample."""
        return self._tables.get("corrected")

    @property
    def disagreements(self) -> pl.DataFrame | None:
        return self._tables.get("disagreements")

    @property
    def planted(self) -> pl.DataFrame | None:
        """How many of each kind of planted error the judge caught."""
        return self._results.extras.get("planted")


def audit(
    run: RunOrFolder,
    labels: str | os.PathLike[str] | None = None,
    *,
    random: bool = False,
    plant: bool = False,
    judge: Judge | None = None,
) -> Audit:
    """Set a run's scores against its `label_<metric>` columns, or those of the sheet `labels`.

    `random` says that the labelled rows are a random sample. With no labels, or with `plant`, errors
    are planted in supported answers and judged by the run's judge: pass `judge` if it was your own.
    """
    return Audit(audited(results_of(run), labels, random, plant, judge))


def audited(
    results: Results,
    labels: str | os.PathLike[str] | None,
    random: bool,
    plant: bool,
    judge: Judge | None = None,
) -> Results:
    found = labels_of(results) if labels is None else with_sheet(results, Path(labels))
    extras = dict(results.extras)
    if found.height:
        extras["labels"] = found.with_columns(random=pl.col("random") | random)
    if plant or found.is_empty():
        extras["planted"] = _planted(results, judge)
    return replace(results, extras=extras)


def calibrate(
    items: Any,
    judges: Sequence[Spec],
    metrics: Metrics = None,
    overrides: Mapping[str, Any] | None = None,
) -> Run:
    """Score with each judge, and add `calibration_<metric>` to the first one's scores.

    A judge is a preset's name, overrides such as `{"judge.temperature": 0.7}`, or your own Judge.
    """
    return Run(calibrated(prepare(items, metrics, overrides=overrides), judges))


def calibrated(job: Job, judges: Sequence[Spec]) -> Results:
    if job.settings.ragas.metrics:
        raise UserError("Calibration does not run RAGAS. Use `ragtriage eval` with ragas=on.")
    members = panel(judges, job.settings.judge)
    with progress("Calibrating", job.rows * len(members)) as advance:
        first, agreement = score_with_each(
            job.samples, job.recipe, members, job.settings.engine, advance
        )
    panel_settings = [member.settings for member in members]
    settings = job.settings.model_copy(update={"judge": panel_settings[0]})
    manifest = describe_run(
        settings, job.recipe.metrics, job.source, agreement.calls, panel_settings
    )
    return Results(job.samples, pl.concat([first, agreement.scores]), agreement.calls, manifest)


def _planted(results: Results, own_judge: Judge | None) -> pl.DataFrame:
    from ragtriage.analysis.probing import catch_rates, spoiled_samples

    settings = results.settings
    if settings.judge.name == "custom" and own_judge is None:
        raise UserError("This run had a judge of your own: call ragtriage.audit(run, judge=...).")
    if identity(settings.judge) != results.manifest["judge"]:
        raise UserError(
            "The judge has changed since this run was scored. Score its samples again first."
        )
    spoiled = spoiled_samples(results)
    recipe = Recipe.of(settings, [BUILT_IN["strict_faithfulness"]], own_judge)
    with progress("Scoring", spoiled.height) as advance:
        scored = score_inline(spoiled, recipe, recipe.make_judge(), advance)
    return catch_rates(spoiled, scored.scores)
