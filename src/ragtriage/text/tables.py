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
_HTML_CELL = re.compile(r"<(t[dh])\b[^<>]*>", re.I)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_LINE = re.compile(r"^.*$", re.M)
_RULE = re.compile(r"[+|: \t]*[-=][-=+|: \t\r]*")
_AMOUNT = re.compile(r"[-+($€£]*(?!(?:19|20)\d\d$)\d[\d.,:]*[%)]?")  # a year may be a header
_LIST_MARK = re.compile(r"[-*+•]|\d{1,2}[.)]")
_LONGEST_LINE = 2000
_LONGEST_HEADER = 60
_FEWEST_COLUMNS = 3  # unless the layout leaves no doubt; two may be a name and its value
_FEWEST_LINES = 3


def html_rows(text: Span) -> Iterator[Block]:
    """A row that a chunk cuts off is not among them. One with merged cells gets no headers, since
    they would not line up."""
    headers: list[str] = []
    for row in _HTML_ROW.finditer(text.text):
        _, *pieces = _HTML_CELL.split(row.group())
        kinds, values = {kind.lower() for kind in pieces[::2]}, list(map(_inside, pieces[1::2]))
        opens_a_table = row.group().lower().startswith("<table")
        is_marked = kinds == {"th"} and len(values) > 1
        is_unmarked = opens_a_table and kinds == {"td"} and len(values) >= _FEWEST_COLUMNS
        if is_marked or (is_unmarked and _may_be_headers(values)):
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
            if columns > 1 and rows and _may_be_headers(headers) and is_a_table(headers, rows):
                yield Block("header", text.part(*first.span()))
                for line, values in rest:
                    cells = tuple(zip(headers, values, strict=True))
                    yield Block("row", text.part(*line.span()), cells=cells)


def _inside(cell: str) -> str:
    """Without the tags around it."""
    words = Span(0, len(cell), blanked(_TAG, cell)).part(0, len(cell))
    return cell[words.start : words.end]


def _may_be_headers(cells: Sequence[str]) -> bool:
    """The first row of a chunk may be data, or may label each of its own cells."""
    return all(map(has_words, cells[1:])) and not any(
        len(cell) > _LONGEST_HEADER
        or _AMOUNT.fullmatch(cell)
        or _LIST_MARK.fullmatch(cell)
        or re.search(r": |[=;{}]|:$", cell)
        for cell in cells
    )


def _at_tabs(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("\t")]


def _at_bars(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]


def _at_gaps(line: str) -> list[str]:
    return re.split(r" {2,}", line.strip())


def _as_csv(delimiter: str, line: str) -> list[str]:
    return next(csv.reader([line.replace("\r", "").replace("\0", " ")], delimiter=delimiter), [])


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
