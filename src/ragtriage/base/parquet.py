"""Parquet files with a versioned JSON header."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ragtriage.base.errors import UserError
from ragtriage.base.files import FORMAT_VERSION, check_version, replacing

_KEY = b"ragtriage"
_ROWS_AT_ONCE = 20_000


def frame_of(columns: Mapping[str, Sequence[Any]], schema: pl.Schema) -> pl.DataFrame:
    """Through Arrow, which builds columns of lists in half the time that polars takes."""
    return pl.DataFrame(pa.table(columns, schema=pl.DataFrame(schema=schema).to_arrow().schema))


def write(path: Path, frame: pl.DataFrame, header: dict[str, Any] | None = None) -> None:
    text = json.dumps({**(header or {}), "format_version": FORMAT_VERSION})
    schema = frame.head(0).to_arrow().schema.with_metadata({_KEY: text})
    with replacing(path) as scratch, pq.ParquetWriter(scratch, schema, compression="zstd") as out:
        for part in frame.iter_slices(_ROWS_AT_ONCE):
            out.write_table(part.to_arrow())


def read(path: Path) -> tuple[pl.DataFrame, dict[str, Any]]:
    found = header(path)
    check_version(path, found)
    try:
        with path.open("rb") as stream:
            return pl.read_parquet(stream), found
    except (OSError, pl.exceptions.PolarsError) as error:
        raise UserError(f"Cannot read {path}: {error}") from error


def header(path: Path) -> dict[str, Any]:
    """Empty for a file that another program wrote."""
    try:
        found: dict[str, Any] = json.loads((pq.read_schema(path).metadata or {}).get(_KEY, "{}"))
    except (OSError, pa.ArrowException) as error:
        raise UserError(f"Cannot read {path}: {error}") from error
    return found
