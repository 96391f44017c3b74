"""The rows of tables that are not in Markdown: in HTML, in CSV, or laid out in plain text."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

from ragtriage.text.blocks import Block
from ragtriage.text.markup import blanked
from ragtriage.text.spans import Span, has_words

_GROUP = r"(?:table|thead|tbody|tfoot)"
_HTML_ROW = re.compile(
    rf"(?:<{_GROUP}\b[^<>]*>\s*){{0,3}}<tr\b(?:(?!<tr\b).)*?</tr>(?:\s*</{_GROUP}>)*", re.I | re.S
)
_HTML_CELL = re.compile(r"<(t[dh])\b([^<>]*)>", re.I)
_COLUMN_SPAN = re.compile(r"""colspan=["']?([1-9]\d?)""", re.I)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_LINE = re.compile(r"^.*$", re.M)
_RULE = re.compile(r"[+|: \t]*[-=][-=+|: \t\r]*")
_AMOUNT = re.compile(r"[-+($€£]*(?!(?:19|20)\d\d$)\d[\d.,:]*[%)]?")  # a year may be a header
_YEAR = re.compile(r"(?:19|20)\d\d")
_DIGITS = re.compile(r"\d+")
_LIST_MARK = re.compile(r"(?:[-*+•]|\d{1,2}[.)]|\[\d+\])(?: |$)")
_NOT_IN_A_HEADER = re.compile(r":(?!\d)|[={}`。！？]|; ")
_LONGEST_LINE = 2000
_LONGEST_HEADER = 60
_FEWEST_COLUMNS = 3  # unless the layout leaves no doubt; two may be a name and its value
_FEWEST_LINES = 3


def html_rows(text: Span) -> Iterator[Block]:
    """A row that a chunk cuts off is not among them. One that lacks some cells gets no headers,
    since they would not line up."""
    rows = list(_HTML_ROW.finditer(text.text))
    each = [_html_cells(row.group()) for row in rows]
    headers: list[str] = []
    for row, (kinds, values), (_, below) in zip(rows, each, [*each[1:], (set(), [])], strict=False):
        opens_a_table = row.group().lower().startswith("<table")
        is_marked = kinds == {"th"} and len(set(values)) > 1
        is_unmarked = opens_a_table and kinds == {"td"} and len(values) >= _FEWEST_COLUMNS
        if is_marked or (is_unmarked and _may_be_headers(values, below)):
            headers = values
            yield Block("header", text.part(*row.span()))
            continue
        if opens_a_table:
            headers = []
        own = headers if len(headers) == len(values) else [""] * len(values)
        yield Block("row", text.part(*row.span()), cells=tuple(zip(own, values, strict=True)))


def plain_rows(text: Span) -> Iterator[Block]:
    """Of lines that follow each other with as many cells each. The first must look like headers."""
    lines = [one for one in _LINE.finditer(text.text) if not _RULE.fullmatch(one.group())]
    for split, is_a_table in _LAYOUTS:
        each = [
            (one, split(one.group()) if len(one.group()) <= _LONGEST_LINE else []) for one in lines
        ]
        for columns, run in groupby(each, lambda line: len(line[1])):
            (first, headers), *rest = run
            rows = [values for _, values in rest]
            if (
                columns > 1
                and rows
                and _may_be_headers(headers, rows[0])
                and is_a_table(headers, rows)
            ):
                yield Block("header", text.part(*first.span()))
                for line, values in rest:
                    cells = tuple(zip(headers, values, strict=True))
                    yield Block("row", text.part(*line.span()), cells=cells)


def _html_cells(row: str) -> tuple[set[str], list[str]]:
    """Their tags, and each one's words. A cell comes once for each column that it spans."""
    _, *pieces = _HTML_CELL.split(row)
    values = []
    for attributes, cell in zip(pieces[1::3], pieces[2::3], strict=True):
        words = Span(0, len(cell), blanked(_TAG, cell)).part(0, len(cell))
        spanned = _COLUMN_SPAN.search(attributes)
        values += [cell[words.start : words.end]] * (int(spanned[1]) if spanned else 1)
    return {kind.lower() for kind in pieces[::3]}, values


def _may_be_headers(cells: Sequence[str], below: Sequence[str]) -> bool:
    """A first row may also be data, an item of a list, code, or cells that label themselves."""

    def is_like(cell: str, other: str) -> bool:
        has_a_number = any(map(str.isdigit, cell)) and not _YEAR.fullmatch(cell)
        is_alike = has_a_number and _DIGITS.sub("0", cell) == _DIGITS.sub("0", other)
        return is_alike or (cell == other and has_words(cell))

    def is_a_name(cell: str) -> bool:
        is_plain = len(cell) <= _LONGEST_HEADER and not _NOT_IN_A_HEADER.search(cell)
        return is_plain and not _AMOUNT.fullmatch(cell)

    return (
        all(map(has_words, cells[1:]))
        and all(map(is_a_name, cells))
        and not _LIST_MARK.match(cells[0])
        and not any(map(is_like, cells, below))
    )


def _at_tabs(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("\t")]


def _at_bars(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]


def _at_gaps(line: str) -> list[str]:
    return re.split(r" {2,}", line.strip())


def _as_csv(delimiter: str, line: str) -> list[str]:
    """Prose has none. It shows itself by a space after every comma."""
    cells = next(csv.reader([line.replace("\r", "").replace("\0", " ")], delimiter=delimiter), [])
    return [] if all(cell.startswith(" ") for cell in cells[1:]) else cells


def _is_ruled(headers: list[str], rows: list[list[str]]) -> bool:
    """A tab may only indent a line, and a web page's title often has bars and comes twice."""
    is_wide = len(headers) >= _FEWEST_COLUMNS and any(map(_AMOUNT.fullmatch, rows[0]))
    is_large = is_wide or 1 + len(rows) >= _FEWEST_LINES
    return is_large and headers not in rows and any(values[0] for values in rows)


def _is_csv(headers: list[str], rows: list[list[str]]) -> bool:
    """In prose, a space follows a comma, or the rest of a number does."""
    is_prose = any(re.match(r" |\d{3}\b", header) for header in headers)
    return len(headers) >= _FEWEST_COLUMNS and not is_prose


def _is_aligned(headers: list[str], rows: list[list[str]]) -> bool:
    """Prose may have wide gaps too, so each row must have an amount by itself."""
    is_large = len(headers) >= _FEWEST_COLUMNS and 1 + len(rows) >= _FEWEST_LINES
    return is_large and all(any(map(_AMOUNT.fullmatch, values[1:])) for values in rows)


_LAYOUTS: list[tuple[Callable[[str], list[str]], Callable[[list[str], list[list[str]]], bool]]] = [
    (_at_tabs, _is_ruled),
    (_at_bars, _is_ruled),
    (partial(_as_csv, ","), _is_csv),
    (partial(_as_csv, ";"), _is_csv),
    (_at_gaps, _is_aligned),
]
