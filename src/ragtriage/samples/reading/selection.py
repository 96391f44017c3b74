"""Which rows of a big and dirty log become samples, with an account of the others."""

from __future__ import annotations

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.base.messages import ByDoor, Message, Setting, message_of, names_a_setting
from ragtriage.config.settings import Dataset
from ragtriage.samples.reading import cells
from ragtriage.samples.reading.rows import BadRow

_MOST_REASONS = 20
_HOW_TO_SKIP = Message(
    " To leave such rows out, ",
    ByDoor(
        ("add ", Setting("dataset.skip_bad_rows", "true")),
        app=("tick ", Setting("dataset.skip_bad_rows")),
    ),
    ".",
)
_PARTICULARS = re.compile(r"""'[^']*'|"[^"]*"|\d+|\(.*\)|but found .*""")


class Record(NamedTuple):
    """An item's fields, its user's own columns, and the cells of its time and its conversation."""

    place: str
    fields: dict[str, Any]
    own: Mapping[str, Any]
    time: Any
    conversation: Any
    size: int  # in characters


class Selection:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._since = _bound("since", dataset.since, timedelta())
        self._until = _bound("until", dataset.until, timedelta(days=1, microseconds=-1))
        self.counts: Counter[str] = Counter()
        self._skipped_files: list[str] = []
        self._skipped: dict[str, dict[str, Any]] = {}

    @property
    def has_dates(self) -> bool:
        return bool(self._since or self._until)

    def reject(self, place: str, row: BadRow) -> None:
        """Refuse the input, or count the row as skipped if the user allows that."""
        if not self._dataset.skip_bad_rows:
            raise UserError(row.at(place), "" if names_a_setting(row.why) else _HOW_TO_SKIP)
        kind = _PARTICULARS.sub("", f"{row.column} {row.why}")
        if kind not in self._skipped and len(self._skipped) >= _MOST_REASONS:
            kind, row = "", BadRow("other reasons")
        found = self._skipped.setdefault(kind, {"rows": 0, "why": row.at(""), "first": place})
        found["rows"] += 1

    @contextmanager
    def among_several(self, files: int) -> Iterator[None]:
        """Where bad rows are skipped, so is one of several files that cannot be read at all."""
        try:
            yield
        except UserError as error:
            if files == 1 or not self._dataset.skip_bad_rows:
                raise
            self._skipped_files.append(message_of(error))

    def chosen(self, records: Iterable[Record]) -> Iterable[Record]:
        """In the order in which they came."""
        in_range = filter(self._is_in_range, records)
        if self._dataset.sample is None:
            return in_range
        drawn = heapq.nsmallest(self._dataset.sample, self._with_lots(in_range))
        return [record for *_, record in sorted(drawn, key=lambda entry: entry[1])]

    def account(self) -> dict[str, Any]:
        skipped = sorted(self._skipped.values(), key=lambda reason: -reason["rows"])
        found = {**self.counts, "skipped": skipped, "skipped_files": self._skipped_files}
        return {name: value for name, value in found.items() if value}

    def _with_lots(self, records: Iterable[Record]) -> Iterator[tuple[str, int, Record]]:
        """The turns of a conversation share a lot, so a turn is never drawn without those before it."""
        for number, record in enumerate(records):
            self.counts["drawn_from"] += 1
            is_alone = cells.is_blank(record.conversation)
            whose = number if is_alone else str(record.conversation).strip()
            yield digest([self._dataset.seed, whose]), number, record

    def _is_in_range(self, record: Record) -> bool:
        if not self.has_dates:
            return True
        try:
            time = cells.moment(record.time)
        except ValueError as error:
            self.reject(record.place, BadRow(f"its time cannot be read: {error}"))
            return False
        is_in_range = (self._since or time) <= time <= (self._until or time)
        self.counts["outside_the_dates"] += not is_in_range
        return is_in_range


def _bound(name: str, typed: str | None, of_a_day: timedelta) -> datetime | None:
    """A date stands for its whole day, in UTC."""
    if typed is None:
        return None
    try:
        time = datetime.fromisoformat(typed)
    except ValueError:
        raise UserError(
            Setting(f"dataset.{name}"), f" is a date such as 2026-03-31, not {typed!r}."
        ) from None
    time += of_a_day * (len(typed) <= len("2026-03-31"))
    return time if time.tzinfo else time.replace(tzinfo=UTC)
