"""The blocks of a text, with the rows of whatever tables and settings it holds."""

from __future__ import annotations

from dataclasses import replace

from ragtriage.text.blocks import Block, blocks
from ragtriage.text.key_values import key_value_rows
from ragtriage.text.spans import Span
from ragtriage.text.tables import html_rows, plain_rows


def with_rows(found: list[Block], text: Span) -> list[Block]:
    """`found` are its blocks as Markdown. Code stays code, and the text around the rows is read anew."""
    rows = list(html_rows(text))
    if "\n" in text.text:
        rows += [*plain_rows(text), *key_value_rows(text)]
    if not rows:
        return found
    is_taken, rest, kept = bytearray(text.end), list(text.text), []
    for block in found:
        if block.kind in ("code", "header", "row"):
            _take(block.span, is_taken)
    for row in rows:
        if not any(is_taken[row.span.start : row.span.end]):
            _take(row.span, is_taken)
            rest[row.span.start - text.start : row.span.end - text.start] = "\n" * len(
                row.span.text
            )
            kept.append(row)
    others = blocks(replace(text, text="".join(rest))) if kept else found
    return sorted([*others, *kept], key=lambda block: block.span.start)


def _take(span: Span, is_taken: bytearray) -> None:
    is_taken[span.start : span.end] = b"\1" * len(span.text)
