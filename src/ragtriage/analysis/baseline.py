"""A baseline: every item's scores and outcome in several independent runs of the unchanged system."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel, ValidationError, model_validator

from ragtriage.analysis import rules
from ragtriage.analysis.diagnosis import diagnose, obstacles
from ragtriage.analysis.item import Item as ScoredItem
from ragtriage.analysis.labelling import labels_around, with_labels
from ragtriage.analysis.overruling import as_judged
from ragtriage.analysis.pairing import Marks, marks_of, paired
from ragtriage.analysis.scales import check_scales
from ragtriage.base.errors import UserError
from ragtriage.base.files import FORMAT_VERSION, read_versioned_json
from ragtriage.config.settings import Diagnosis, Share
from ragtriage.runs import format_1
from ragtriage.runs.label_store import Label, as_lines
from ragtriage.runs.labels import combined
from ragtriage.runs.results import Results
from ragtriage.runs.rulings import Judged, claim_key
from ragtriage.scoring.records import Records


class Item(BaseModel):
    """Each list has an entry for each run. Format 1 had the scores only.

    The scores are the judge's, and the outcomes follow the baseline's labels. `obstacles` and
    `judged` say what later labels would change.
    """

    fingerprint: str
    scores: dict[str, list[Share | None]]  # null is not applicable
    contents: list[str] = []
    outcomes: list[str] = []
    causes: list[str] = []
    obstacles: list[list[str] | None] = []
    judged: list[Judged] = []

    def judged_in(self, run: int) -> Judged:
        return self.judged[run] if self.judged else Judged()


class Diagnosed(BaseModel):
    """How the outcomes were decided. A run is diagnosed in the same way before it is gated."""

    version: int
    limits: Diagnosis


class Baseline(BaseModel):
    format_version: int = FORMAT_VERSION
    runs: list[dict[str, Any]]
    metrics: Records
    diagnosed: Diagnosed | None = None
    items: dict[str, Item]
    labels: list[Label] = []  # without their notes, and with a key in the place of each claim

    @model_validator(mode="after")
    def _whole(self) -> Baseline:
        counts = {len(item.scores.get(m, ())) for item in self.items.values() for m in self.metrics}
        if self.diagnosed:
            counts |= {
                len(row) for item in self.items.values() for row in (item.outcomes, item.causes)
            }
        if counts != {len(self.runs)} or len(self.runs) < 2:
            raise ValueError("an item lacks the score of some run")
        return self

    @property
    def marks(self) -> dict[str, Marks]:
        return {id: Marks(item.fingerprint, item.contents) for id, item in self.items.items()}


def make_baseline(runs: dict[str, Results]) -> Baseline:
    """`runs` are keyed by their folders, as the user named them."""
    _check_independent(runs)
    labels = labels_around(*runs.values())
    return baseline_of([(name, with_labels(run, labels)) for name, run in runs.items()])


def baseline_of(runs: Sequence[tuple[str, Results]]) -> Baseline:
    first_name, first = runs[0]
    marks, limits = marks_of(first.samples), first.settings.diagnosis
    items = {
        id: Item(fingerprint=mark.fingerprint, scores={metric: [] for metric in first.metrics})
        for id, mark in marks.items()
    }
    for name, run in runs:
        pairs = paired(marks, run.samples)
        if set(run.metrics) != set(first.metrics) or pairs.left_out:
            raise UserError(
                f"{name} and {first_name} differ in their metrics, questions or labels."
            )
        check_scales(first.records, run.records, first.metrics)
        _add_run({id: items[earlier] for id, earlier in pairs.earlier.items()}, run, limits)
    return Baseline(
        runs=[
            {
                "folder": name,
                "created": run.manifest["created"],
                "git_commit": run.manifest["samples"].get("git_commit"),
            }
            for name, run in runs
        ],
        metrics=first.records,
        diagnosed=Diagnosed(version=rules.VERSION, limits=limits),
        items=items,
        labels=_without_text(combined(run.extras.get("labels") for _, run in runs), items),
    )


def read_baseline(path: Path) -> Baseline:
    stored = read_versioned_json(path)
    try:
        if stored["format_version"] == 1:
            scales = stored["metrics"].items()
            stored["metrics"] = {
                name: format_1.baseline_record(name, scale) for name, scale in scales
            }
        return Baseline.model_validate(stored)
    except (ValidationError, KeyError, AttributeError, TypeError) as error:
        raise UserError(
            f"{path} is not a whole baseline. Make it with `ragtriage baseline`."
        ) from error


def frozen_once(runs: Sequence[Results]) -> bool:
    """Whether all the runs scored the same frozen answers, and so show the judge's noise only."""
    return all(run.samples.equals(runs[0].samples) for run in runs[1:])


def _add_run(items: dict[str, Item], run: Results, limits: Diagnosis) -> None:
    for id, metric, score in run.scores.select("id", "metric", "score").iter_rows():
        items[id].scores[metric].append(score)
    for id, marks in marks_of(run.samples).items():
        items[id].contents += marks.contents
    for id, outcome, cause in diagnose(run, limits).select("id", "outcome", "cause").iter_rows():
        items[id].outcomes.append(outcome)
        items[id].causes.append(cause)
    ours = run.only(run.about("system"))
    for sample, rows in ours.items():
        judged, item = ScoredItem(sample, rows, ours, limits), items[sample.id]
        is_open = item.outcomes[-1] != "pass"
        item.obstacles.append(obstacles(judged, run.rulings.get(sample.id)) if is_open else [])
        item.judged.append(as_judged(judged))


def _without_text(labels: pl.DataFrame, items: dict[str, Item]) -> list[Label]:
    held = {content for item in items.values() for content in item.contents}
    return [
        label.model_copy(update={"note": None, "claim": label.claim and claim_key(label.claim)})
        for label in as_lines(labels)
        if label.content in held
    ]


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
