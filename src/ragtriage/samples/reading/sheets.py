"""Rows under a header, as people and spreadsheets save them."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.base.messages import Message, Setting, as_in
from ragtriage.samples.reading import cells, limits
from ragtriage.samples.reading.rows import BadRow, Layout, Row, check_header
from ragtriage.samples.reading.text_files import UNDECODED, not_in_the_encoding, opened

ROWS_ABOVE_A_HEADER = 20
Cells = Sequence[Any]
_SPAN_ID = "context.span_id"  # Phoenix has it as the index, and as a column too


def delimited_rows(path: Path, layout: Layout) -> Iterator[Row]:
    """The delimiter is the one under which the header has the key column and the most others."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_CHARACTERS))
    with opened(path, layout) as file:
        top = file.read(200_000).splitlines()[: ROWS_ABOVE_A_HEADER + (layout.header_row or 0)]

    def fit(delimiter: str) -> tuple[bool, int]:
        table = [next(csv.reader([line], delimiter=delimiter), []) for line in top] or [[]]
        at = header_at(table, layout)
        return at is not None, len(table[at or 0])

    delimiter = max(",;\t|", key=fit)
    # Someone who types a space after each comma of the header does so before quoted cells too.
    padded = any(
        f"{delimiter} " in line and _marked_at([line.split(delimiter)], layout) == 0 for line in top
    )
    with opened(path, layout) as file:
        reader = csv.reader(file, delimiter=delimiter, strict=True, skipinitialspace=padded)
        yield from table_rows(path.name, _checked(path.name, reader, layout), layout)


def header_at(table: Sequence[Cells], layout: Layout) -> int | None:
    if layout.header_row is None:
        return _marked_at(table[:ROWS_ABOVE_A_HEADER], layout)
    return layout.header_row - 1 if layout.header_row <= len(table) else None


def table_rows(source: str, table: Iterable[Cells | BadRow], layout: Layout) -> Iterator[Row]:
    """A blank cell is the empty string. A column with no name, such as pandas' index, is dropped."""
    table = iter(table)
    top = list(islice(table, layout.header_row or ROWS_ABOVE_A_HEADER))
    if layout.header_row and len(top) < layout.header_row:
        raise UserError(
            Setting("dataset.header_row"), f" is {layout.header_row}, but {source} ends before it."
        )
    found_at = header_at([() if isinstance(row, BadRow) else row for row in top], layout)
    at = found_at or 0
    written = top[at] if top else ()
    if isinstance(written, BadRow):
        raise UserError(written.at(f"{source}, line {at + 1}"))
    header = ["" if cell is None else str(cell).strip() for cell in written]
    header = ["" if layout.is_ignored(name) else name for name in header]
    if header[:1] == [_SPAN_ID] and _SPAN_ID in header[1:]:
        header[0] = ""
    check_header(source, header)
    for number, row in enumerate(chain(top[at + 1 :], table), at + 2):
        if isinstance(row, BadRow):
            yield f"line {number}", row
        elif not all(map(cells.is_blank, row[len(header) :])):
            why = f"it has more cells than the header's {len(header)}"
            advice = ". Put quotation marks around a cell that holds the delimiter"
            if found_at is None and len(header) == 1:
                named = as_in("dataset.header_row", str(number))
                advice = Message(
                    advice, ". If the first row is a title, name the header row", named
                )
            yield f"row {number}", BadRow(Message(why, advice))
        elif not all(map(cells.is_blank, row)) and list(row) != list(written):
            filled = chain(("" if cell is None else cell for cell in row), [""] * len(header))
            yield f"row {number}", {n: cell for n, cell in zip(header, filled, strict=False) if n}


def _checked(source: str, rows: Iterable[list[str]], layout: Layout) -> Iterator[Cells | BadRow]:
    """After a stray quotation mark nobody knows where the next row begins, so none can be skipped."""
    number = 0
    try:
        for number, row in enumerate(rows, 1):  # noqa: B007
            is_spoiled = any(not cell.isascii() and UNDECODED.search(cell) for cell in row)
            yield not_in_the_encoding(layout) if is_spoiled else row
    except csv.Error as error:
        raise UserError(
            f"{source}, row {number + 1}: {error}. Check its quotation marks."
        ) from error


def _marked_at(top: Sequence[Cells], layout: Layout) -> int | None:
    """A title may stand above the header, and a cell under it may say "question". Of the rows that
    could be it, take the first that is most like one."""
    found = [n for n, row in enumerate(top) if any(map(partial(has_key, row), layout.keys))]
    return max(found, key=lambda n: likeness(top[n], layout), default=None)


def has_key(row: Cells, is_key: Callable[[str], bool]) -> bool:
    return any(is_key(str(cell)[:200]) for cell in row if cell)


def likeness(row: Cells, layout: Layout) -> tuple[int, bool]:
    """To a header: how many fields it names, and whether it is more than a title."""
    filled = [str(cell)[:200] for cell in row if not cells.is_blank(cell)]
    return max(sum(map(layout.names_a_field, set(filled))), 1), len(filled) > 1
