"""Measure the local judge against people's labels, and record what every report then states.

python -m benchmarks.accuracy DATA_DIR [cache.dir=...]
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

import ragtriage
from ragtriage.analysis.agreement import rank_correlation
from ragtriage.config.composing import load_settings, parse_overrides
from ragtriage.judges.factory import set_up
from ragtriage.judges.local.setup import MEASURED
from ragtriage.metrics.registry import resolve

SETS = {
    "ragtruth_qa": ["strict_faithfulness"],
    "ragtruth_summary": ["strict_faithfulness"],
    "clapnq": ["retrieval_coverage", "retrieval_relevance"],
    "mtrag": ["strict_faithfulness", "answer_completeness", "answer_relevance", "clarity"],
}


def main(folder: str, *overrides: str) -> None:
    measured = []
    for name, metrics in SETS.items():
        rows = [
            json.loads(line) for line in Path(folder, f"{name}.jsonl").read_bytes().splitlines()
        ]
        if name == "clapnq":  # each row has one passage, which is relevant if it answers
            rows = [
                row | {"label_retrieval_relevance": row["label_retrieval_coverage"]} for row in rows
            ]
        run = ragtriage.evaluate(rows, metrics, overrides=parse_overrides(overrides))
        if (agreement := ragtriage.audit(run).agreement) is None:
            sys.exit(f"{name}.jsonl has no label_ column for {', '.join(metrics)}.")
        for row in agreement.iter_rows(named=True):
            numbers = {
                key: round(row[key], 3) for key in ("value", "ci_low", "ci_high", "no_score_share")
            }
            print(name, row["metric"], row["measure"], row["n"], numbers)
            if row["measure"] == ("spearman" if name == "mtrag" else "balanced_accuracy_all_rows"):
                measured.append(
                    {
                        "set": name,
                        **{key: row[key] for key in ("metric", "measure", "n")},
                        **numbers,
                    }
                )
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
