"""Runs compared, as the library offers it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ragtriage.analysis.comparison import differences
from ragtriage.analysis.judges_compared import Named, compare_judges
from ragtriage.analysis.lineup import line_up
from ragtriage.analysis.naming import names_of
from ragtriage.analysis.standings import BEST, TIED, standings
from ragtriage.api.run import Run, RunOrFolder, results_of
from ragtriage.base.errors import UserError
from ragtriage.report.comparison_report import comparison_report
from ragtriage.report.document import Document
from ragtriage.report.judges_report import judges_report
from ragtriage.report.saving import save_document
from ragtriage.report.standings_report import standings_report
from ragtriage.runs.finding import runs_named
from ragtriage.runs.setups import setup_of

MOST_RUNS = 200


class Compared:
    """`settings` has a row for each run, and a column for each setting that differs."""

    _document: Document

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write compare.md and compare.html, with their figures and tables."""
        save_document(self._document, Path(folder), "compare")
        return Path(folder)


class Ranking(Compared):
    """`best` is the name of the run with the highest mean, and `tied` has those of the runs that may
    be as good. `runs` has a row for each, the best first, and `means` one for each run and metric."""

    def __init__(self, named: Sequence[Named], by: str | None) -> None:
        self._lineup = line_up([run for _, run in named])
        self._names = names_of([name for name, _ in named], [setup_of(run) for _, run in named])
        self._standings = found = standings(self._lineup, self._names, by)
        self.runs, self.means, self.settings = found.runs, found.means, self._names.settings
        [self.best], self.tied = ([run["name"] for run in found.of(one)] for one in (BEST, TIED))
        self._document = self._report()

    def _report(self) -> Document:
        return standings_report(self._lineup, self._names, self._standings)

    def __repr__(self) -> str:
        return f"<Ranking of {self.runs.height} runs. Best: {self.best}. Tied: {len(self.tied)}>"


class Comparison(Ranking):
    """B against A. `outcomes` has the items whose outcome or cause changed, with the worst first.
    `metrics` has the paired differences, `items` each score that changed, and `causes` the count of
    each cause in both. `passes_gate` says whether B would pass a gate whose baseline was A and never
    varied, and is None if that gate would refuse B."""

    def _report(self) -> Document:
        found = differences(self._lineup)
        self.outcomes, self.causes = found.moves, found.causes
        self.metrics, self.items = found.metrics, found.items
        self.passes_gate = None if isinstance(found.gate, str) else found.gate.passed
        self._headlines = found.outcomes
        return comparison_report(found, self._lineup, self._names, self._standings)

    def __repr__(self) -> str:
        a, b = self._headlines
        return f"<Comparison. A: {a}. B: {b}>"


class JudgeComparison(Compared):
    """Its tables are `judges`, `means`, `agreement` on outcomes, `correlations` of scores, and the
    `detection` of each variant, which is None if the samples have no variants."""

    def __init__(self, named: Sequence[Named]) -> None:
        found = compare_judges(named)
        self.judges, self.means, self.settings = found.judges, found.means, found.names.settings
        self.agreement, self.correlations = found.agreement, found.correlations
        self.detection = found.detection
        self._document = judges_report(found)


def compare(
    a: RunOrFolder, b: RunOrFolder, *more: RunOrFolder, by: str | None = None, judges: bool = False
) -> Any:
    """Say which run is best `by` a metric, or else by the pass rate. Two runs are also compared item
    by item. Each is a Run, its folder, or the name of a DVC experiment.

    Runs on different scales are refused, unless `judges` asks to compare their judges.
    """
    return compared([a, b, *more], by, judges)


def compared(given: Sequence[RunOrFolder], by: str | None = None, judges: bool = False) -> Compared:
    named = [run for one in given for run in _named(one)]
    if not 2 <= len(named) <= MOST_RUNS:
        raise UserError(f"A comparison takes from 2 to {MOST_RUNS} runs, and found {len(named)}.")
    if not judges:
        return (Comparison if len(named) == 2 else Ranking)(named, by)
    if by:
        raise UserError("Judges are not ranked by a metric: a higher mean is only a milder judge.")
    return JudgeComparison(named)


def document_of(comparison: Compared) -> Document:
    return comparison._document


def _named(run: RunOrFolder) -> list[Named]:
    """Two runs of one experiment have one name, so their times tell them apart."""
    if not isinstance(run, Run):
        return runs_named(os.fspath(run))
    results = results_of(run)
    return [(f"{results.manifest['name']} of {results.manifest['created']}", results)]
