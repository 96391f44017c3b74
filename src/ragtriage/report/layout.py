"""Fitting a table to a two-column paper: the size of its type, and the width of each column.

Lengths are in points. Text is measured as Computer Modern, which is wider than Times.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

COLUMN, PAGE, PAGE_HEIGHT = 229, 469, 620
GUTTER = 7
LEADING = 1.2
SETTABLE = re.compile(r"[ -~¡¿À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ–—“”‘’…τρ≥±→×−·]")  # by pdfLaTeX, with no package
# In ems of the smallest design, which is the widest.
_EMS = {
    char: ems
    for chars, ems in {
        "il.,:;'![]|`‘’·": 0.33, " fj": 0.39, "()rstI": 0.46, "0123456789acegoz/*?$–": 0.57,
        "bdhknpquvxy": 0.64, "wBCEFJLPSTZ_": 0.82, "-+=ADGHKNOQRUVXY": 0.89, "m%#&": 0.95, "…": 1.5,
    }.items()
    for char in chars
}  # fmt: skip
_WIDEST_LETTER, _CODE_POINT = 1.16, 6.3
_SCALE = {9: 0.91, 8: 0.94, 7: 1.0}
_LONGEST_CELL, _LONGEST_WORD, _PROSE = 500, 10, 12  # in ems
# The width, the size of the type, and the lines that a cell of prose may take, in order of choice.
_CHOICES = ((COLUMN, 9, 1), (COLUMN, 8, 2), (PAGE, 9, 1), (PAGE, 8, 3))
_SMALLEST = (PAGE, 7, 4)
# A line may end after a space or a name's separator, but not inside a number or an interval.
_PIECE = re.compile(
    r"\[[-+\d.%]+, [-+\d.%]+\] ?|.+?(?:(?<= )|(?<=[_/=,.-])(?=[^\W\d])|(?<=[^\W\d][=_-])|$)"
)


@dataclass(frozen=True)
class Band:
    """Columns that stand side by side, by their number, each with its width."""

    widths: dict[int, float]
    size: int

    def height(self, row: Sequence[str]) -> float:
        lines = max(_lines(row[at], wide, self.size) for at, wide in self.widths.items())
        return lines * self.size * LEADING


def width(text: str, size: int) -> float:
    return sum(map(_ems, text)) * size * _SCALE[size]


def pieces(text: str, room: float, size: int) -> Iterator[str]:
    """The text, cut wherever a line may end. A word that is too long for a line may end anywhere."""
    for piece in _PIECE.findall(text):
        yield from [piece] if width(piece.rstrip(), size) <= room else piece


def shortened(text: str) -> str:
    """No more of a cell than leaves its row shorter than a page."""
    kept = sum(ems <= _LONGEST_CELL for ems in accumulate(map(_ems, text[:2000])))
    return text if kept == len(text) else text[:kept] + "…"


def laid_out(rows: Sequence[Sequence[str]]) -> tuple[int, list[Band]]:
    """The width that the rows need, and their bands. The first row is the head.

    Columns that cannot share a page are split into bands, each of which repeats the first column,
    unless the smallest type makes a shorter table.
    """
    columns = [_Column.of(cells) for cells in zip(*rows, strict=True)]
    everything = dict(enumerate(columns))
    for room, size, lines in _CHOICES:
        if band := _fitted(everything, room, size, lines):
            return room, [band]
    choices = [_stacked(columns)]
    if band := _fitted(everything, *_SMALLEST):
        choices.append([band])
    return PAGE, min(choices, key=lambda bands: sum(b.height(row) for b in bands for row in rows))


def _stacked(columns: Sequence[_Column]) -> list[Band]:
    """The fewest bands that fit, of equally many columns. Any two columns fit."""
    others = range(1, len(columns))
    for count in range(2, len(columns)):
        each = math.ceil(len(others) / count)
        groups = ((0, *others[start : start + each]) for start in range(0, len(others), each))
        bands = [_fitted({at: columns[at] for at in group}, *_CHOICES[-1]) for group in groups]
        if all(bands):
            break
    return [band for band in bands if band]


@dataclass(frozen=True)
class _Column:
    """The ems of its head, of its longest cell, and of its longest word."""

    head: float
    cell: float
    word: float

    @classmethod
    def of(cls, cells: Sequence[str]) -> _Column:
        head, *body = (sum(map(_ems, cell)) for cell in cells)
        words = {piece.rstrip() for cell in cells for piece in _PIECE.findall(cell)}
        longest = max((sum(map(_ems, word)) for word in words), default=0)
        return cls(head, max(body, default=0), longest)

    def least(self, lines: int) -> float:
        wrapped = self.cell / lines if lines < 3 else min(self.cell / lines, _PROSE)
        return max(min(self.word, _LONGEST_WORD), wrapped, min(self.head / 4, _PROSE))


def _fitted(columns: dict[int, _Column], room: int, size: int, lines: int) -> Band | None:
    """Each column gets the least that it needs. The rest is shared evenly, to unwrap the cells and
    then the heads."""
    em = size * _SCALE[size]
    widths = {at: column.least(lines) for at, column in columns.items()}
    spare = (room - 1 - GUTTER * (len(columns) - 1)) / em - sum(widths.values())
    if spare < 0:
        return None
    for wanted in ("word", "cell", "head"):
        lacks = {at: max(0, getattr(columns[at], wanted) - widths[at]) for at in columns}
        if wanted == "word":  # a word that would still be broken gains nothing
            lacks = {at: lack if lack <= _LONGEST_WORD else 0 for at, lack in lacks.items()}
        for served, at in enumerate(sorted(lacks, key=lacks.__getitem__)):
            given = min(lacks[at], spare / (len(lacks) - served))
            widths[at] += given
            spare -= given
    return Band({at: ems * em + 0.01 for at, ems in widths.items()}, size)


def _ems(char: str) -> float:
    return _EMS.get(char) or (_WIDEST_LETTER if SETTABLE.match(char) else _CODE_POINT)


def _lines(text: str, room: float, size: int) -> int:
    lines, used = 1, 0.0
    for piece in pieces(text, room, size):
        starts_a_line = piece.startswith("[") and width(text, size) > room  # as an interval does
        if used and (starts_a_line or used + width(piece.rstrip(), size) > room):
            lines, used = lines + 1, 0.0
        used += width(piece, size)
    return lines
