"""Two runs compared, as the library offers it."""

from __future__ import annotations

import os
from pathlib import Path

from ragtriage.analysis.comparison import differences
from ragtriage.api.run import Run, RunOrFolder, results_of
from ragtriage.report.comparison_report import comparison_report
from ragtriage.report.saving import save_comparison


class Comparison:
    """B against A. `outcomes` has the items whose outcome or cause changed, with the worst first.
    `metrics` has the paired differences, `items` each score that changed, and `causes` the count of
    each cause in both. `passes_gate` says whether B would pass a gate whose baseline was A and never
    varied, and is None if that gate would refuse B."""

    def __init__(self, a: RunOrFolder, b: RunOrFolder) -> None:
        found = differences(results_of(a), results_of(b))
        self.outcomes, self.causes = found.moves, found.causes
        self.metrics, self.items = found.metrics, found.items
        self.passes_gate = None if isinstance(found.gate, str) else found.gate.passed
        self._headlines = found.outcomes
        self._document = comparison_report(found, _name(a), _name(b))

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write compare.md and compare.html, with their figure and tables."""
        save_comparison(self._document, Path(folder))
        return Path(folder)

    def __repr__(self) -> str:
        a, b = self._headlines
        return f"<Comparison. A: {a}. B: {b}>"


def compare(a: RunOrFolder, b: RunOrFolder) -> Comparison:
    """Compare two runs, or run folders, item by item. Runs on different scales are refused."""
    return Comparison(a, b)


def _name(run: RunOrFolder) -> str:
    """Two runs of one experiment have one name, so their times tell them apart."""
    if not isinstance(run, Run):
        return str(run)
    manifest = results_of(run).manifest
    return f"{manifest['name']} of {manifest['created']}"
