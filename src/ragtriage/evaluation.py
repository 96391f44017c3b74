"""Scoring a user's items: the one path behind the library, the command line and the app."""

from __future__ import annotations

import asyncio
import logging
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.analysis.labels import check_labels
from ragtriage.config import load_settings
from ragtriage.console import progress
from ragtriage.errors import UserError
from ragtriage.generators.freeze import provenance
from ragtriage.judges.factory import make_estimator
from ragtriage.judges.protocol import Judge
from ragtriage.metrics.base import Metric
from ragtriage.metrics.registry import resolve
from ragtriage.run import Run
from ragtriage.samples.loading import load_samples
from ragtriage.samples.provenance import git_state
from ragtriage.scoring import agentic as agentic_mode
from ragtriage.scoring.engine import Recipe, score, score_inline
from ragtriage.scoring.ragas_scores import check_ragas, ragas_metrics, score_with_ragas
from ragtriage.scoring.results import Results, check_slices, describe_run, totals, warnings
from ragtriage.scoring.runner import Advance
from ragtriage.scoring.tables import distinct
from ragtriage.settings import JudgeSettings, Settings

log = logging.getLogger(__name__)
Metrics = Sequence[str | Metric] | str | None


@dataclass(frozen=True)
class Job:
    """Checked input and settings. Making one calls no judge."""

    samples: pl.DataFrame
    source: dict[str, Any]
    settings: Settings
    metrics: list[Metric]
    cache_folder: Path
    plan: pl.DataFrame | None = None
    own_judge: Judge | None = None
    api_key: str | None = field(default=None, repr=False)

    @property
    def rows(self) -> int:
        return self.samples.height * (len(self.metrics) + len(self._ragas))

    @property
    def _ragas(self) -> list[Metric]:
        return ragas_metrics(self.samples, self.settings.ragas.metrics)

    def run(self, advance: Advance | None = None) -> Results:
        """Progress goes to `advance`, or else to the terminal."""
        if advance is None:
            with progress("Scoring", self.rows) as shown:
                return self.run(shown)
        settings = self.settings
        for warning in warnings(settings, self.source):
            log.warning(warning)
        recipe = Recipe(
            self.metrics,
            settings.scoring,
            settings.judge,
            self.cache_folder,
            self.own_judge,
            self.api_key,
        )
        scores, calls = score(self.samples, recipe, settings.engine, advance)
        if self._ragas:
            theirs = score_with_ragas(
                self.samples, self._ragas, settings, self.cache_folder, advance, self.api_key
            )
            scores, calls = pl.concat([scores, theirs[0]]), distinct([calls, theirs[1]])
        manifest = describe_run(settings, self.metrics, self.source, calls)
        if self.plan is None:
            return Results(self.samples, scores, calls, manifest)
        scores = agentic_mode.with_composites(scores, settings.scoring)
        return Results(self.samples, scores, calls, manifest, {"plan": self.plan})

    def estimate(self) -> dict[str, Any] | None:
        """The totals that a run would have, or None for a judge that sends no requests."""
        settings = self.settings
        if self.own_judge or settings.judge.name == "local":
            return None
        judge = make_estimator(settings.judge, self.cache_folder)
        _, calls = score_inline(
            self.samples, self.metrics, judge, settings.scoring, lambda rows: None
        )
        return totals(calls, settings.judge.price)


def prepare(
    items: Any,
    metrics: Metrics = None,
    judge: str | Judge = "local",
    overrides: Mapping[str, Any] | None = None,
    agentic: bool = False,
) -> Job:
    overrides = dict(overrides or {})
    own_judge = None if isinstance(judge, str) else judge
    if own_judge and not callable(getattr(own_judge, "judge", None)):
        raise UserError(
            "A judge is a preset's name, or an object with a method `judge(questions)`."
        )
    settings = load_settings(
        {"dataset": "file", **({} if own_judge else {"judge": judge}), **overrides}
    )
    if settings.generator.name != "none":
        raise UserError(
            "Scoring runs no generator. Run `ragtriage freeze` first, and score its output."
        )
    if metrics is None and (not agentic or "metrics" in overrides):
        metrics = settings.metrics
    if isinstance(metrics, str):
        metrics = [name.strip() for name in metrics.split(",") if name.strip()]
    named = None if metrics is None else resolve(metrics)
    samples, source = load_samples(items, settings.dataset)
    check_slices(samples, settings)
    chosen, plan = agentic_mode.plan(samples, named) if agentic else (named or [], None)
    if not chosen:
        raise UserError("No metric applies: the items have neither answers nor contexts.")
    name = Path(items).stem if isinstance(items, str | os.PathLike) else "items"
    changes: dict[str, Any] = {"metrics": [metric.name for metric in chosen]}
    if own_judge:
        changes |= {"judge": JudgeSettings(name="custom", model=type(own_judge).__qualname__)}
    settings = settings.model_copy(update=changes).named(name)
    source = provenance(
        source if "git_commit" in source else source | git_state(), settings.generator
    )
    check_ragas(settings)
    check_labels(samples, settings.metrics)
    return Job(samples, source, settings, chosen, settings.cache.folder, plan, own_judge)


def evaluate(
    items: Any,
    metrics: Metrics = None,
    judge: str | Judge = "local",
    overrides: Mapping[str, Any] | None = None,
    *,
    agentic: bool = False,
) -> Run:
    """Score a list of dicts, a path, or a polars or pandas frame.

    `metrics` defaults to the six that need no reference; with `agentic`, each item gets all that
    its fields allow. `judge` is a preset's name or your own Judge, and `overrides` holds settings
    such as `{"judge.model": "gpt-4o"}`. Bad input raises UserError before any judge is called.
    """
    return Run(prepare(items, metrics, judge, overrides, agentic).run())


async def aevaluate(
    items: Any,
    metrics: Metrics = None,
    judge: str | Judge = "local",
    overrides: Mapping[str, Any] | None = None,
    *,
    agentic: bool = False,
) -> Run:
    """`evaluate`, without blocking the event loop. Cancelling it stops the judge."""
    cancelled = threading.Event()

    def work() -> Run:
        job = prepare(items, metrics, judge, overrides, agentic)
        with progress("Scoring", job.rows) as shown:
            return Run(job.run(_until(cancelled, shown)))

    try:
        return await asyncio.to_thread(work)
    finally:
        cancelled.set()


def _until(cancelled: threading.Event, advance: Advance) -> Callable[[int], None]:
    def checked(rows: int) -> None:
        if cancelled.is_set():
            raise asyncio.CancelledError
        advance(rows)

    return checked
