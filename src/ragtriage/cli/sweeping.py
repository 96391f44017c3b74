"""sweep."""

from __future__ import annotations

import shlex
from argparse import Namespace
from pathlib import Path

from ragtriage.analysis.labelling import with_known_labels
from ragtriage.analysis.outcomes import outcomes_of
from ragtriage.base.console import note
from ragtriage.config.sweeping import Choices, parse_choices
from ragtriage.report.document import counted
from ragtriage.report.saving import save_run
from ragtriage.report.score_sections import spending
from ragtriage.report.terminal import show
from ragtriage.runs.finding import run_folders
from ragtriage.runs.folder import check_run_folder
from ragtriage.runs.results import Results
from ragtriage.runs.sweep import Trial, plan_sweep


def sweep(arguments: Namespace) -> int:
    [golden], choices = arguments.paths, parse_choices(arguments.typed_overrides)
    trials = plan_sweep(golden, arguments.out, arguments.metrics, arguments.overrides, choices)
    if arguments.dry_run:
        answering = counted(len({trial.frozen for trial in trials}), "set")
        show([f"{counted(len(trials), 'combination')}, with {answering} of answers:"])
        show([f"{trial.folder}: {'done' if trial.finished() else 'to do'}" for trial in trials])
        return 0
    for trial in trials:
        check_run_folder(trial.folder)
    frozen: set[Path] = set()
    has_errors = False
    for number, trial in enumerate(trials, 1):
        note(f"Combination {number} of {len(trials)}")
        if results := trial.finished():
            cost = "Done earlier."
        else:
            if trial.frozen not in frozen:
                trial.freeze()
                frozen.add(trial.frozen)
            results = _scored(trial)
            cost = f"Spent: {spending(results.manifest['totals']['spent'])}."
        outcomes = outcomes_of(results.extras["diagnoses"], results.samples)
        show([f"{trial.folder}: {outcomes}. {cost}"])
        has_errors |= bool(results.errors or results.samples["generation_error"].count())
    if has_errors:
        show(["Some questions or checks failed. Run the same command to retry only those."])
    show(_next_step(arguments.out, trials, choices))
    return int(has_errors)


def _scored(trial: Trial) -> Results:
    results = with_known_labels(trial.job().run())
    return save_run(results, trial.folder)[0]


def _next_step(folder: Path, trials: list[Trial], choices: Choices) -> list[str]:
    if len(trials) == 1:
        return []
    has_judges = any(key.split(".")[0] in ("judge", "scoring", "rules") for key in choices)
    said = [f"Next: ragtriage compare {shlex.quote(str(folder))}{' --judges' * has_judges}"]
    if others := set(run_folders(folder)) - {trial.folder for trial in trials}:
        said.append(
            f"That folder also holds {counted(len(others), 'run')} of an earlier sweep, which "
            "would be compared too."
        )
    return said
