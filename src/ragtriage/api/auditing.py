"""Checking the judge, as the library offers it: against labels, planted errors and other judges."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.analysis.label_files import labels_in_file
from ragtriage.analysis.labelling import with_known_labels, with_new_labels
from ragtriage.analysis.labels import labels_of
from ragtriage.analysis.scales import off_scale
from ragtriage.api.run import Run, RunOrFolder, results_of
from ragtriage.base.console import progress
from ragtriage.base.errors import UserError
from ragtriage.base.scrubbing import HIDDEN
from ragtriage.config.settings import Engine
from ragtriage.judges.factory import set_up, set_up_own
from ragtriage.judges.protocol import Judge
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.runs.preparing import Metrics, as_calibration, prepare
from ragtriage.runs.results import Results
from ragtriage.scoring import engine
from ragtriage.scoring.calibration import Spec
from ragtriage.scoring.inline import Recipe
from ragtriage.scoring.records import records_of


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

    def _updates(self, folder: Path) -> bool:
        return folder.resolve() == self._results.read_from


def audit(
    run: RunOrFolder,
    labels: str | os.PathLike[str] | None = None,
    *,
    random: bool = False,
    plant: bool = False,
    judge: Judge | None = None,
) -> Audit:
    """Set a run's scores against its `label_<metric>` columns, or against the file `labels`.

    That file is a filled sheet, or the download of a review. Its labels also overrule the judge, in
    this run and, once it is saved, in later ones. `random` says that the labelled rows are a random
    sample. With no labels, or with `plant`, errors are planted in supported answers and judged by
    the run's judge: pass `judge` if it was your own.
    """
    results = results_of(run)
    given = None if labels is None else labels_in_file(results, Path(labels))
    results = with_new_labels(results, given, random)
    if plant or (labels_of(results).is_empty() and not results.rulings):
        results = replace(results, extras=results.extras | {"planted": _planted(results, judge)})
    return Audit(results)


def calibrate(
    items: Any,
    judges: Sequence[Spec],
    metrics: Metrics = None,
    overrides: Mapping[str, Any] | None = None,
) -> Run:
    """Score with each judge, and add `calibration_<metric>` to the first one's scores.

    A judge is a preset's name, overrides such as `{"judge.temperature": 0.7}`, or your own Judge.
    """
    job = as_calibration(prepare(items, metrics, overrides=overrides), judges)
    return Run(with_known_labels(job.run()))


def _planted(results: Results, own_judge: Judge | None) -> pl.DataFrame:
    from ragtriage.analysis.probing import catch_rates, spoiled_samples

    settings, spoiled = results.settings, spoiled_samples(results)
    judge = set_up(settings.judge) if own_judge is None else set_up_own(own_judge)
    today = records_of([strict_faithfulness], settings.scoring, judge)
    for difference in off_scale(results.records, today, today).values():
        raise UserError(
            f"The judge has changed since this run was scored: {difference}. Score its samples again."
        )
    if HIDDEN in (settings.judge.base_url or ""):
        raise UserError(
            "The query of judge.base_url was not stored with the run, so its judge cannot be reached. "
            "Give its key through judge.api_key_env, and score the samples again."
        )
    recipe = Recipe([strict_faithfulness], settings.scoring, judge, settings.cache.folder)
    with progress("Scoring", spoiled.height) as advance:
        scored = engine.score(spoiled, recipe, Engine(name="inline"), advance)
    return catch_rates(spoiled, scored.scores)
