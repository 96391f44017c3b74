"""Measure the local judge on conversations and citations, against people's labels.

python -m benchmarks.conversations DATA_DIR [cache.dir=...]
"""

from __future__ import annotations

import sys
from typing import Any

import polars as pl

import ragtriage
from benchmarks.accuracy import agreement, rows_of
from ragtriage.config.composing import parse_overrides


def main(folder: str, *settings: str) -> None:
    overrides = parse_overrides(settings)
    turns = rows_of(folder, "mtrag")
    for name, rows in (("with", turns), ("without", _without_history(turns))):
        run = ragtriage.evaluate(rows, ["strict_faithfulness"], overrides=overrides)
        print(f"mtrag {name} its history: {agreement(run, 'spearman')}")
    turns = rows_of(folder, "mtrag_un")
    for name, rows in (("with", turns), ("without", _without_history(turns))):
        run = ragtriage.evaluate(rows, overrides=overrides)
        outcomes = run.samples.join(run.diagnoses, on="id").group_by("answerability")
        shares = ((pl.col("outcome") == one).mean().alias(one) for one in ("pass", "fail"))
        print(f"mtrag_un {name} its history: {outcomes.agg(pl.len(), *shares)}")


def _without_history(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{key: value for key, value in row.items() if key != "history"} for row in rows]


if __name__ == "__main__":
    main(*sys.argv[1:])
