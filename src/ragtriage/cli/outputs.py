"""Where a scoring command puts its run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ragtriage.analysis.statistics import statistics
from ragtriage.base.errors import UserError
from ragtriage.base.files import write_text
from ragtriage.cli.terminal import show
from ragtriage.report.flat import FORMATS
from ragtriage.report.folder import check_run_folder, write_run
from ragtriage.report.run_report import closing_summary
from ragtriage.runs.results import Results
from ragtriage.runs.staging import check_writable


@dataclass(frozen=True)
class Outputs:
    """A run folder, single files named after `base`, or both."""

    folder: Path | None
    base: Path | None = None
    formats: Sequence[str] = ()

    @property
    def _files(self) -> dict[str, Path]:
        return {name: Path(f"{self.base}.{name}") for name in self.formats if self.base}

    def check(self, source: Path) -> None:
        """Fail now, rather than after the judge has been paid."""
        if self.folder:
            check_run_folder(self.folder)
        for path in self._files.values():
            check_writable(path.parent)
            if path.resolve() == source.resolve():
                raise UserError(f"The export {path} would replace the input. Choose another name.")

    def finish(self, results: Results) -> int:
        """Write and sum up a run, and return the command's exit code."""
        tables = statistics(results)
        if self.folder:
            write_run(results, tables, self.folder)
        for name, path in self._files.items():
            write_text(path, FORMATS[name](results, tables))
        show(closing_summary(results, tables))
        show([f"Wrote {path}" for path in self._files.values()])
        if self.folder:
            show([f"Report: {self.folder}"])
        return int(results.errors > 0)
