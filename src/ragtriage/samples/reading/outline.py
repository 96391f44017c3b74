"""What a file holds, for someone who must say how to read it. A file that cannot be read holds nothing."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ragtriage.base.characters import storable
from ragtriage.base.errors import UserError
from ragtriage.config.settings import Dataset
from ragtriage.samples.reading.guessing import ROWS_GUESSED_FROM, Guesser
from ragtriage.samples.reading.json_rows import json_rows
from ragtriage.samples.reading.readers import file_rows, text_reader
from ragtriage.samples.reading.sheets import delimited_rows
from ragtriage.samples.reading.tables import layout_of
from ragtriage.samples.reading.text_files import opened
from ragtriage.samples.reading.workbooks import tops_of_sheets

_TOP_ROWS = 8
_TOP_CHARACTERS = 200_000
_LONGEST_CELL = 300


def layout_keys(path: Path) -> tuple[str, ...]:
    """The keys of `dataset` that say where the rows are in a file of this kind."""
    if _is_a_workbook(path):
        return ("sheet", "header_row")
    reader = text_reader(path)
    if reader is delimited_rows:
        return ("encoding", "header_row")
    return ("encoding", "rows") if reader is json_rows else ()


def tops(path: Path, dataset: Dataset) -> dict[str, list[list[str]]]:
    """The first rows of each sheet as they are written. A text file is one sheet, of one column."""
    with suppress(UserError):
        if _is_a_workbook(path):
            return {
                title: [list(map(_shown, row)) for row in rows]
                for title, rows in tops_of_sheets(path, _TOP_ROWS).items()
            }
        if text_reader(path):
            with opened(path, layout_of(dataset)) as file:
                lines = file.read(_TOP_CHARACTERS).splitlines()[:_TOP_ROWS]
            return {path.name: [[_shown(line)] for line in lines]}
    return {}


def column_names(path: Path, dataset: Dataset) -> list[str]:
    """With the dotted paths inside them."""
    with suppress(UserError):
        first = islice(file_rows(path, layout_of(dataset)), ROWS_GUESSED_FROM)
        rows = storable([row for _, row in first if isinstance(row, Mapping)])
        names = [name for row in rows for name in row]
        return list(dict.fromkeys([*names, *Guesser(rows).paths]))
    return []


def _is_a_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _shown(cell: object) -> str:
    return "" if cell is None else str(storable(str(cell)[:_LONGEST_CELL]))
