"""A checked scoring job: the one path behind the library, the command line and the app."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.analysis.labels import check_labels
from ragtriage.analysis.statistics import check_slices
from ragtriage.base.console import progress
from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings
from ragtriage.config.settings import JudgeSettings, Settings
from ragtriage.generators.freeze import provenance
from ragtriage.judges.factory import make_estimator
from ragtriage.judges.protocol import Judge
from ragtriage.metrics.base import Metric
from ragtriage.metrics.registry import resolve
from ragtriage.runs.manifest import describe_run, totals, warnings
from ragtriage.runs.results import Results
from ragtriage.samples.provenance import git_state
from ragtriage.samples.reading.loading import load_samples
from ragtriage.scoring import agentic as agentic_mode
from ragtriage.scoring.engine import score
from ragtriage.scoring.inline import Recipe, score_inline
from ragtriage.scoring.ragas_scores import check_ragas, ragas_metrics, score_with_ragas
from ragtriage.scoring.runner import Advance
from ragtriage.scoring.tables import merged
from ragtriage.text.sentences import comma_separated

log = logging.getLogger(__name__)

Metrics = Sequence[str | Metric] | str | None


@dataclass(frozen=True)
class Job:
    """Making one calls no judge. `plan` is agentic mode's choice for each item."""

    samples: pl.DataFrame
    source: dict[str, Any]
    settings: Settings
    recipe: Recipe
    plan: pl.DataFrame | None = None

    @property
    def rows(self) -> int:
        return self.samples.height * (len(self.recipe.metrics) + len(self._ragas))

    @property
    def _ragas(self) -> list[Metric]:
        return ragas_metrics(self.samples, self.settings.ragas.metrics)

    def using(self, **changes: Any) -> Job:
        """With another cache or key, which are no part of the settings that a run records."""
        return replace(self, recipe=replace(self.recipe, **changes))

    def run(self, advance: Advance | None = None) -> Results:
        """Progress goes to `advance`, or else to the terminal."""
        if advance is None:
            with progress("Scoring", self.rows) as shown:
                return self.run(shown)
        for warning in warnings(self.settings, self.source):
            log.warning(warning)
        found = score(self.samples, self.recipe, self.settings.engine, advance)
        if theirs := self._ragas:
            recipe = replace(self.recipe, metrics=theirs)
            found = merged([found, score_with_ragas(self.samples, recipe, advance)])
        manifest = describe_run(self.settings, self.recipe.metrics, self.source, found.calls)
        if self.plan is None:
            return Results(self.samples, found.scores, found.calls, manifest)
        scores = agentic_mode.with_composites(found.scores, self.settings.scoring)
        return Results(self.samples, scores, found.calls, manifest, {"plan": self.plan})

    def estimate(self) -> dict[str, Any] | None:
        """The totals that a run would have, or None for a judge that sends no requests."""
        judge = self.settings.judge
        if not judge.is_llm:
            return None
        found = score_inline(self.samples, self.recipe, make_estimator(judge, self.recipe.cache))
        return totals(found.calls, judge.price)


def prepare(
    items: Any,
    metrics: Metrics = None,
    judge: str | Judge = "local",
    overrides: Mapping[str, Any] | None = None,
    agentic: bool = False,
) -> Job:
    settings = _settings(judge, overrides or {})
    if metrics is None and (not agentic or "metrics" in (overrides or {})):
        metrics = settings.metrics
    if isinstance(metrics, str):
        metrics = comma_separated(metrics)
    named = None if metrics is None else resolve(metrics)

    samples, source = load_samples(items, settings.dataset)
    chosen, plan = agentic_mode.plan(samples, named) if agentic else (named or [], None)
    if not chosen:
        raise UserError("No metric applies: the items have neither answers nor contexts.")
    name = Path(items).stem if isinstance(items, str | os.PathLike) else "items"
    settings = settings.model_copy(update={"metrics": [m.name for m in chosen]}).named(name)
    check_slices(samples, settings)
    check_labels(samples, settings.metrics)

    frozen_at = {} if "git_commit" in source else git_state()
    recipe = Recipe.of(settings, chosen, None if isinstance(judge, str) else judge)
    return Job(samples, provenance(source | frozen_at, settings.generator), settings, recipe, plan)


def _settings(judge: str | Judge, overrides: Mapping[str, Any]) -> Settings:
    preset = {"judge": judge} if isinstance(judge, str) else {}
    settings = load_settings({"dataset": "file", **preset, **overrides})
    if not preset:
        settings = settings.model_copy(update={"judge": JudgeSettings.of_own(judge)})
    if settings.generator.name != "none":
        raise UserError(
            "Scoring runs no generator. Run `ragtriage freeze` first, and score its output."
        )
    check_ragas(settings)
    return settings
