"""Lines of keys and values, as YAML, INI files and loaders of CSV write them, read as rows.

A chunk is often cut off, or has prose around it. So this goes by the lines, where a parser would fail.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from ragtriage.text.blocks import Block
from ragtriage.text.spans import Span

_KEY = r"[a-z][\w.-]{0,60}|[A-Z][A-Z\d]*_[A-Z\d_]+"
# A line of a program has brackets after its equals sign.
_LINE = re.compile(
    rf"^(?:(?P<indent> *(?P<dash>- )?)(?P<key>{_KEY})(?::(?!\S)| ?=(?![^\n]*[=(]))(?P<value>.*)"
    r"|\[(?P<section>[\w. -]{1,60})\]\r?|(?P<aside>[ \t\r]*(?:[#;].*|- [^\n]{1,80})?)|.*)$",
    re.M,
)
_FEWEST_KEYS = 3


def key_value_rows(text: Span) -> Iterator[Block]:
    """A row has the keys that follow each other at one depth. Its first key says where it stands,
    as in "worker limits memory"."""

    def may_belong(line: re.Match[str]) -> bool:
        return bool(line["key"] or line["section"]) or line["aside"] is not None

    for belongs, found in groupby(_LINE.finditer(text.text), may_belong):
        if belongs and _are_settings(run := list(found)):
            yield from _rows(run, text)


def _are_settings(run: Sequence[re.Match[str]]) -> bool:
    """Neither a list whose items have labels, nor the turns of a chat."""
    values = [line["value"].strip() for line in run if line["key"] and not line["dash"]]
    sentences = sum(value.endswith((".", "?", "!")) for value in values)
    return len(values) >= _FEWEST_KEYS and 2 * sentences < len(values)


def _rows(run: Sequence[re.Match[str]], text: Span) -> Iterator[Block]:
    """The lines that only open a section or a level are part of the row after them."""
    above: list[tuple[int, str]] = []
    cells: list[tuple[str, str]] = []
    start, end, depth = None, 0, 0
    for line in (*run, None):
        value = line and line["key"] and line["value"].strip()
        goes_on = value and line and len(line["indent"]) == depth and not line["dash"]
        if cells and start is not None and not goes_on:
            yield Block("row", text.part(start, end), cells=tuple(cells))
            cells, start = [], None
        if line is None or line["aside"] is not None:
            start = None
            continue
        start, end = line.start() if start is None else start, line.end()
        if line["section"]:
            above = [(-1, line["section"])]
            continue
        depth = len(line["indent"])
        above = [(own, key) for own, key in above if own < depth]
        if value:
            path = [] if cells else [key for _, key in above]
            cells.append((" ".join([*path, line["key"]]), value))
        else:
            above.append((depth, line["key"]))
