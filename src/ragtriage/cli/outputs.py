"""Running a scoring command's jobs, and where it puts their runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ragtriage.analysis.labelling import with_known_labels
from ragtriage.analysis.statistics import statistics
from ragtriage.base.errors import UserError
from ragtriage.base.files import write_text
from ragtriage.report.flat import FORMATS
from ragtriage.report.run_report import closing_summary, estimate_summary
from ragtriage.report.saving import save_run
from ragtriage.report.terminal import show
from ragtriage.runs.draws import drawing
from ragtriage.runs.folder import check_run_folder
from ragtriage.runs.job import Job
from ragtriage.runs.label_store import known_labels
from ragtriage.runs.reading_notes import nothing_applies
from ragtriage.runs.results import Results
from ragtriage.runs.staging import check_writable


@dataclass(frozen=True)
class Outputs:
    """A run folder, single files named after `base`, or both. `source` is the command's input."""

    source: Path
    has_folder: bool = True
    chosen_folder: Path | None = None
    base: Path | None = None
    formats: Sequence[str] = ()

    def check(self, job: Job) -> None:
        """Fail now, rather than after the judge has been paid."""
        if folder := self._folder(job):
            check_run_folder(folder)
        known_labels(job.settings.cache.folder, folder)
        for path in self._files.values():
            check_writable(path.parent)
            if path.resolve() == self.source.resolve():
                raise UserError(f"The export {path} would replace the input. Choose another name.")

    def write(self, job: Job, results: Results) -> None:
        results = with_known_labels(results)
        if folder := self._folder(job):
            results, tables = save_run(results, folder)
        else:
            tables = statistics(results)
        for name, path in self._files.items():
            write_text(path, FORMATS[name](results, tables))
        show(closing_summary(results, tables))
        show([f"Wrote {path}" for path in self._files.values()])
        if folder:
            show([f"Report: {folder}"])
        if said := nothing_applies(job.samples, job.source, job.records):
            show([said])

    @property
    def _files(self) -> dict[str, Path]:
        return {name: Path(f"{self.base}.{name}") for name in self.formats if self.base}

    def _folder(self, job: Job) -> Path | None:
        return (self.chosen_folder or Path("reports", job.name)) if self.has_folder else None


Work = Sequence[tuple[Job, Outputs]]


def run_all(work: Work, no_cache: bool, dry_run: bool = False) -> int:
    """Returns the exit code. With `no_cache` the jobs are one draw, so equal requests still go once."""
    if not no_cache:
        return _exit_code(_run(work, dry_run))
    first, outputs = work[0]
    with drawing(first, outputs.chosen_folder or outputs.base) as draw:
        finished = _run([(draw.of(job), outputs) for job, outputs in work], dry_run)
        if any(draw.may_go_on(results.scores) for results in finished):
            show(["Some requests got no answer. Run the same command to retry only those, once."])
        elif not dry_run:
            draw.finish()
    return _exit_code(finished)


def _run(work: Work, dry_run: bool) -> list[Results]:
    if dry_run:
        for job, _ in work:
            job.warn()
            show([*job.reading_notes(), *estimate_summary(job.samples.height, job.estimate())])
        return []
    for job, outputs in work:
        outputs.check(job)
    finished = []
    for job, outputs in work:
        finished.append(job.run())
        outputs.write(job, finished[-1])
    return finished


def _exit_code(finished: list[Results]) -> int:
    return int(any(results.errors for results in finished))
