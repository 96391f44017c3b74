"""Samples as the table that samples.parquet holds."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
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
# A user may have a column by one of these names that means something else. So it stays theirs too.
SHARED = pl.Schema(
    {
        "history": pl.List(pl.Struct({"role": pl.String, "content": pl.String})),
        "conversation_id": pl.String(),
        "answerable": pl.Boolean(),
        "reference_contexts": pl.List(pl.String),
        "generation_prompt_tokens": pl.Int64(),
        "generation_completion_tokens": pl.Int64(),
        "generation_cost": pl.Float64(),
        "generated_at": pl.Datetime("us", "UTC"),
        "trace_id": pl.String(),
    }
)
AS_READ = " (as read)"


def to_frame(samples: Sequence[Sample]) -> pl.DataFrame:
    shared = {name: [getattr(sample, name) for sample in samples] for name in SHARED}
    return with_shared_fields(without_shared_fields(samples), shared)


def without_shared_fields(samples: Sequence[Sample]) -> pl.DataFrame:
    columns = {name: [getattr(sample, name) for sample in samples] for name in SCHEMA}
    columns["relevant_ids"] = [
        None if grades is None else [{"id": key, "grade": grade} for key, grade in grades.items()]
        for grades in columns["relevant_ids"]
    ]
    extras = dict.fromkeys(name for sample in samples for name in sample.extra)
    return parquet.frame_of(columns, SCHEMA).with_columns(
        own_column(name, [sample.extra.get(name) for sample in samples]) for name in extras
    )


def with_shared_fields(frame: pl.DataFrame, fields: Mapping[str, Sequence[Any]]) -> pl.DataFrame:
    """A user's column is never changed. If it has a field's name, the field is "NAME (as read)"."""
    columns = {name: fields.get(name) or [None] * frame.height for name in SHARED}
    return frame.with_columns(
        field.alias(field.name + AS_READ * (field.name in frame))
        for field in parquet.frame_of(columns, SHARED)
    )


def column_of(field: str, frame: pl.DataFrame) -> str:
    return field + AS_READ if field in SHARED and field + AS_READ in frame else field


def own_columns(frame: pl.DataFrame) -> list[str]:
    ours = {column_of(field, frame) for field in (*SCHEMA, *SHARED)}
    return [name for name in frame.columns if name not in ours]


def from_frame(frame: pl.DataFrame) -> Iterator[Sample]:
    own, columns = own_columns(frame), {name: column_of(name, frame) for name in (*SCHEMA, *SHARED)}
    read = {name: at for name, at in columns.items() if name in SCHEMA or frame[at].count()}
    for row in frame.iter_rows(named=True):
        fields = {name: row[column] for name, column in read.items()}
        for name, value in fields.items():
            if isinstance(value, list):
                fields[name] = tuple(value)
        if fields["relevant_ids"] is not None:
            fields["relevant_ids"] = {one["id"]: one["grade"] for one in fields["relevant_ids"]}
        yield Sample(**fields, extra={name: row[name] for name in own})


def own_column(name: str, values: list[Any]) -> pl.Series:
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
