"""Measure the LLM judge's prompts through batches, which hold no labels.

python -m benchmarks.prompts DATA_DIR BATCH_DIR [judge.model=NAME]...

It writes a batch into a folder of BATCH_DIR for each measure, and prints the figures of those that
have all their replies. The replies take two rounds.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import polars as pl

import ragtriage
from ragtriage.analysis.agreement import agreement
from ragtriage.config.composing import load_settings, parse_overrides
from ragtriage.metrics.ragas import ragas_metrics
from ragtriage.runs.preparing import prepare
from ragtriage.samples.datasets import build_dataset

# The set, its metric, and how many rows of each label are drawn.
_LABELLED = (
    ("ragtruth_qa", "strict_faithfulness", 30),
    ("ragtruth_summary", "strict_faithfulness", 15),
    ("ragtruth_json", "strict_faithfulness", 15),
    ("clapnq", "retrieval_coverage", 30),
    ("evouna", "factual_correctness", 30),
)
_BENCHMARK_ITEMS = 50
Overrides = dict[str, Any]


def against_people(file: Path, metric: str, of_each: int, overrides: Overrides) -> None:
    lines, label = list(map(json.loads, file.read_bytes().splitlines())), f"label_{metric}"
    drawn = [
        line
        for value in (0, 1)
        for line in Random(0).sample([line for line in lines if line[label] == value], of_each)
    ]
    job = prepare(drawn, [metric], overrides=overrides)
    scores = job.run(lambda rows: None).scores
    labels = job.samples.select("id", group="question_id", label=pl.col(label).cast(pl.Float64))
    passing = job.metrics[0].traits.pass_mark(job.settings.diagnosis)
    figures = agreement(labels.join(scores, on="id"), passing, job.settings.stats)
    [found] = (one for one in figures if one["measure"] == "balanced_accuracy_all_rows")
    print(
        f"{file.stem}, {metric}, {found['n']} rows: balanced accuracy {found['value']:.2f} "
        f"[{found['ci_low']:.2f}, {found['ci_high']:.2f}], {(scores['status'] == 'error').sum()} errors"
    )


def by_variant(data: Path, system: str, overrides: Overrides) -> None:
    """An answer is flagged if its faithfulness is under 1."""
    dataset = {"dataset": "strategyqa", "dataset.path": data / "strategyqa_train.json"}
    items = build_dataset(load_settings(dataset))[0].head(_BENCHMARK_ITEMS)
    job = prepare(items, ["strict_faithfulness"], overrides=overrides)
    if system == "ragas":
        found = job.score_with_ragas(ragas_metrics(["faithfulness"]), lambda rows: None)
    else:
        found = job.score(job.metrics, lambda rows: None)
    rows = items.join(found.scores, on="id").group_by("variant", maintain_order=True)
    counts = rows.agg(
        items=pl.len(),
        flagged=(pl.col("score") < 1).sum(),
        no_score=pl.col("score").null_count(),
        errors=(pl.col("status") == "error").sum(),
        mean=pl.mean("score"),
    )
    print(f"The benchmark, by {system}", counts)


def main(data: str, folder: str, *words: str) -> int:
    measures: dict[str, Callable[[Overrides], None]] = {
        name: partial(against_people, Path(data, f"{name}.jsonl"), metric, of_each)
        for name, metric, of_each in _LABELLED
    }
    measures |= {name: partial(by_variant, Path(data), name) for name in ("ragtriage", "ragas")}
    code = 0
    for name, measure in measures.items():
        places = {"judge.batch.dir": Path(folder, name), "cache.dir": Path(folder, "cache")}
        try:
            measure({"judge": "openai", **parse_overrides(words), **places})
        except ragtriage.RepliesAwaited as awaited:
            print(awaited)
            code = 3
    return code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
