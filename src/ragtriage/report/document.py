"""A report as plain data, which Markdown and HTML both render. All its text is text, not markup."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from ragtriage.base.characters import visible

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing


@dataclass(frozen=True)
class Headline:
    """A run's outcomes. It holds none of the user's text, and is shown as it is."""

    text: str


@dataclass(frozen=True)
class Notice:
    """Something that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Subheading:
    text: str


@dataclass(frozen=True)
class Command:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Table:
    """`shown` is rounded for reading. A table with a name is also saved: `data` as CSV, and
    `shown` as LaTeX. `ids` are the cases of its rows, to which a page links its first column."""

    shown: pl.DataFrame
    caption: str = ""
    name: str | None = None
    data: pl.DataFrame | None = None
    ids: Sequence[str] = ()
    is_excerpt: bool = False  # `data` has rows that `shown` lacks


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    draw: Callable[[], Drawing]


Block = str | Headline | Notice | Subheading | Command | Bullets | Table | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    """`changed_cases` makes the data with which a comparison's page shows its items."""

    title: str
    lead: Sequence[Block]
    sections: Sequence[Section]
    changed_cases: Callable[[], dict[str, Any]] | None = None

    def blocks(self) -> Iterator[Block]:
        yield from self.lead
        for section in self.sections:
            yield from section.blocks


def number(value: object, digits: int = 2, signed: bool = False) -> str:
    """A missing value is a dash, never a 0. NumPy's floats are rounded as Python's are."""
    if isinstance(value, float):
        return f"{round(float(value), digits) + 0.0:{'+' if signed else ''}.{digits}f}"
    return "–" if value is None else str(value)


def interval(low: float | None, high: float | None, digits: int = 2) -> str:
    return "–" if low is None else f"[{number(low, digits)}, {number(high, digits)}]"


def cells(table: Table) -> list[list[str]]:
    return [[number(value) for value in row] for row in table.shown.iter_rows()]


def numeric_columns(table: Table) -> list[bool]:
    """Which columns to align right."""
    columns = list(zip(*cells(table), strict=True)) or [()] * table.shown.width
    return [
        all(set(cell) <= set("0123456789.,+-–%[]() /") for cell in column) for column in columns
    ]


def label(name: str) -> str:
    """A cause's or a column's name in prose."""
    words = "OK" if name == "ok" else name.replace("_", " ")
    return words[:1].upper() + words[1:]


def titled(table: pl.DataFrame, titles: Mapping[str, str]) -> pl.DataFrame:
    """The table with each metric's title in the place of its name."""
    names = pl.selectors.by_name("metric", "metric_a", "metric_b", require_all=False)
    return table.with_columns(names.replace(titles))


def clipped(text: str | None, longest: int = 240) -> str:
    text = " ".join(visible(text or "").split())
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
