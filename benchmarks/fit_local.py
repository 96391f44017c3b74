"""Fit the local judge's coefficients to people's labels, and cross-validate them by question.

python -m benchmarks.fit_local DATA_DIR [cache.dir=...]

DATA_DIR holds ragtruth_qa.jsonl, ragtruth_summary.jsonl and clapnq.jsonl. It rewrites the weights
in the local judge's profile.json.
"""

from __future__ import annotations

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import GroupKFold

from ragtriage.config.composing import load_settings, parse_overrides
from ragtriage.judges.cache import Cache
from ragtriage.judges.kinds.claims import ClaimsQuestion
from ragtriage.judges.local.claims import check_statements
from ragtriage.judges.local.evidence import units_of
from ragtriage.judges.local.needs import Need, needs
from ragtriage.judges.local.passages import best_passage
from ragtriage.judges.local.profile import SHIPPED, shipped_profile
from ragtriage.judges.local.steps import Runner, Steps

PROFILE = shipped_profile()


@dataclass
class Example:
    """A labelled row. It is called good if no rule rejects it and the model passes all its parts."""

    source: str
    question: str
    good: bool
    parts: list[tuple[dict[str, float], bool]]
    rejected: bool = False


def answer_example(source: str, row: dict[str, Any]) -> Steps[Example]:
    checked = yield from check_statements(
        ClaimsQuestion(row["question"], row["answer"], tuple(row["contexts"])), PROFILE
    )
    example = Example(source, row["question_id"], row["label_strict_faithfulness"] == 1, [])
    for part, check in checked:
        marked = any(
            start < part.span.end and end > part.span.start
            for start, end in row["unsupported_spans"]
        )
        if check.features:
            example.parts.append((check.features, not marked))
        example.rejected |= check.contradicted or (
            check.verdict == "unsupported" and not check.features
        )
    return example


def passage_example(source: str, row: dict[str, Any]) -> Steps[Example]:
    need = next(iter(needs(row["question"])), Need(row["question"], "open"))
    finding = yield from best_passage(need, units_of(row["contexts"]), PROFILE)
    good = row["label_retrieval_coverage"] == 1
    return Example(source, row["question"], good, [(finding.features, good)])


def fit(examples: list[Example]) -> dict[str, float]:
    """A logistic model of the parts, with its bias moved to where whole rows are told apart best."""
    parts = [part for example in examples for part in example.parts]
    names = list(parts[0][0])
    model = LogisticRegression(max_iter=1000).fit(
        [[f[n] for n in names] for f, _ in parts], [g for _, g in parts]
    )
    fitted = dict(zip(names, model.coef_[0].tolist(), strict=True))
    found = margins(examples, fitted | {"bias": 0.0})
    biases = np.arange(-6, 6, 0.05)
    accuracy = [
        np.mean(list(by_source(examples, found + b >= 0, balanced_accuracy_score).values()))
        for b in biases
    ]
    smoothed = np.convolve(accuracy, np.hanning(17), "same")  # the single best cut is mostly luck
    return {
        name: round(value, 3)
        for name, value in ({"bias": float(biases[smoothed.argmax()])} | fitted).items()
    }


def margins(examples: list[Example], model: dict[str, float]) -> Any:
    def margin(features: dict[str, float]) -> float:
        return model["bias"] + sum(model[name] * value for name, value in features.items())

    return np.array(
        [-99 if e.rejected else min((margin(f) for f, _ in e.parts), default=99) for e in examples]
    )


def by_source(examples: list[Example], values: Any, measure: Any) -> dict[str, float]:
    source, good = np.array([e.source for e in examples]), np.array([e.good for e in examples])
    return {
        name: measure(good[source == name], values[source == name])
        for name in dict.fromkeys(source.tolist())
    }


def cross_validate(examples: list[Example]) -> None:
    held_out = np.zeros(len(examples))
    for train, test in GroupKFold(5).split(examples, groups=[e.question for e in examples]):
        held_out[test] = margins([examples[i] for i in test], fit([examples[i] for i in train]))
    areas = by_source(examples, held_out, roc_auc_score)
    for source, accuracy in by_source(examples, held_out >= 0, balanced_accuracy_score).items():
        print(
            f"{source}, cross-validated: balanced accuracy {accuracy:.3f}, "
            f"AUROC of the weakest part {areas[source]:.3f}"
        )


def main(folder: str, *overrides: str) -> None:
    runner = Runner(PROFILE, Cache(load_settings(parse_overrides(overrides)).cache.folder))
    fitted = {}
    for model, read, sources in (
        ("claim", answer_example, ("ragtruth_qa", "ragtruth_summary")),
        ("passage", passage_example, ("clapnq",)),
    ):
        tasks = [
            read(source, json.loads(line))
            for source in sources
            for line in Path(folder, f"{source}.jsonl").read_text(encoding="utf-8").splitlines()
        ]
        done = [
            found
            for start in range(0, len(tasks), 50)
            for found, _ in runner.run(tasks[start : start + 50])
        ]
        examples = [found for found in done if isinstance(found, Example)]
        print(f"{model}: {len(examples)} of {len(done)} rows could be read")
        cross_validate(examples)
        fitted[model] = fit(examples)
    refitted = PROFILE.model_copy(update={"weights": fitted})
    SHIPPED.write_text(refitted.model_dump_json(indent=2, exclude_defaults=True) + "\n", "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
