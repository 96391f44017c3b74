"""Showing a report's blocks at the terminal."""

from __future__ import annotations

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table

from ragtriage.base.characters import visible
from ragtriage.report import document as d


def show(blocks: Iterable[d.Block]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 160
    for block in blocks:
        match block:
            case d.Table():
                console.print(_table(block))
            case d.Bullets(items):
                console.print("\n".join(f"- {_inert(item)}" for item in items))
            case d.Headline(text) | d.Notice(text) | d.Subheading(text):
                console.print(_inert(text), style="bold", soft_wrap=True)
            case d.Command(text) | str(text):
                console.print(_inert(text), soft_wrap=True)


def _table(table: d.Table) -> Table:
    shown = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for name, numeric in zip(table.shown.columns, d.numeric_columns(table), strict=True):
        shown.add_column(_inert(name), justify="right" if numeric else "left", overflow="fold")
    for row in d.cells(table):
        shown.add_row(*map(_inert, row))
    return shown


def _inert(text: str) -> str:
    return visible(text).replace("\r", " ")
