"""Fitting a judge to labelled runs, as the library offers it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ragtriage.analysis.fitting import trial
from ragtriage.analysis.fitting.examples import ExampleFitter, by_kind
from ragtriage.analysis.fitting.heads import can_teach, fitted_heads
from ragtriage.analysis.fitting.lessons import Lesson, lessons_in
from ragtriage.analysis.fitting.trial import Trial
from ragtriage.api.run import Run, RunOrFolder, results_of
from ragtriage.base.console import note, progress
from ragtriage.base.errors import UserError
from ragtriage.base.messages import ByDoor
from ragtriage.judges.cache import Cache
from ragtriage.judges.fitted import Examples, Fitted, Heads, read_profile, write_profile
from ragtriage.judges.llm.setup import LLMSetup
from ragtriage.judges.local.judge import LocalJudge
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.runs.manifest import totals
from ragtriage.runs.results import Results
from ragtriage.scoring.inline import Recipe

_JUDGES = ("local", "llm")


class Fit:
    """`agreement` has a row for each thing that was tried: the balanced accuracy `before` and, by
    cross-validation, `after`, and its `result`. The profile holds only those that are `used`."""

    def __init__(self, profile: Fitted, only: str | None, spent: dict[str, Any] | None) -> None:
        self._profile, self._only, self._spent = profile, only, spent
        self.agreement = pl.DataFrame(profile.measured, infer_schema_length=None)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the profile, for `judge.profile`. Of an earlier one, the part stays that `only` left."""
        profile, earlier = self._profile, earlier_profile(Path(path))
        if self._only:
            part = "examples" if self._only == "local" else "local"
            others = [
                row for row in earlier.measured if not str(row.get("judge")).startswith(self._only)
            ]
            kept = {part: getattr(earlier, part), "measured": [*profile.measured, *others]}
            profile = profile.model_copy(update=kept)
        write_profile(profile, Path(path))
        return Path(path)


def fit(runs: RunOrFolder | Sequence[RunOrFolder], *, only: str | None = None) -> Fit:
    """Fit a profile to the labels of one run or several, and to the verdicts of their LLM judges.

    The local judge gets new weights. The LLM of the last run that has one gets people's corrections
    as examples, which costs up to two verdicts a label. `only` is "local" or "llm", to leave the other.
    """
    return fitted(runs, only)


def fitted(
    runs: RunOrFolder | Sequence[RunOrFolder], only: str | None, api_key: str | None = None
) -> Fit:
    """`api_key` takes the place of the one in the environment, for the LLM of the last run with one."""
    if only not in (None, *_JUDGES):
        raise UserError(f"There is no judge {only!r} to fit: use {' or '.join(_JUDGES)}.")
    given = [runs] if isinstance(runs, Run | str | os.PathLike) else runs
    found = list(map(results_of, given))
    if not (lessons := lessons_in(found)):
        raise UserError(
            "There is nothing to learn from. Label some items in the report and ",
            ByDoor(
                "run `ragtriage audit --labels`",
                library="give the file to ragtriage.audit(run, labels=...)",
                app="press “Save labels”",
            ),
            ", add label_<metric> columns, or give a run that an LLM judged.",
        )
    by_an_llm = [run for run in found if run.judge.sends_requests]
    if only == "llm" and not (by_an_llm and by_kind(lessons)):
        raise UserError("Fitting an LLM needs a run that it judged, with people's labels.")
    if only is None and by_an_llm and by_kind(lessons) and not find_spec("torch"):
        note("The local judge is not installed, so only the LLM is fitted.")
        only = "llm"
    heads, trials = ({}, []) if only == "llm" else _for_the_local_judge(lessons, found[-1])
    examples: Examples = {}
    spent = None
    if by_an_llm and only != "local":
        examples, more, spent = _for_an_llm(lessons, by_an_llm[-1], api_key)
        trials += more
    profile = Fitted(measured=list(map(asdict, trials)), local=heads, examples=examples)
    return Fit(profile, only, spent)


def earlier_profile(path: Path) -> Fitted:
    """Only a profile may be replaced."""
    try:
        return read_profile(path) if path.exists() else Fitted()
    except UserError:
        raise UserError(f"{path} exists, and is no profile. Choose another name.") from None


def _for_the_local_judge(lessons: list[Lesson], run: Results) -> tuple[Heads, list[Trial]]:
    scoring, profiles = run.settings.scoring, shipped_profiles()
    judge = LocalJudge(profiles, Cache(run.settings.cache.folder))
    teaching = [lesson for lesson in lessons if can_teach(lesson, scoring)]
    with progress("Reading", len(teaching)) as advance:
        heads, trials = fitted_heads(teaching, judge, profiles, scoring, advance)
    others = [one for one in lessons if one.by_a_person and not can_teach(one, scoring)]
    others.sort(key=lambda lesson: lesson.metric.name)
    for _, own in groupby(others, lambda lesson: lesson.metric.name):
        labelled = list(own)
        about = trial.about("local", labelled, np.array([one.is_good for one in labelled]))
        trials.append(Trial(*about, trial.CANNOT_LEARN))
    return heads, trials


def _for_an_llm(
    lessons: list[Lesson], run: Results, api_key: str | None
) -> tuple[Examples, list[Trial], dict[str, Any] | None]:
    settings, labelled = run.settings, by_kind(lessons)
    judge = LLMSetup(settings.judge, api_key)
    recipe = Recipe((), settings.scoring, judge, settings.cache.folder)
    if tries := 2 * sum(map(len, labelled.values())):
        note(
            f"Trying examples takes up to {tries:,} verdicts of {settings.judge.model}, less those cached."
        )
    with progress("Trying examples", tries) as advance:
        fitter = ExampleFitter(judge, recipe, advance)
        examples, trials = fitter.fitted(labelled)
    spent = None if fitter.calls.is_empty() else totals(fitter.calls, judge.price)["spent"]
    return examples, trials, spent
