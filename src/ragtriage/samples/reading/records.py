"""The rows of one table as checked records."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ragtriage.base.characters import storable
from ragtriage.base.errors import UserError
from ragtriage.base.messages import as_in
from ragtriage.config.settings import Dataset
from ragtriage.samples.reading import cells, limits
from ragtriage.samples.reading.chats import ChatOpener
from ragtriage.samples.reading.columns import column_named, folded, usual_columns
from ragtriage.samples.reading.fields import BadCell, read_fields
from ragtriage.samples.reading.guessing import ROWS_GUESSED_FROM
from ragtriage.samples.reading.mapping import ColumnMap, mapping_of
from ragtriage.samples.reading.rows import BadRow, Row, check_header
from ragtriage.samples.reading.selection import Record, Selection
from ragtriage.samples.reading.tables import Table
from ragtriage.samples.table import SCHEMA

_INDEX_COLUMN = re.compile(r"Unnamed: \d+|__index_level_\d+__")
_CHARACTERS_GUESSED_FROM = 2_000_000


class TableReader:
    """It reads the table twice: for the names of all its columns, and then for its records."""

    def __init__(self, table: Table, dataset: Dataset, selection: Selection) -> None:
        self._table, self._dataset, self._selection = table, dataset, selection
        self._ignored = set(map(folded, dataset.ignore))
        self._names: list[str] = []
        self.mapping = self._surveyed()
        self._opener = ChatOpener(self._names, self.mapping.columns)
        self._read_out = self.mapping.read_out | self._opener.added
        self._time, self._conversation = (
            column_named(field, [*self._names, *self.mapping.lifted], dataset.columns)
            for field in ("generated_at", "conversation_id")
        )
        if self._names and selection.has_dates and self._time is None:
            raise UserError(
                f"{table.name}: a range of dates needs each row's time. Name its column",
                as_in("dataset.columns.generated_at"),
                ".",
            )

    def records(self) -> Iterator[Record]:
        for place, row in self._table.rows():
            if row is None and self._table.shape == "traces":
                self._selection.counts["other_traces"] += 1
            elif isinstance(found := self._records_of(place, row), BadRow):
                self._selection.reject(f"{self._table.name}, {place}", found)
            else:
                yield from found

    def _records_of(self, place: str, row: Any) -> list[Record] | BadRow:
        if isinstance(plain := self._plain(row), BadRow):
            return plain
        try:
            return list(
                map(self._record, self._opener.turns(place, self.mapping.with_lifted(plain)))
            )
        except BadCell as error:
            return BadRow(error.why, error.column)
        except ValueError as error:
            return BadRow(str(error))

    def _surveyed(self) -> ColumnMap:
        """Guesses rest on the first rows, and on each later one that is the first to fill a column."""
        names: dict[str, None] = {}
        first: list[Mapping[str, Any]] = []
        filled: set[str] = set()
        size = 0
        for place, row in self._table.rows():
            newly_filled = set()
            if isinstance(row, Mapping):
                names.update(dict.fromkeys(row))
                newly_filled = {n for n in row.keys() - filled if not cells.is_blank(row[n])}
                filled |= newly_filled
            is_early = len(first) < ROWS_GUESSED_FROM and size < _CHARACTERS_GUESSED_FROM
            if is_early or (newly_filled and len(first) < 2 * ROWS_GUESSED_FROM):
                if not isinstance(plain := self._plain(row), BadRow):
                    first.append(plain)
                    size += limits.measured(plain, 0)
                elif row is not None and not self._dataset.skip_bad_rows:
                    self._selection.reject(f"{self._table.name}, {place}", plain)
            if len(names) > 2 * limits.COLUMNS:
                break
        self._names = storable([name for name in names if self._is_kept(name)])
        check_header(self._table.name, self._names)
        if not first:  # no row is good
            self._names = []
            return ColumnMap(usual_columns([]), {}, set(), {})
        return mapping_of(self._table.name, self._names, first, self._dataset.columns)

    def _is_kept(self, name: Any) -> bool:
        return isinstance(name, str) and not (self._ignored and folded(name) in self._ignored)

    def _plain(self, row: Any) -> dict[str, Any] | BadRow:
        """The row in Python's own types, and with no character that a file cannot hold."""
        if isinstance(row, BadRow):
            return row
        if not isinstance(row, Mapping):
            return BadRow(f"expected an object with fields, not {row!r:.40}")
        plain, size = {n: cells.plain(value) for n, value in row.items() if self._is_kept(n)}, 0
        for name, value in plain.items():
            try:
                size += limits.measured([name, value])
            except ValueError as error:
                return BadRow(str(error), repr(name))
            if size > limits.ROW_CHARACTERS:
                return BadRow(limits.ROW_TOO_LONG, name)
        return dict(storable(plain))

    def _record(self, turn: Row) -> Record:
        (place, row), columns = turn, self._opener.columns
        fields = read_fields(row, columns)
        if not fields.get("question", "").strip():
            raise BadCell(columns["question"][0], "it is empty")
        fields["question"] = fields["question"].strip()
        own = {
            f"{name}_original" if name in SCHEMA else name: value
            for name, value in row.items()
            if name not in self._read_out and not _INDEX_COLUMN.fullmatch(name)
        }
        whose = row.get(self._conversation or "conversation_id")
        size = limits.measured(row, 0)
        return Record(f"{self._table.name}, {place}", fields, own, row.get(self._time), whose, size)
