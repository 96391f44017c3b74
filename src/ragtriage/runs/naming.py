"""A run's name: words that a person can read, and a digest of all that makes it another run."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.base.files import checksum, digest
from ragtriage.base.importing import source_file
from ragtriage.config.settings import JudgeSettings, Settings
from ragtriage.judges.cache import cache_scope
from ragtriage.metrics.base import Metric
from ragtriage.samples.digests import table_digest
from ragtriage.scoring.records import Records

_OF_THE_SYSTEM = ("system", "generator_version", "generator_model", "temperature", "top_k")
# In bytes: most file systems take a name of 255.
_LONGEST_WORD = 40
_LONGEST_NAME = 180


def run_key(
    samples: pl.DataFrame,
    source: dict[str, Any],
    settings: Settings,
    metrics: Sequence[Metric],
    judges: Sequence[JudgeSettings],
    records: Records,
    draw_id: str | None,
) -> str:
    """Speed, price and place (concurrency, timeouts, the engine, the cache) make no other run."""
    own_files = (source_file(metric.function) for metric in metrics if metric.source)
    return digest(
        [
            table_digest(samples),
            [source.get(name) for name in _OF_THE_SYSTEM],
            {name: record.scale.model_dump() for name, record in records.items()},
            sorted({checksum(file) for file in own_files if file}),
            list(map(cache_scope, judges)),
            settings.model_dump(include={"scoring", "diagnosis", "stats", "report"}),
            draw_id,
        ]
    )


def run_name(
    data: str, source: dict[str, Any], judge: JudgeSettings, modes: Sequence[str], key: str
) -> str:
    top_k = source.get("top_k") and f"k{source['top_k']}"
    system = [_model(source.get("generator_model")), source.get("generator_version"), top_k]
    system += [f"{name}-{value}" for name, value in source.get("generator_params", {}).items()]
    words = (_word(str(part)) for part in (data, *system, judge.name, _model(judge.model)) if part)
    return f"{_cut('-'.join(filter(None, [*words, *modes])), _LONGEST_NAME)}-{key[:8]}"


def data_name(path: str | os.PathLike[str]) -> str:
    """The file's name, and its folder's if that lies below this one: v1/answers.csv is answers-v1."""
    file = Path(path).expanduser().resolve()
    return f"{file.stem}-{file.parent.name}" if Path.cwd() in file.parent.parents else file.stem


def _model(name: object) -> str:
    return str(name or "").rpartition("/")[2]


def _word(text: str) -> str:
    return _cut(re.sub(r"[^\w.]+", "-", text), _LONGEST_WORD).strip("-.")


def _cut(text: str, longest: int) -> str:
    return text.encode()[:longest].decode(errors="ignore")
