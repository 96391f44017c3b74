"""The rows of tables that are written in HTML, as wikis and readers of PDFs give them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ragtriage.text.blocks import Block
from ragtriage.text.markup import blanked
from ragtriage.text.spans import Span, has_words

_GROUP = r"(?:table|thead|tbody|tfoot)"
_ROW = re.compile(
    rf"(?:<{_GROUP}\b[^<>]*>\s*){{0,3}}<tr\b(?:(?!<tr\b).)*?</tr>(?:\s*</{_GROUP}>)*", re.I | re.S
)
_CELL = re.compile(r"<(t[dh])\b[^<>]*>", re.I)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_FEWEST_COLUMNS = (
    3  # for a first row of plain cells to be a header; two may be a name and its value
)


def with_html_rows(found: Iterable[Block]) -> Iterator[Block]:
    """Each paragraph is cut around the rows that it holds. A row that a chunk cuts off stays prose."""
    for block in found:
        start = 0
        for row in _ROW.finditer(block.span.text) if block.kind == "paragraph" else ():
            yield from _prose(block, start, row.start())
            span, start = block.span.part(*row.span()), row.end()
            yield replace(block, kind="header" if _is_a_header(span.text) else "row", span=span)
        yield from _prose(block, start, len(block.span.text)) if start else [block]


def html_cells(row: str) -> list[str] | None:
    """Each without the tags around it, or None if the row is not in HTML."""
    if not _ROW.fullmatch(row):
        return None
    cells = []
    for cell in _CELL.split(row)[2::2]:
        inside = Span(0, len(cell), blanked(_TAG, cell)).part(0, len(cell))
        cells.append(cell[inside.start : inside.end])
    return cells


def opens_a_table(row: str) -> bool:
    return row[: len("<table")].lower() == "<table"


def _is_a_header(row: str) -> bool:
    kinds = [kind.lower() for kind in _CELL.findall(row)]
    if "th" in kinds:
        return "td" not in kinds and len(kinds) > 1
    return opens_a_table(row) and len(kinds) >= _FEWEST_COLUMNS


def _prose(block: Block, start: int, end: int) -> Iterator[Block]:
    span = block.span.part(start, end)
    if has_words(_TAG.sub("", span.text)):
        yield replace(block, span=span)
