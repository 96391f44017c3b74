"""Files and frames as rows, each with the place where a person would look for it."""

from __future__ import annotations

import csv
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import webencodings

from ragtriage.errors import UserError
from ragtriage.samples import cells, limits
from ragtriage.samples.columns import folded

Row = tuple[str, Any]  # "row 3" and its fields
SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".txt", ".xlsx", ".parquet")
_WRAPPERS = ("samples", "examples", "data", "items", "rows")
_ROWS_ABOVE_A_HEADER = 20
_NEXT_VALUE = re.compile(r"[^\s\ufeff]")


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
            return _workbook(path, key)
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
    return _json(path.name, text, key) if "json" in suffix else _delimited(path.name, text, key)


def object_rows(items: Any) -> list[Row]:
    """From a polars or pandas frame, or any iterable of dicts."""
    if isinstance(items, pl.DataFrame | pl.LazyFrame):
        items = items.lazy().collect().to_dicts()
    elif hasattr(items, "reset_index"):
        frame = items.reset_index() if any(items.index.names) else items
        _refuse_repeats("The frame", list(map(str, frame.columns)))
        items = frame.astype(object).where(frame.notna(), None).to_dict("records")
    elif isinstance(items, Mapping) or not isinstance(items, Iterable):
        raise UserError("Give a list of dicts, a path, or a polars or pandas frame.")
    return [(f"row {number}", item) for number, item in enumerate(items, 1)]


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
    return object_rows(rows)


def _workbook(path: Path, key: set[str]) -> list[Row]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > limits.FILE_BYTES:
                raise UserError(f"{path}, unpacked, {limits.TOO_BIG}")
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            sheets = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs record a wrong size
                sheets[sheet.title] = list(sheet.iter_rows(values_only=True))
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        ValueError,
        SyntaxError,
        RuntimeError,
    ) as error:
        raise UserError(f"{path} is not a readable xlsx workbook: {error}") from error
    with_header = [title for title, table in sheets.items() if _header_at(table, key) is not None]
    if len(with_header) > 1:
        raise UserError(
            f"{path.name} has items in several sheets ({', '.join(with_header)}). Save the one "
            "that you want as a file of its own."
        )
    return _table(path.name, sheets[(with_header or list(sheets))[0]], key)


def _delimited(source: str, text: str, key: set[str]) -> list[Row]:
    """The delimiter is the one under which the header has the key column and the most others."""
    top = text[:200_000].splitlines()[:_ROWS_ABOVE_A_HEADER]
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_CHARACTERS))

    def fit(delimiter: str) -> tuple[bool, int]:
        table = [next(csv.reader([line], delimiter=delimiter), []) for line in top] or [[]]
        at = _header_at(table, key)
        return at is not None, len(table[at or 0])

    delimiter = max(",;\t|", key=fit)
    # Someone who types a space after each comma of the header does so before quoted cells too.
    padded = any(
        f"{delimiter} " in line and _header_at([line.split(delimiter)], key) == 0 for line in top
    )
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=delimiter, strict=True, skipinitialspace=padded)
    table: list[list[str]] = []
    try:
        for row in reader:
            table.append(row)  # one at a time, to know the row of an error
    except csv.Error as error:
        raise UserError(
            f"{source}, row {len(table) + 1}: {error}. Check its quotation marks."
        ) from error
    return _table(source, table, key)


def _header_at(table: Sequence[Sequence[Any]], key: set[str]) -> int | None:
    """A title may stand above the header. Of the rows that could be it, take the first full one."""
    top = list(islice(table, _ROWS_ABOVE_A_HEADER))
    found = [n for n, row in enumerate(top) if any(folded(cell) in key for cell in row if cell)]
    full = [n for n in found if sum(not cells.is_blank(cell) for cell in top[n]) > 1]
    return next(iter(full + found), None)


def _table(source: str, table: Sequence[Sequence[Any]], key: set[str]) -> list[Row]:
    """A blank cell is the empty string. A column with no name, such as pandas' index, is dropped."""
    at = _header_at(table, key) or 0
    header = ["" if cell is None else str(cell).strip() for cell in (table[at] if table else [])]
    _refuse_repeats(source, header)
    rows = []
    for number, row in enumerate(table[at + 1 :], at + 2):
        if all(map(cells.is_blank, row)) or list(row) == list(table[at]):
            continue
        if not all(map(cells.is_blank, row[len(header) :])):
            raise UserError(
                f"{source}, row {number}: it has more cells than the header's {len(header)}. "
                "Put quotation marks around a cell that holds the delimiter."
            )
        filled = ["" if cell is None else cell for cell in row] + [""] * len(header)
        rows.append(
            (f"row {number}", {n: cell for n, cell in zip(header, filled, strict=False) if n})
        )
    return rows


def _refuse_repeats(source: str, header: list[str]) -> None:
    names = [name for name in header if name]
    if len(names) > limits.COLUMNS:
        raise UserError(f"{source} has more than the limit of {limits.COLUMNS} columns.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"{source} has two columns named {twice[0]!r}. Rename or remove one.")


def _json(source: str, text: str, key: set[str]) -> list[Row]:
    """One value or many, on a line each or not: people name both .json and .jsonl."""
    values = list(_json_values(source, text))
    only = values[0][1] if len(values) == 1 else None
    if isinstance(only, dict):
        asked = next((value for name, value in only.items() if folded(name) in key), None)
        wrapped = [
            v for name, v in only.items() if folded(name) in _WRAPPERS and isinstance(v, list)
        ]
        if asked is None and len(wrapped) == 1:
            only = wrapped[0]
        elif isinstance(asked, list | dict):
            only = _transposed(source, only, asked)
    return object_rows(only) if isinstance(only, list) else values


def _transposed(source: str, columns: dict[str, Any], first: Any) -> list[dict[str, Any]]:
    """A dict of columns, as RAGAS's examples and pandas' to_json write."""
    index = list(first) if isinstance(first, dict) else range(len(first))
    for name, column in columns.items():
        if type(column) is not type(first) or len(column) != len(first):
            raise UserError(f"{source}: the column {name!r} does not have {len(first)} entries.")
    columns = {n: c if isinstance(c, dict) else dict(enumerate(c)) for n, c in columns.items()}
    return [{name: column.get(at) for name, column in columns.items()} for at in index]


def _json_values(source: str, text: str) -> Iterator[Row]:
    decoder = json.JSONDecoder()
    line, counted, end = 1, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            in_array = text[start] == "[" or text[start : start + 2].strip() == "{"
            at = error.lineno if in_array else line
            raise UserError(f"{source}, line {at}: it is not valid JSON ({error.msg}).") from error
        except RecursionError as error:
            raise UserError(f"{source}, line {line}: {limits.TOO_DEEP}.") from error
        except ValueError as error:
            raise UserError(f"{source}, line {line}: a number is too long.") from error
        yield f"line {line}", value
