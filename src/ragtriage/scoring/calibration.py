"""One metric under several judges. It measures their agreement, not their truth."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings, parse_overrides
from ragtriage.config.settings import Engine, JudgeSettings
from ragtriage.judges.protocol import Judge
from ragtriage.metrics.base import Score
from ragtriage.scoring.engine import score
from ragtriage.scoring.inline import Recipe
from ragtriage.scoring.runner import Advance
from ragtriage.scoring.tables import Row, Scored, merged, score_row, scores_frame

Spec = str | Mapping[str, Any] | Judge
_SHOWN = ("score", "status", "reason", "explanation")


@dataclass(frozen=True)
class Member:
    name: str
    settings: JudgeSettings
    own: Judge | None = None


def panel(specs: Sequence[Spec], base: JudgeSettings) -> list[Member]:
    """A spec is overrides, as in "ollama judge.model=m". Unless it names another preset, it
    changes the run's own judge."""
    if len(specs) < 2:
        raise UserError("Calibration needs at least two judges, or two temperatures.")
    members = [_member(spec, base) for spec in specs]
    draws = [(id(member.own), *member.settings.draw) for member in members]
    if len(set(draws)) < len(draws):
        raise UserError(
            "Two of the judges are the same. For a second draw, add judge.replicate=1 to one."
        )
    names = Counter(member.name for member in members)
    return [
        Member(f"{m.name} #{n}" if names[m.name] > 1 else m.name, m.settings, m.own)
        for n, m in enumerate(members, 1)
    ]


def score_with_each(
    samples: pl.DataFrame,
    recipe: Recipe,
    members: Sequence[Member],
    engine: Engine,
    advance: Advance,
) -> tuple[pl.DataFrame, Scored]:
    """The first judge's scores; and the calibration scores, with every judge's calls."""
    found = [
        score(
            samples, replace(recipe, judge=member.settings, own_judge=member.own), engine, advance
        )
        for member in members
    ]
    tables = (scored.scores.drop("details").iter_rows(named=True) for scored in found)
    rows = [_row(members, each) for each in zip(*tables, strict=True)]
    return found[0].scores, Scored(scores_frame(rows), merged(found).calls)


def _row(members: Sequence[Member], each: Sequence[dict[str, Any]]) -> Row:
    views = [
        {"judge": member.name} | {key: row[key] for key in _SHOWN}
        for member, row in zip(members, each, strict=True)
    ]
    call_ids = dict.fromkeys(id for row in each for id in row["call_ids"])
    return score_row(each[0]["id"], f"calibration_{each[0]['metric']}", _agreed(views), call_ids)


def _agreed(views: list[dict[str, Any]]) -> Score:
    """1 − (max − min). A judge with no score leaves the item without one: that is no agreement."""
    for status, unscored in (("error", Score.error), ("not_applicable", Score.not_applicable)):
        if view := next((view for view in views if view["status"] == status), None):
            return unscored(view["reason"], f"{view['judge']}: {view['explanation']}", judges=views)
    values = [view["score"] for view in views]
    said = ", ".join(f"{view['judge']} {view['score']:.2f}" for view in views)
    return Score(1 - (max(values) - min(values)), said, {"judges": views})


def _member(spec: Spec, base: JudgeSettings) -> Member:
    if isinstance(spec, str):
        try:
            spec = parse_overrides(w if "=" in w else f"judge={w}" for w in shlex.split(spec))
        except ValueError as error:
            raise UserError(f"Cannot read a judge's description: {error}.") from error
    if not isinstance(spec, Mapping):
        return Member(type(spec).__qualname__, JudgeSettings.of_own(spec), spec)
    if stray := [key for key in spec if key.partition(".")[0] != "judge"]:
        raise UserError(f"A judge is described by judge.* settings only, not {stray[0]}.")
    same_preset = spec.get("judge", base.name) == base.name
    values = base.model_dump(exclude_unset=True) if same_preset else {}
    inherited = {f"judge.{key}": value for key, value in values.items()}
    judge = load_settings({"judge": base.name, **inherited, **spec}).judge
    name = judge.name if judge.model is None else f"{judge.model} at {judge.temperature}"
    return Member(name, judge)
