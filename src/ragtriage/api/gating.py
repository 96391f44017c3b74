"""A run held to its baseline and its floors, as the library offers it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ragtriage.analysis.baseline import read_baseline
from ragtriage.analysis.gating import Demands, Gated, run_gate
from ragtriage.analysis.regressions import LEAST_OVERLAP
from ragtriage.api.run import RunOrFolder, results_of
from ragtriage.report import markdown
from ragtriage.report.gate_report import failures, gate_report
from ragtriage.report.junit import junit


class GateResult:
    """True if the run passed. `failures` says why not, and `checks` has each figure that was held.
    `markdown` suits a pull request, and `junit` is XML for a CI service."""

    def __init__(self, gated: Gated) -> None:
        self.passed, self.checks, self.failures = gated.passed, gated.checks, failures(gated)
        self.markdown, self.junit = markdown.render(gate_report(gated)), junit(gated)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        """So that `assert ragtriage.gate(...)` says why it failed."""
        return "<Gate passed>" if self.passed else f"<Gate failed: {' '.join(self.failures)}>"


def gate(
    run: RunOrFolder,
    baseline: str | os.PathLike[str] | None = None,
    metrics: Sequence[str] | None = None,
    minimums: Mapping[str, float] | None = None,
    max_errors: int = 0,
    require_keywords: bool = False,
    *,
    min_overlap: float = LEAST_OVERLAP,
) -> GateResult:
    """Hold a run to a file made by `ragtriage baseline`, to floors, or to both.

    `minimums` are the floors, as in `{"pass_rate": 0.9}`. A run that has less than `min_overlap` of
    the baseline's items is refused.
    """
    demands = Demands(metrics or (), minimums or {}, max_errors, require_keywords, min_overlap)
    if baseline is None:
        return GateResult(run_gate(results_of(run), None, demands))
    path = Path(baseline)
    return GateResult(run_gate(results_of(run), read_baseline(path), demands, path))
