"""A finished run, as the library hands it to users."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path

import polars as pl

from ragtriage.analysis.statistics import Tables, statistics
from ragtriage.runs.results import Results, read_results


class Run:
    """Its tables are polars frames, with the columns of the files in a run folder."""

    def __init__(self, results: Results) -> None:
        self._results = results

    @property
    def samples(self) -> pl.DataFrame:
        return self._results.samples

    @property
    def scores(self) -> pl.DataFrame:
        """One row for each id and metric."""
        return self._results.scores

    @property
    def diagnoses(self) -> pl.DataFrame:
        """One row for each id."""
        return self._tables["diagnoses"]

    def summary(self) -> pl.DataFrame:
        """One row for each metric: the three counts, the mean, its spread and its interval."""
        return self._tables["summary"]

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the run folder, report included."""
        from ragtriage.report.folder import write_run

        write_run(self._results, self._tables, Path(folder))
        return Path(folder)

    @cached_property
    def _tables(self) -> Tables:
        return statistics(self._results)

    def __repr__(self) -> str:
        metrics = ", ".join(self._results.metrics)
        return f"<Run of {self.samples.height} items: {metrics}; {self._results.errors} errors>"


def load_run(folder: str | os.PathLike[str]) -> Run:
    """Open a run folder."""
    return Run(read_results(Path(folder)))


RunOrFolder = Run | str | os.PathLike[str]


def results_of(run: RunOrFolder) -> Results:
    return run._results if isinstance(run, Run) else read_results(Path(run))
