"""Scoring a user's items, as the library offers it."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Mapping
from typing import Any

from ragtriage.analysis.labelling import with_known_labels
from ragtriage.api.run import Run
from ragtriage.base.threads import stopped_by
from ragtriage.judges.protocol import Judge
from ragtriage.runs.preparing import Metrics, prepare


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
    its fields allow. In a list of metrics, "default" stands for those. `judge` is a preset's name or
    your own Judge, and `overrides` holds settings such as `{"judge.model": "gpt-6-luna"}`. Bad input
    raises UserError before any judge is called.
    """
    return Run(with_known_labels(prepare(items, metrics, judge, overrides, agentic).run()))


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
        with stopped_by(cancelled):
            return evaluate(items, metrics, judge, overrides, agentic=agentic)

    try:
        return await asyncio.to_thread(work)
    finally:
        cancelled.set()
