"""Measure the shipped local judge on data that no part of its training or calibration has seen.

python -m benchmarks.unseen DATA_DIR [conversations|preferences|benchmark|cases|languages]...
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

import polars as pl

import ragtriage
from benchmarks.cases import FILES, cases_in, misjudgements, scored
from ragtriage.config.composing import load_settings
from ragtriage.samples.datasets import build_dataset
from training.figures import figure
from training.rows import lines_of
from training.written import KEPT_APART

_OUTCOMES = [(pl.col("outcome") == one).mean().alias(one) for one in ("pass", "fail", "unsure")]


def conversations(data: Path) -> None:
    """Every answer of mtrag_un is good, so each failure is a false alarm."""
    turns = lines_of(data / "mtrag_un.jsonl")
    run = ragtriage.evaluate(turns)
    stances = run.scores.filter(metric="answer_relevance").select(
        "id", stance=pl.col("details").str.json_path_match("$.stance")
    )
    seen = ((pl.col("stance") == one).mean().alias(one) for one in ("declines", "asks_back"))
    rows = run.samples.join(run.diagnoses, on="id").join(stances, on="id")
    table = rows.group_by("answerability").agg(pl.len(), *_OUTCOMES, *seen)
    print("mtrag_un", table.sort("answerability"))


def preferences(data: Path) -> None:
    """People said how much more complete the second of two answers is."""
    run = ragtriage.evaluate(
        data / "ragchecker.jsonl",
        ["factual_correctness"],
        overrides={"scoring.factual_mode": "recall"},
    )
    gains = (pl.col(name).sort_by("place").diff().last() for name in ("score", "ragchecker_recall"))
    rows = run.samples.join(run.scores, on="id").group_by("question_id")
    pairs = rows.agg(*gains, pl.col("preference").last()).drop_nulls()
    found = pairs.select(pl.corr(name, "preference") for name in ("score", "ragchecker_recall"))
    print(f"Pearson's r with the preferences of ragchecker, on {pairs.height} pairs", found)


def benchmark(data: Path) -> None:
    run = ragtriage.evaluate(build_dataset(load_settings())[0])
    coverage = run.scores.filter(metric="retrieval_coverage")["score"].mean()
    table = run.samples.join(run.diagnoses, on="id").group_by("variant").agg(*_OUTCOMES)
    print(f"The starter benchmark has a coverage of {coverage!s:.4}", table.sort("variant"))


def cases(data: Path) -> None:
    for file in FILES:
        run = scored(own := cases_in(file))
        wrong = {case["id"]: found for case in own if (found := list(misjudgements(run, case)))}
        print(f"{file.name}: {len(own) - len(wrong)} of {len(own)} are judged rightly")
        for id, found in wrong.items():
            print(f"  {id}:", *found)


def languages(data: Path) -> None:
    """These examples are model-written and model-labelled."""
    items = [
        {
            "question": "?",
            "question_id": str(n),
            "contexts": [line["source"]],
            "answer": text,
            "label": label,
        }
        for n, line in enumerate(lines_of(KEPT_APART))
        for key, label in (("supported", 1.0), ("unsupported", 0.0))
        for text in line[key]
    ]
    run = ragtriage.evaluate(items, ["strict_faithfulness"])
    rows = run.samples.join(run.scores, on="id").with_columns(group="question_id")
    print("Claims in other languages", json.dumps(figure(rows)))


def main(folder: str, *names: str) -> None:
    for measure in (conversations, preferences, benchmark, cases, languages):
        if measure.__name__ in names or not names:
            measure(Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
