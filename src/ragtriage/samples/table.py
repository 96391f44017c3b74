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
AS_GIVEN = " (as given)"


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
        _column(name, [sample.extra.get(name) for sample in samples]) for name in extras
    )


def with_shared_fields(frame: pl.DataFrame, fields: Mapping[str, Sequence[Any]]) -> pl.DataFrame:
    """A field takes the place of the user's column of its name, which moves to "NAME (as given)".

    A column that could not be read as the field keeps its name, and its type tells it apart.
    """
    columns = {name: fields.get(name) or [None] * frame.height for name in SHARED}
    for field in parquet.frame_of(columns, SHARED):
        name = field.name
        if name in frame and not field.count() and frame.schema[name] != field.dtype:
            continue
        if name in frame and name + AS_GIVEN not in frame:
            frame = frame.rename({name: name + AS_GIVEN})
        frame = frame.drop(name, strict=False).with_columns(field)
    return frame


def own_columns(frame: pl.DataFrame) -> dict[str, str]:
    """The user's columns: each one's name as they gave it, and its name in the table."""
    moved = {name + AS_GIVEN: name for name in SHARED}
    fields = _fields_of(frame)
    return {moved.get(name, name): name for name in frame.columns if name not in fields}


def from_frame(frame: pl.DataFrame) -> Iterator[Sample]:
    own = own_columns(frame)
    names = [name for name in _fields_of(frame) if name in SCHEMA or frame[name].count()]
    for row in frame.iter_rows(named=True):
        fields = {name: row[name] for name in names}
        for name, value in fields.items():
            if isinstance(value, list):
                fields[name] = tuple(value)
        if fields["relevant_ids"] is not None:
            fields["relevant_ids"] = {one["id"]: one["grade"] for one in fields["relevant_ids"]}
        yield Sample(**fields, extra={name: row[column] for name, column in own.items()})


def _fields_of(frame: pl.DataFrame) -> list[str]:
    return [*SCHEMA, *(name for name, kind in SHARED.items() if frame.schema.get(name) == kind)]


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
