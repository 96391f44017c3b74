"""The rows of a file of any kind, or of a frame, and the files that a folder or a pattern names."""

from __future__ import annotations

import glob
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ragtriage.base.errors import UserError
from ragtriage.samples.reading import limits
from ragtriage.samples.reading.columns import folded
from ragtriage.samples.reading.json_rows import json_rows
from ragtriage.samples.reading.rows import BadRow, Layout, Row, check_header, numbered
from ragtriage.samples.reading.sheets import delimited_rows
from ragtriage.samples.reading.workbooks import workbook_rows

_OF_TEXT = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), json_rows),
    **dict.fromkeys((".csv", ".tsv", ".txt"), delimited_rows),
}
SUFFIXES = (*_OF_TEXT, ".xlsx", ".parquet", ".gz")


def files_named(path: Path) -> list[Path]:
    """A file, the tables in a folder and below it, or those that a pattern such as logs/*.csv finds."""
    if path.is_dir():
        # A folder's notes are no table, and neither is the lock file of an open workbook.
        inside = (
            file for file in path.rglob("*") if _kind(file) in SUFFIXES and _kind(file) != ".txt"
        )
        found = [f for f in inside if not any(p[0] in ".~" for p in f.relative_to(path).parts)]
    elif glob.escape(str(path)) != str(path) and not path.exists():
        found = list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    else:
        return [path]
    if not (files := sorted(filter(Path.is_file, found))):
        raise UserError(f"{path} has no file that ends in {', '.join(SUFFIXES)}.")
    return files


def check_size(source: Path, files: Iterable[Path]) -> None:
    try:
        if sum(file.stat().st_size for file in files) > limits.FILE_BYTES:
            raise UserError(source, " ", limits.TOO_BIG)
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from error


def text_reader(path: Path) -> Callable[[Path, Layout], Iterator[Row]] | None:
    return _OF_TEXT.get(_kind(path))


def file_rows(path: Path, layout: Layout) -> Iterator[Row]:
    try:
        if reader := text_reader(path):
            yield from reader(path, layout)
        elif path.suffix.lower() == ".parquet":
            yield from numbered(_parquet(path, layout))
        elif path.suffix.lower() == ".xlsx":
            yield from workbook_rows(path, layout)
        else:
            raise UserError(
                "Cannot read ", path, f": give a file that ends in {', '.join(SUFFIXES)}."
            )
    except OSError as error:
        raise UserError("Cannot read ", path, f": {error.strerror or error}.") from error


def rows_with(column: str, path: Path, encoding: str = "utf-8") -> Iterator[Row]:
    """Of a table that has this column, and in which no row may be bad."""

    def is_key(name: str) -> bool:
        return folded(name) == folded(column)

    check_size(path, [path])
    layout = Layout([is_key], lambda row: isinstance(row, dict) and any(map(is_key, row)), encoding)
    for place, row in file_rows(path, layout):
        if isinstance(row, BadRow):
            raise UserError(row.at(f"{path}, {place}"))
        yield place, row


def object_rows(items: Any) -> list[Row]:
    """From a polars or pandas frame, or any iterable of dicts."""
    if isinstance(items, pl.DataFrame | pl.LazyFrame):
        items = items.lazy().collect().to_dicts()
    elif hasattr(items, "reset_index"):
        is_named = any(name and name not in items.columns for name in items.index.names)
        frame = items.reset_index() if is_named else items
        check_header("The frame", list(map(str, frame.columns)))
        items = frame.astype(object).where(frame.notna(), None).to_dict("records")
    elif isinstance(items, Mapping) or not isinstance(items, Iterable):
        raise UserError("Give a list of dicts, a path, or a polars or pandas frame.")
    return list(numbered(items))


def _kind(path: Path) -> str:
    """A log that was rotated has a number or a date after its suffix."""
    return Path(re.sub(r"(?:[.-][0-9-]+)?(?:\.gz)?$", "", path.name.lower(), count=1)).suffix


def _parquet(path: Path, layout: Layout) -> Iterator[dict[str, Any]]:
    try:
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            size = 0
            for batch in file.iter_batches(batch_size=64):  # a small file can unpack to any size
                if (size := size + batch.nbytes) > limits.FILE_BYTES and not layout.is_sampled:
                    raise UserError(path, ", unpacked, ", limits.TOO_BIG)
                yield from batch.to_pylist()
    except MemoryError:
        raise
    except (pa.ArrowException, ValueError) as error:
        raise UserError(path, f" is not a readable Parquet file: {error}") from error
