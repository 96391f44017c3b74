"""Rows in JSON: one on each line, an array, a wrapped array, or a dict of columns."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.samples.reading import limits
from ragtriage.samples.reading.columns import folded
from ragtriage.samples.reading.rows import Row, numbered

_WRAPPERS = ("samples", "examples", "data", "items", "rows", "conversationaltestcases")
_NEXT_VALUE = re.compile(r"[^\s\ufeff]")


def json_rows(source: str, text: str, key: set[str]) -> list[Row]:
    """One value or many, on a line each or not: people name both .json and .jsonl."""
    values = list(_json_values(source, text))
    only = values[0][1] if len(values) == 1 else None
    if isinstance(only, dict):
        asked = next((value for name, value in only.items() if folded(name) in key), None)
        wrapped = [
            v for name, v in only.items() if folded(name) in _WRAPPERS and isinstance(v, list)
        ]
        if asked is None and len(wrapped) == 1:
            only = wrapped[0]
        elif isinstance(asked, list | dict) and not _is_a_chat(asked):
            only = _transposed(source, only, asked)
    return numbered(only) if isinstance(only, list) else values


def _is_a_chat(asked: list[Any] | dict[str, Any]) -> bool:
    """A file of one row whose question is a list of messages is no dict of columns."""
    return isinstance(asked, list) and any(isinstance(entry, dict) for entry in asked)


def _transposed(source: str, columns: dict[str, Any], first: Any) -> list[dict[str, Any]]:
    """A dict of columns, as RAGAS's examples and pandas' to_json write."""
    index = list(first) if isinstance(first, dict) else range(len(first))
    for name, column in columns.items():
        if type(column) is not type(first) or len(column) != len(first):
            raise UserError(f"{source}: the column {name!r} does not have {len(first)} entries.")
    columns = {n: c if isinstance(c, dict) else dict(enumerate(c)) for n, c in columns.items()}
    return [{name: column.get(at) for name, column in columns.items()} for at in index]


def _json_values(source: str, text: str) -> Iterator[Row]:
    decoder = json.JSONDecoder()
    line, counted, end = 1, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            in_array = text[start] == "[" or text[start : start + 2].strip() == "{"
            at = error.lineno if in_array else line
            raise UserError(f"{source}, line {at}: it is not valid JSON ({error.msg}).") from error
        except RecursionError as error:
            raise UserError(f"{source}, line {line}: {limits.TOO_DEEP}.") from error
        except ValueError as error:
            raise UserError(f"{source}, line {line}: a number is too long.") from error
        yield f"line {line}", value
