"""fit."""

from __future__ import annotations

import shlex
from argparse import Namespace

import polars as pl

from ragtriage.analysis.fitting import trial
from ragtriage.api import fitting
from ragtriage.report.document import Block, Table
from ragtriage.report.score_sections import spending
from ragtriage.report.terminal import show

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


def fit(arguments: Namespace) -> None:
    earlier = fitting.earlier_profile(arguments.out)
    found = fitting.fit(arguments.paths, only=arguments.only)
    found.save(arguments.out)
    results = [row["result"] for row in found._profile.measured]
    blocks: list[Block] = []
    if results:
        blocks += [
            Table(found.agreement.select(pl.col(_COLUMNS)).rename(_COLUMNS)),
            "Agreement is balanced accuracy. After the fit, it is cross-validated by question.",
        ]
    blocks += [text for result, text in _EXPLAINED.items() if result in results]
    if found._spent:
        blocks.append(f"Spent: {spending(found._spent)}.")
    if trial.USED in results:
        blocks.append(
            f"Wrote {arguments.out}. Use it with judge.profile={shlex.quote(str(arguments.out))}"
        )
    elif arguments.only:
        blocks.append(
            f"Wrote {arguments.out}, which changes nothing for the {arguments.only} judge."
        )
    else:
        blocks.append(f"Wrote {arguments.out}, which changes nothing.")
    if earlier.local or earlier.examples:
        blocks.append(
            "It replaces the earlier fit. Each fit starts from the judge as it is shipped."
        )
    show(blocks)
