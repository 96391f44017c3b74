"""Small model-written, model-labelled cases, each with the scores or the cause that it should get."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ragtriage
from training.rows import lines_of

Case = dict[str, Any]
FILES = sorted((Path(__file__).parents[1] / "tests/data").glob("cases*.jsonl"))


def cases_in(*files: Path) -> list[Case]:
    return [case for file in files for case in lines_of(file)]


def scored(cases: list[Case], overrides: dict[str, Any] | None = None) -> ragtriage.Run:
    items = [{key: value for key, value in case.items() if "expect" not in key} for case in cases]
    return ragtriage.evaluate(items, overrides=overrides, agentic=True)


def misjudgements(run: ragtriage.Run, case: Case) -> Iterator[str]:
    for metric, expected in case.get("expect", {}).items():
        row = run.scores.filter(id=case["id"], metric=metric).row(0, named=True)
        if expected == "not_applicable":
            is_right = row["status"] == expected
        else:
            is_right = row["status"] == "ok" and expected[0] <= row["score"] <= expected[1]
        if not is_right:
            yield f"{metric} is {row['score']}, not {expected}. {row['explanation']}"
    diagnosis = run.diagnoses.filter(id=case["id"]).row(0, named=True)
    if (cause := case.get("expect_cause", diagnosis["cause"])) != diagnosis["cause"]:
        yield f"The cause is {diagnosis['cause']}, not {cause}. {diagnosis['evidence']}"
