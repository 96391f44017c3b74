"""Scoring with each judge of a panel."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings, overridden, parse_overrides
from ragtriage.config.settings import Engine, Settings
from ragtriage.judges.factory import set_up, set_up_own
from ragtriage.judges.protocol import Judge
from ragtriage.judges.setup import JudgeSetup
from ragtriage.metrics.calibration import agreement, calibration_of
from ragtriage.scoring.engine import score
from ragtriage.scoring.inline import Recipe
from ragtriage.scoring.runner import Advance
from ragtriage.scoring.tables import Scored, merged, score_row, scores_frame

Spec = str | Mapping[str, Any] | Judge
_SHOWN = ("score", "status", "reason", "explanation")


def panel_of(specs: Sequence[Spec], base: Settings, conf: Path | None = None) -> list[JudgeSetup]:
    """A spec is overrides, as in "ollama judge.model=m". Unless it names another preset, it
    changes the run's own judge. `conf` is a project's own folder of presets."""
    if len(specs) < 2:
        raise UserError("Calibration needs at least two judges, or two temperatures.")
    panel = [_member(spec, base, conf) for spec in specs]
    if any(one.shares_verdicts_with(other) for one, other in combinations(panel, 2)):
        raise UserError(
            "Two of the judges are the same. For a second draw, add judge.replicate=1 to one."
        )
    return panel


def score_with_each(
    samples: pl.DataFrame,
    recipe: Recipe,
    panel: Sequence[JudgeSetup],
    engine: Engine,
    advance: Advance,
) -> tuple[Scored, Scored]:
    """The first judge's scores; and the calibration scores, with every judge's calls."""
    found = [score(samples, replace(recipe, judge=judge), engine, advance) for judge in panel]
    names, rows = _names(panel), []
    calibrations = {metric.name: calibration_of(metric).name for metric in recipe.metrics}
    tables = (scored.scores.drop("details").iter_rows(named=True) for scored in found)
    for each in zip(*tables, strict=True):
        views = [
            {"judge": name} | {key: row[key] for key in _SHOWN}
            for name, row in zip(names, each, strict=True)
        ]
        call_ids = dict.fromkeys(id for row in each for id in row["call_ids"])
        metric = calibrations[each[0]["metric"]]
        rows.append(score_row(each[0]["id"], metric, agreement(views), call_ids))
    return found[0], Scored(scores_frame(rows), merged(found).calls)


def _names(panel: Sequence[JudgeSetup]) -> list[str]:
    labels = [judge.label for judge in panel]
    uses = Counter(labels)
    return [f"{label} #{n}" if uses[label] > 1 else label for n, label in enumerate(labels, 1)]


def _member(spec: Spec, base: Settings, conf: Path | None) -> JudgeSetup:
    if isinstance(spec, str):
        try:
            spec = parse_overrides(w if "=" in w else f"judge={w}" for w in shlex.split(spec))
        except ValueError as error:
            raise UserError(f"Cannot read a judge's description: {error}.") from error
    if not isinstance(spec, Mapping):
        return set_up_own(spec)
    if stray := [key for key in spec if key.partition(".")[0] != "judge"]:
        raise UserError(f"A judge is described by judge.* settings only, not {stray[0]}.")
    if spec.get("judge", base.judge.name) != base.judge.name:
        return set_up(load_settings(spec, conf).judge)
    changes = {key: value for key, value in spec.items() if key != "judge"}
    return set_up(overridden(base, changes).judge)
