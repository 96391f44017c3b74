"""The rows of an xlsx workbook, as its sheet shows them."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.base.messages import Setting, as_in
from ragtriage.samples.reading import limits
from ragtriage.samples.reading.cells import Shown
from ragtriage.samples.reading.rows import Layout, Row
from ragtriage.samples.reading.sheets import (
    ROWS_ABOVE_A_HEADER,
    Cells,
    has_key,
    header_at,
    likeness,
    table_rows,
)

_DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    SyntaxError,
    RuntimeError,
)
_LAYOUT_OF_A_FORMAT = re.compile(r'[_*].|["\\]|\[\$|-\w+\]|\]|;.*')  # padding, quotes, locale
_NUMBER_FORMAT = re.compile(
    r"(?P<before>[$€£¥]? ?)(?P<commas>#,##)?(?P<digits>0+)(?:\.(?P<decimals>0+))?(?P<after> ?[$€£¥%]?)"
)


def workbook_rows(path: Path, layout: Layout) -> Iterator[Row]:
    with _opened(path) as (book, stack):
        sheet = _chosen_sheet(path.name, book, layout)
        yield from table_rows(path.name, _cells(path, sheet, stack), layout)


def tops_of_sheets(path: Path, depth: int) -> dict[str, list[Cells]]:
    """The first rows of each sheet, by its title."""
    with _opened(path) as (book, _):
        return _tops(book, depth)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, ExitStack]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > limits.FILE_BYTES:
                raise UserError(path, ", unpacked, ", limits.TOO_BIG)
        with ExitStack() as stack:
            yield _book(path, stack, with_formulas=True), stack
    except _DAMAGED as error:
        raise UserError(path, f" is not a readable xlsx workbook: {error}") from error


def _tops(book: Any, depth: int) -> dict[str, list[Cells]]:
    return {sheet.title: list(islice(sheet.values, depth)) for sheet in book.worksheets}


def _book(path: Path, stack: ExitStack, with_formulas: bool) -> Any:
    import openpyxl

    book = openpyxl.load_workbook(path, read_only=True, data_only=not with_formulas)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs record a wrong size
    return stack.enter_context(closing(book))


def _chosen_sheet(source: str, book: Any, layout: Layout) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if layout.sheet is not None:
        for title, sheet in sheets.items():
            if title.strip().casefold() == layout.sheet.strip().casefold():
                return sheet
        raise UserError(
            Setting("dataset.sheet"),
            f" is {layout.sheet!r}, but {source} has: {', '.join(sheets)}.",
        )
    tops = _tops(book, layout.header_row or ROWS_ABOVE_A_HEADER)
    headers = {t: top[at] for t, top in tops.items() if (at := header_at(top, layout)) is not None}
    usual = [title for title, header in headers.items() if has_key(header, layout.keys[0])]
    with_header = sorted(usual or headers, key=lambda t: likeness(headers[t], layout), reverse=True)
    if len(with_header) > 1:
        raise UserError(
            f"{source} has items in several sheets ({', '.join(with_header)}). Choose one",
            as_in("dataset.sheet", with_header[0]),
            ".",
        )
    return sheets[next(iter([*with_header, *sheets]), "")]


def _cells(path: Path, sheet: Any, stack: ExitStack) -> Iterator[Cells]:
    """A formula gives its result. One that has none, or an error, is text that began with "="."""
    results: Iterator[tuple[int, Any]] | None = None
    for number, row in enumerate(sheet.iter_rows()):
        found = list(map(_value, row))
        if formulas := [n for n, cell in enumerate(row) if cell.data_type == "f"]:
            if results is None:
                results = enumerate(
                    _book(path, stack, with_formulas=False)[sheet.title].iter_rows()
                )
            computed = next(cells for at, cells in results if at == number)
            for n in formulas:
                is_text = computed[n].value is None and computed[n].data_type == "n"
                is_text |= computed[n].value == "#NAME?"
                if not (is_text and isinstance(found[n], str)):
                    found[n] = _value(computed[n])
        yield found


def _value(cell: Any) -> Any:
    """Someone who types 15%, $4.50 or 007 gets a number with a format, and means what they see."""
    value = cell.value
    if type(value) not in (int, float) or cell.number_format == "General":
        return value
    if not (
        shape := _NUMBER_FORMAT.fullmatch(_LAYOUT_OF_A_FORMAT.sub("", cell.number_format).strip())
    ):
        return value
    if not (shape["before"] or shape["after"] or shape["decimals"] or len(shape["digits"]) > 1):
        return value
    size, decimals = (
        abs(value) * (100 if "%" in shape["after"] else 1),
        len(shape["decimals"] or ""),
    )
    if abs(round(size, decimals) - size) > 1e-9:  # the format would hide some of its digits
        decimals = len(f"{size:.9f}".rstrip("0").partition(".")[2])
    digits = f"{size:0{len(shape['digits'])}{',' * bool(shape['commas'])}.{decimals}f}"
    return Shown(value, f"{'-' * (value < 0)}{shape['before']}{digits}{shape['after']}")
