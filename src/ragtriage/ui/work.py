"""The two things that the app does in the background. Each is saved when it ends."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ragtriage.analysis.labelling import with_known_labels
from ragtriage.api.fitting import fitted
from ragtriage.api.listing import listed_runs
from ragtriage.base.console import note, progress
from ragtriage.base.errors import UserError
from ragtriage.base.messages import Setting
from ragtriage.config.composing import load_settings
from ragtriage.report.saving import save_run
from ragtriage.report.score_sections import spending
from ragtriage.runs.folder import check_run_folder
from ragtriage.runs.job import Job
from ragtriage.runs.staging import check_writable
from ragtriage.ui import places, tasks
from ragtriage.ui.tasks import Task


def start_run(job: Job, api_key: str | None = None) -> Task:
    """Only the same run again may take an earlier one's place, as to retry its errors."""
    folder = places.runs_folder() / job.name
    for earlier in listed_runs(places.runs_folder()).values():
        if earlier.key != job.key and folder.exists() and earlier.folder.samefile(folder):
            raise _taken("run", job.name)
    check_run_folder(folder)
    with suppress(OSError):
        folder.rmdir()  # if the check made it: a run that fails leaves nothing

    def work() -> None:
        with progress("Scoring", job.rows) as advance:
            results = with_known_labels(job.run(advance))
        with progress("Making the report", 0):
            save_run(results, folder)

    return tasks.start("run", job.name, work, api_key)


def start_fit(name: str, runs: Sequence[Path], only: str | None, api_key: str | None) -> Task:
    """A profile is never replaced, since runs name it."""
    load_settings({"run.name": name})  # it has the same rule: one name, and no path
    if (file := places.profile_file(name)).exists():
        raise _taken("profile", name)
    check_writable(file.parent)

    def work() -> None:
        found = fitted(runs, only, api_key)
        found.save(file)
        if found._spent:
            note(f"Spent: {spending(found._spent)}.")

    return tasks.start("profile", name, work, api_key)


def _taken(what: str, name: str) -> UserError:
    return UserError(f"Another {what} is called “{name}”. Type another ", Setting("run.name"), ".")
