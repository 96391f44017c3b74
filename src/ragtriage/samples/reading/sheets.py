"""Rows under a header: CSV and xlsx, as people and spreadsheets save them."""

from __future__ import annotations

import csv
import io
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.samples.reading import cells, limits
from ragtriage.samples.reading.columns import CHAT_COLUMNS, folded
from ragtriage.samples.reading.rows import Row, check_header

_ROWS_ABOVE_A_HEADER = 20
_DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    SyntaxError,
    RuntimeError,
)


def workbook_rows(path: Path, key: set[str]) -> list[Row]:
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
    except _DAMAGED as error:
        raise UserError(f"{path} is not a readable xlsx workbook: {error}") from error
    with_header = [title for title, table in sheets.items() if _header_at(table, key) is not None]
    if len(with_header) > 1:
        raise UserError(
            f"{path.name} has items in several sheets ({', '.join(with_header)}). Save the one "
            "that you want as a file of its own."
        )
    return _table(path.name, sheets[(with_header or list(sheets))[0]], key)


def delimited_rows(source: str, text: str, key: set[str]) -> list[Row]:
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
    found = _rows_with(key, top) or _rows_with(set(CHAT_COLUMNS), top)
    full = [n for n in found if sum(not cells.is_blank(cell) for cell in top[n]) > 1]
    return next(iter(full + found), None)


def _rows_with(names: set[str], rows: Sequence[Sequence[Any]]) -> list[int]:
    return [n for n, row in enumerate(rows) if any(folded(cell) in names for cell in row if cell)]


def _table(source: str, table: Sequence[Sequence[Any]], key: set[str]) -> list[Row]:
    """A blank cell is the empty string. A column with no name, such as pandas' index, is dropped."""
    at = _header_at(table, key) or 0
    header = ["" if cell is None else str(cell).strip() for cell in (table[at] if table else [])]
    check_header(source, header)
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
