"""Two runs compared, and a run held to its baseline, as the library offers them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ragtriage.analysis.baseline import read_baseline
from ragtriage.analysis.comparison import changes
from ragtriage.analysis.gating import Outcome, run_gate
from ragtriage.api.run import Run, RunOrFolder, results_of
from ragtriage.report import markdown
from ragtriage.report.comparison_report import comparison_report, gate_report
from ragtriage.report.folder import write_comparison


class Comparison:
    """B against A. `metrics` has the paired differences, `items` each score that changed, and
    `causes` the count of each cause in both."""

    def __init__(self, a: RunOrFolder, b: RunOrFolder) -> None:
        found = changes(results_of(a), results_of(b))

        self.metrics, self.items, self.causes = found.metrics, found.items, found.causes
        self._document = comparison_report(found, _name(a), _name(b))

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write compare.md and compare.html, with their figure and tables."""
        write_comparison(self._document, Path(folder))
        return Path(folder)


class GateResult:
    """True if the run passed. `failures` says why not, and `markdown` suits a pull request."""

    def __init__(self, outcome: Outcome) -> None:
        self.checks, self.failures = outcome.checks, outcome.failures
        self.passed = not outcome.failures
        self.markdown = markdown.render(gate_report(outcome))

    def __bool__(self) -> bool:
        return self.passed


def compare(a: RunOrFolder, b: RunOrFolder) -> Comparison:
    """Compare two runs, or run folders, item by item. Runs on different scales are refused."""
    return Comparison(a, b)


def gate(
    run: RunOrFolder,
    baseline: str | os.PathLike[str],
    metrics: Sequence[str] | None = None,
    minimums: Mapping[str, float] | None = None,
    max_errors: int = 0,
    require_keywords: bool = False,
) -> GateResult:
    """Hold a run to a file made by `ragtriage baseline`."""
    stored = read_baseline(Path(baseline))
    return GateResult(
        run_gate(results_of(run), stored, metrics, minimums or {}, max_errors, require_keywords)
    )


def _name(run: RunOrFolder) -> str:
    """Two runs of one experiment have one name, so their times tell them apart."""
    if not isinstance(run, Run):
        return str(run)
    manifest = results_of(run).manifest
    return f"{manifest['name']} of {manifest['created']}"
