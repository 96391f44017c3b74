"""A finished run, as the library hands it to users."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path

import polars as pl

from ragtriage.analysis.outcomes import Outcomes, outcomes_of
from ragtriage.analysis.statistics import Tables, statistics
from ragtriage.runs.folder import read_run
from ragtriage.runs.results import Results


class Run:
    """Its tables are polars frames, with the columns of the files in a run folder."""

    def __init__(self, results: Results) -> None:
        self._results = results

    @property
    def outcomes(self) -> Outcomes:
        """The headline. It has `passed`, `failed`, `unsure`, `pass_rate`, `ci_low` and `ci_high`."""
        return outcomes_of(self.diagnoses, self.samples)

    @property
    def samples(self) -> pl.DataFrame:
        return self._results.samples

    @property
    def scores(self) -> pl.DataFrame:
        """One row for each id and metric."""
        return self._results.scores

    @property
    def diagnoses(self) -> pl.DataFrame:
        """One row for each id, with its `outcome` and its `cause`."""
        return self._tables["diagnoses"]

    def summary(self) -> pl.DataFrame:
        """One row for each metric: the three counts, the mean, its spread and its interval."""
        return self._tables["summary"]

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the run folder, report included."""
        from ragtriage.report.saving import save_run

        save_run(self._results, Path(folder), self._tables, self._updates(Path(folder)))
        return Path(folder)

    def _updates(self, folder: Path) -> bool:
        return False

    @cached_property
    def _tables(self) -> Tables:
        return statistics(self._results)

    def __repr__(self) -> str:
        metrics = ", ".join(self._results.metrics)
        return f"<Run: {self.outcomes}. Scored for {metrics}; {self._results.errors} errors>"


def load_run(folder: str | os.PathLike[str]) -> Run:
    """Open a run folder."""
    return Run(read_run(Path(folder)))


RunOrFolder = Run | str | os.PathLike[str]


def results_of(run: RunOrFolder) -> Results:
    return run._results if isinstance(run, Run) else read_run(Path(run))
