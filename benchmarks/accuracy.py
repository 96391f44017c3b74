"""Measure the local judge against people's labels, and record what every report then states.

python -m benchmarks.accuracy DATA_DIR [cache.dir=...]
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import ragtriage
from ragtriage.analysis.agreement import rank_correlation
from ragtriage.config.composing import load_settings, parse_overrides
from ragtriage.judges.factory import set_up
from ragtriage.judges.local.setup import MEASURED
from ragtriage.metrics.registry import resolve

SETS = {
    "ragtruth_qa": ["strict_faithfulness"],
    "ragtruth_summary": ["strict_faithfulness"],
    "expertqa": ["citation_precision"],
    "clapnq": ["retrieval_coverage", "retrieval_relevance"],
    "mtrag": ["strict_faithfulness", "answer_completeness", "answer_relevance", "clarity"],
}
# A row of clapnq has one passage, and one of expertqa is one sentence with all that it cites.
_SAME_LABEL = {
    "clapnq": ("retrieval_coverage", "retrieval_relevance"),
    "expertqa": ("strict_faithfulness", "citation_precision"),
}


def rows_of(folder: str, name: str) -> list[dict[str, Any]]:
    rows = list(map(json.loads, Path(folder, f"{name}.jsonl").read_bytes().splitlines()))
    if name in _SAME_LABEL:
        given, implied = _SAME_LABEL[name]
        return [row | {f"label_{implied}": row[f"label_{given}"]} for row in rows]
    return rows


def agreement(run: ragtriage.Run, measure: str) -> list[dict[str, Any]]:
    """One row for each metric that has labels."""
    if (table := ragtriage.audit(run).agreement) is None:
        sys.exit("The data has no label_ column for these metrics.")
    return [
        {key: row[key] for key in ("metric", "measure", "n")}
        | {key: round(row[key], 3) for key in ("value", "ci_low", "ci_high", "no_score_share")}
        for row in table.filter(measure=measure).iter_rows(named=True)
    ]


def main(folder: str, *overrides: str) -> None:
    measured = []
    for name, metrics in SETS.items():
        run = ragtriage.evaluate(
            rows_of(folder, name), metrics, overrides=parse_overrides(overrides)
        )
        for row in agreement(run, "spearman" if name == "mtrag" else "balanced_accuracy_all_rows"):
            print(name, row)
            measured.append({"set": name, **row})
        if name == "mtrag":
            scored = run.samples.join(
                run.scores.filter(metric="strict_faithfulness", status="ok"), on="id"
            )
            theirs = rank_correlation(
                scored["ragas_faithfulness"], scored["label_strict_faithfulness"]
            )
            print(f"mtrag ragas_faithfulness spearman on the same {scored.height} rows: {theirs}")
    asked = resolve(metric for metrics in SETS.values() for metric in metrics)
    judge = set_up(load_settings().judge).identity(
        [kind for metric in asked for kind in metric.asks]
    )
    recorded = {"versions": judge["versions"], "measured": measured}
    MEASURED.write_text(json.dumps(recorded, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
