"""The rows of a file of any kind, or of a frame."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import webencodings

from ragtriage.base.errors import UserError
from ragtriage.samples.reading import limits
from ragtriage.samples.reading.json_rows import json_rows
from ragtriage.samples.reading.rows import Row, check_header, numbered
from ragtriage.samples.reading.sheets import delimited_rows, workbook_rows

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".txt", ".xlsx", ".parquet")


def file_rows(path: Path, key: set[str], encoding: str = "utf-8") -> list[Row]:
    """`key` holds the folded names of a column that every table has: it marks the header."""
    suffix = path.suffix.lower()
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise UserError(f"{path} {limits.TOO_BIG}")
        if suffix not in SUFFIXES or path.is_dir():
            raise UserError(f"Cannot read {path}: give a file that ends in {', '.join(SUFFIXES)}.")
        if suffix == ".parquet":
            return _parquet(path)
        if suffix == ".xlsx":
            return workbook_rows(path, key)
        text, _ = webencodings.decode(path.read_bytes(), encoding, errors="strict")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror or error}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(
            f"{path.name}, line {line}: the text is not in the encoding {encoding}. Save the file "
            "as UTF-8, or name its encoding, as in dataset.encoding=windows-1252."
        ) from error
    if "\0" in text[:100]:
        raise UserError(
            f"{path.name} is not {encoding} text. Save it as UTF-8, or set dataset.encoding."
        )
    return (json_rows if "json" in suffix else delimited_rows)(path.name, text, key)


def object_rows(items: Any) -> list[Row]:
    """From a polars or pandas frame, or any iterable of dicts."""
    if isinstance(items, pl.DataFrame | pl.LazyFrame):
        items = items.lazy().collect().to_dicts()
    elif hasattr(items, "reset_index"):
        frame = items.reset_index() if any(items.index.names) else items
        check_header("The frame", list(map(str, frame.columns)))
        items = frame.astype(object).where(frame.notna(), None).to_dict("records")
    elif isinstance(items, Mapping) or not isinstance(items, Iterable):
        raise UserError("Give a list of dicts, a path, or a polars or pandas frame.")
    return numbered(items)


def _parquet(path: Path) -> list[Row]:
    try:
        with pq.ParquetFile(path) as file:
            rows, size = [], 0
            for batch in file.iter_batches(batch_size=64):  # a small file can unpack to any size
                if (size := size + batch.nbytes) > limits.FILE_BYTES:
                    raise UserError(f"{path}, unpacked, {limits.TOO_BIG}")
                rows += batch.to_pylist()
    except pa.ArrowException as error:
        raise UserError(f"{path} is not a readable Parquet file: {error}") from error
    return numbered(rows)
