"""A baseline: every item's scores in several independent runs of the unchanged system."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError, model_validator

from ragtriage.analysis.comparable import check_scales, fingerprints, scales
from ragtriage.base.errors import UserError
from ragtriage.base.files import FORMAT_VERSION, read_versioned_json
from ragtriage.config.settings import Share
from ragtriage.runs.results import Results


class Item(BaseModel):
    fingerprint: str
    scores: dict[str, list[Share | None]]  # one for each run; null is not applicable


class Baseline(BaseModel):
    format_version: int = FORMAT_VERSION
    runs: list[dict[str, Any]]
    metrics: dict[str, dict[str, Any]]
    items: dict[str, Item]

    @model_validator(mode="after")
    def _whole(self) -> Baseline:
        counts = {len(item.scores.get(m, ())) for item in self.items.values() for m in self.metrics}
        if counts != {len(self.runs)} or len(self.runs) < 2:
            raise ValueError("an item lacks the score of some run")
        return self


def make_baseline(runs: dict[str, Results]) -> Baseline:
    """`runs` are keyed by what the user calls them."""
    _check_independent(runs)
    (first_name, first), *_ = runs.items()
    items, on_scales = fingerprints(first), scales(first)
    for name, run in runs.items():
        if set(run.metrics) != set(first.metrics) or fingerprints(run) != items:
            raise UserError(
                f"{name} and {first_name} differ in their metrics, questions or labels."
            )
        check_scales(on_scales, scales(run), first.metrics)
    scores = [
        {(i, m): s for i, m, s in run.scores.select("id", "metric", "score").iter_rows()}
        for run in runs.values()
    ]
    return Baseline(
        runs=[
            {
                "created": run.manifest["created"],
                "git_commit": run.manifest["samples"].get("git_commit"),
            }
            for run in runs.values()
        ],
        metrics=on_scales,
        items={
            id: Item(
                fingerprint=mark, scores={m: [run[id, m] for run in scores] for m in first.metrics}
            )
            for id, mark in items.items()
        },
    )


def read_baseline(path: Path) -> Baseline:
    try:
        return Baseline.model_validate(read_versioned_json(path))
    except ValidationError as error:
        raise UserError(
            f"{path} is not a whole baseline. Make it with `ragtriage baseline`."
        ) from error


def frozen_once(runs: Sequence[Results]) -> bool:
    """Whether all the runs scored the same frozen answers, and so show the judge's noise only."""
    return all(run.samples.equals(runs[0].samples) for run in runs[1:])


def _check_independent(runs: dict[str, Results]) -> None:
    remedy = "Score again with --no-cache, or in the pipeline with a new judge.replicate."
    if len(runs) < 2:
        raise UserError("A baseline needs at least two different runs.")
    for name, run in runs.items():
        if run.errors:
            raise UserError(f"{name} has {run.errors} error rows. A baseline needs complete runs.")
        if run.calls["cached"].any():
            raise UserError(f"{name} reused cached verdicts, so it is no independent run. {remedy}")
    for (name, a), (other, b) in combinations(runs.items(), 2):
        same_calls = a.calls.height and a.calls["id", "seconds"].equals(b.calls["id", "seconds"])
        if same_calls or a.manifest["run_id"] == b.manifest["run_id"]:
            raise UserError(f"{name} and {other} are copies of one run. {remedy}")
