"""Samples in the formats that other tools read."""

from __future__ import annotations

import json
from pathlib import Path

import polars as pl

from ragtriage.base.files import write_text
from ragtriage.samples.table import AS_READ

_RAGAS_NAMES = {
    "question": "user_input",
    "contexts": "retrieved_contexts",
    "answer": "response",
    "context_ids": "retrieved_context_ids",
}


def write_exports(samples: pl.DataFrame, jsonl: Path, ragas_json: Path) -> None:
    used = samples.select(
        column for column in samples if column.count() and not column.name.endswith(AS_READ)
    )
    write_text(jsonl, used.write_ndjson())
    records = json.loads(used.rename(_RAGAS_NAMES, strict=False).write_json())
    write_text(ragas_json, json.dumps(records, indent=1, ensure_ascii=False) + "\n")
