"""Lines of keys and values, as YAML, INI files and loaders of CSV write them, read as rows.

A chunk is often cut off, or has prose around it. So this goes by the lines, where a parser would fail.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ragtriage.text.blocks import Block
from ragtriage.text.spans import Span

_KEY = r"[a-z][\w.-]{0,60}|[A-Z][A-Z\d]*_[A-Z\d_]+"
_SEPARATOR = r":(?!\S)| ?=(?!.*[=(])"  # a line of a program has brackets after its equals sign
_LINE = re.compile(
    rf"^(?:(?P<indent> *(?P<dash>- )?)(?P<key>{_KEY})(?:{_SEPARATOR})(?P<value>.*)"
    r"|\[(?P<section>[\w. -]{1,60})\]\r?"
    r"|(?P<aside>[ \t\r]*(?:[#;].*|- .{1,80})?)"  # a blank line, a comment or a plain item
    r"|.*)$",
    re.M,
)
_FEWEST_KEYS = 3


@dataclass
class _Row:
    """`path` holds the section and the keys that it stands under."""

    start: int
    end: int
    depth: int
    path: list[str]
    values: dict[str, str] = field(default_factory=dict)

    def takes(self, line: re.Match[str]) -> bool:
        is_next = line.start() == self.end + 1 and len(line["indent"]) == self.depth
        return is_next and not line["dash"] and line["key"] not in self.values


def key_value_rows(text: Span) -> Iterator[Block]:
    """A row has the keys that follow each other at one depth. Its first key says where it stands,
    as in "worker limits memory"."""

    def may_belong(line: re.Match[str]) -> bool:
        return bool(line["key"] or line["section"]) or line["aside"] is not None

    for belongs, found in groupby(_LINE.finditer(text.text), may_belong):
        run = list(found)
        if run[-1]["key"] and text.text[run[-1].end() + 1 : run[-1].end() + 2].islower():
            run.pop()  # its value is prose, which goes on in the next line
        if belongs and _are_settings(run):
            for row in _rows(run):
                (key, value), *others = row.values.items()
                cells = ((" ".join([*row.path, key]), value), *others)
                yield Block("row", text.part(row.start, row.end), cells=cells)


def _are_settings(run: Sequence[re.Match[str]]) -> bool:
    """Neither a list whose items have labels, nor the turns of a chat."""
    values = [line["value"].strip() for line in run if line["key"] and not line["dash"]]
    sentences = sum(value.endswith((".", "?", "!")) for value in values)
    return len(values) >= _FEWEST_KEYS and 2 * sentences < len(values)


def _rows(run: Sequence[re.Match[str]]) -> list[_Row]:
    """The lines that only open a section or a level are part of the row that stands under them."""
    rows: list[_Row] = []
    above: list[tuple[int, re.Match[str]]] = []  # each with its depth
    for line in run:
        if line["section"]:
            above = [(-1, line)]
        if not line["key"]:
            continue
        depth = len(line["indent"])
        above = [(own, opening) for own, opening in above if own < depth]
        if not (value := line["value"].strip()):
            above.append((depth, line))
            continue
        if not (rows and rows[-1].takes(line)):
            start = line.start()
            for _, opening in reversed(above):
                start = opening.start() if opening.end() + 1 == start else start
            path = [opening["key"] or opening["section"] for _, opening in above]
            rows.append(_Row(start, start, depth, path))
        rows[-1].values[line["key"]], rows[-1].end = value, line.end()
    return rows
