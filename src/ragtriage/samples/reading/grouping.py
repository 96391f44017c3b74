"""Bringing together rows that belong to one item, wherever in a large file they stand."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from ragtriage.base.errors import UserError


def grouped(entries: Iterable[tuple[str, float, Any]]) -> Iterator[list[Any]]:
    """Each entry is a key, a number to sort by, and a JSON value. Groups come by their lowest number.

    They wait in a temporary database, which is on disk and is deleted as it is closed.
    """
    rows = ((ascii(key), order, json.dumps(value, default=str)) for key, order, value in entries)
    try:
        with closing(sqlite3.connect("")) as waiting:
            waiting.execute("create table entries (key, place, value)")
            waiting.executemany("insert into entries values (?, ?, ?)", rows)
            waiting.execute("create index by_key on entries (key, place)")
            keys = "select key from entries group by key order by min(place), min(rowid)"
            of_a_key = "select value from entries where key = ? order by place, rowid"
            for key in waiting.execute(keys):
                yield [json.loads(value) for (value,) in waiting.execute(of_a_key, key)]
    except sqlite3.OperationalError as error:
        raise UserError(f"Cannot use the folder for temporary files: {error}.") from error
