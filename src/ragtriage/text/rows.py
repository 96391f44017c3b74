"""The blocks of a text, with the rows of whatever tables and settings it holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ragtriage.text.blocks import Block, blocks
from ragtriage.text.key_values import key_value_rows
from ragtriage.text.spans import Span, has_words
from ragtriage.text.tables import html_rows, plain_rows


def with_rows(found: list[Block], whole: Span) -> list[Block]:
    """`found` are its blocks as Markdown. The text between the rows is read anew.

    Lines of keys are rows only in a chunk. In an answer, each is a claim of its own.
    """
    rows = list(html_rows(whole))
    if "\n" in whole.text:
        rows += plain_rows(whole)
        rows += key_value_rows(whole) if whole.chunk is not None else ()
    if not rows:
        return found
    exact = [block for block in found if block.kind in ("code", "header", "row")]
    if not (rows := sorted(_clear_of(exact, rows, whole), key=lambda row: row.span.start)):
        return found
    read, start = [], 0
    for row in rows:
        read += [*_blocks_of(whole.part(start, row.span.start)), row]
        start = row.span.end
    return [*read, *_blocks_of(whole.part(start, whole.end))]


def _clear_of(exact: Sequence[Block], rows: Sequence[Block], whole: Span) -> Iterator[Block]:
    """The rows that overlap neither those blocks nor an earlier row."""
    is_taken = bytearray(whole.end)

    def take(span: Span) -> None:
        is_taken[span.start : span.end] = b"\1" * len(span.text)

    for block in exact:
        take(block.span)
    for row in rows:
        if not any(is_taken[row.span.start : row.span.end]):
            take(row.span)
            yield row


def _blocks_of(between: Span) -> Iterator[Block]:
    """Its lists are told apart from those of other stretches."""
    for block in blocks(between) if has_words(between.text) else ():
        items = (replace(item, list_start=between.start + item.list_start) for item in block.items)
        yield replace(block, items=tuple(items))
