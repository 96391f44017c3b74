"""What a fit found, for the command line and the app."""

from __future__ import annotations

import polars as pl

from ragtriage.analysis.fitting import trial
from ragtriage.judges.fitted import Fitted
from ragtriage.report.document import Block, Table

_EXPLAINED = {
    trial.TOO_FEW: (
        f"Too few labels: a fit needs {trial.FEWEST_LABELS}, with good ones and bad ones on "
        f"{trial.FEWEST_OF_A_SIDE} questions each."
    ),
    trial.NO_GAIN: "No gain: the fit was no better on labels that it had not seen, or only by luck.",
    trial.CANNOT_LEARN: "Cannot learn: the local judge has no weights of its own for that metric.",
}
_COLUMNS = {
    "judge": "Judge",
    "metrics": "Metrics",
    "taught_by": "Taught by",
    "good": "Good",
    "bad": "Bad",
    "before": "Before",
    "after": "After",
    "result": "Result",
}


def fit_summary(profile: Fitted) -> list[Block]:
    if not profile.measured:
        return []
    rows = [{title: row.get(name) for name, title in _COLUMNS.items()} for row in profile.measured]
    results = [row["Result"] for row in rows]
    return [
        Table(pl.DataFrame(rows, infer_schema_length=None)),
        "Agreement is balanced accuracy. After the fit, it is cross-validated by question.",
        *(text for result, text in _EXPLAINED.items() if result in results),
    ]


def is_used(profile: Fitted) -> bool:
    """Whether it changes any judge."""
    return bool(profile.local or profile.examples)
