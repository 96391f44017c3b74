"""Samples as the table that samples.parquet holds."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
import pyarrow as pa

from ragtriage.base import parquet
from ragtriage.samples.sample import Sample

SCHEMA = pl.Schema(
    {
        "id": pl.String(),
        "question_id": pl.String(),
        "question": pl.String(),
        "answer": pl.String(),
        "reference": pl.String(),
        "variant": pl.String(),
        "generation_error": pl.String(),
        "contexts": pl.List(pl.String),
        "context_ids": pl.List(pl.String),
        "keywords": pl.List(pl.String),
        "relevant_ids": pl.List(pl.Struct({"id": pl.String, "grade": pl.Int64})),
        "generation_seconds": pl.Float64(),
    }
)


def to_frame(samples: Sequence[Sample]) -> pl.DataFrame:
    columns = {name: [getattr(sample, name) for sample in samples] for name in SCHEMA}
    columns["relevant_ids"] = [
        None if grades is None else [{"id": key, "grade": grade} for key, grade in grades.items()]
        for grades in columns["relevant_ids"]
    ]
    extras = dict.fromkeys(name for sample in samples for name in sample.extra)
    return parquet.frame_of(columns, SCHEMA).with_columns(
        _column(name, [sample.extra.get(name) for sample in samples]) for name in extras
    )


def from_frame(frame: pl.DataFrame) -> Iterator[Sample]:
    for row in frame.iter_rows(named=True):
        fields = {name: row.pop(name) for name in SCHEMA}
        for name in ("contexts", "context_ids", "keywords"):
            if fields[name] is not None:
                fields[name] = tuple(fields[name])
        if fields["relevant_ids"] is not None:
            fields["relevant_ids"] = {one["id"]: one["grade"] for one in fields["relevant_ids"]}
        yield Sample(**fields, extra=row)


def _column(name: str, values: list[Any]) -> pl.Series:
    """A user's column keeps its type if it has one. Objects and mixed values become JSON text."""
    try:
        array = pa.array(values)
        if "struct" not in str(array.type):
            return pl.Series(name, array)
    except (pa.ArrowException, OverflowError):
        pass
    texts = [
        one
        if one is None or isinstance(one, str)
        else json.dumps(one, ensure_ascii=False, default=str)
        for one in values
    ]
    return pl.Series(name, texts, dtype=pl.String)
