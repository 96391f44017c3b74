"""Rows in JSON: one on each line, a list under any wrapper, or a dict of columns."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.base.messages import ByDoor, Setting
from ragtriage.samples.reading.columns import folded
from ragtriage.samples.reading.json_stream import JsonStream, NotJson
from ragtriage.samples.reading.rows import BadRow, Layout, Row, numbered
from ragtriage.samples.reading.text_files import not_in_the_encoding, opened

Keys = tuple[str, ...]
_USUAL_WRAPPERS = ("samples", "examples", "data", "items", "rows")
_LOOKED_AT = 50  # entries of a list
_DEEPEST_WRAPPER = 5


def json_rows(path: Path, layout: Layout) -> Iterator[Row]:
    """One value or many, on a line each or not: people name both .json and .jsonl."""
    try:
        with opened(path, layout) as file:
            stream = JsonStream(file)
            is_a_list, whole = stream.peek() == "[", _the_only_value(stream)
        lists = [()] if is_a_list else _lists_of_items(path.name, whole, layout)
        if whole is None or not (lists or _is_a_table(whole, layout)):
            with opened(path, layout) as file:
                yield from _one_after_another(JsonStream(file), layout)
        elif lists:
            yield from numbered(row for keys in lists for row in _entries(path, keys, layout))
        else:
            with opened(path, layout) as file:
                stream = JsonStream(file)
                table = stream.outline(None)
            if stream.was_ever_spoiled:
                raise UserError(not_in_the_encoding(layout).at(path.name))
            yield from numbered(_rows_of_a_table(path.name, table, layout))
    except NotJson as error:
        raise UserError(f"{path.name}, line {error.line}: {error}.") from error


def _the_only_value(stream: JsonStream) -> Any:
    """Its outline. None if there are several, or none, or if the first is a broken line."""
    if not stream.peek():
        return None
    if not stream.is_on_one_line():
        whole = stream.outline(_LOOKED_AT)
        return None if stream.peek() else whole
    with suppress(NotJson):
        whole = stream.outline(_LOOKED_AT)
        return None if stream.peek() else whole
    return None


def _one_after_another(stream: JsonStream, layout: Layout) -> Iterator[Row]:
    while stream.peek():
        line, is_on_one_line = stream.line, stream.is_on_one_line()
        try:
            value = stream.value()
        except NotJson as error:
            yield f"line {line if is_on_one_line else error.line}", BadRow(str(error))
            stream.skip_a_broken_value()
        else:
            yield f"line {line}", not_in_the_encoding(layout) if stream.is_spoiled else value


def _entries(path: Path, keys: Keys, layout: Layout) -> Iterator[Any]:
    with opened(path, layout) as file:
        stream = JsonStream(file)
        for row in stream.rows_under(keys):
            yield not_in_the_encoding(layout) if stream.is_spoiled else row


def _lists_of_items(source: str, whole: Any, layout: Layout) -> list[Keys]:
    """There are none if the value is itself an item, or a table."""
    if not isinstance(whole, dict):
        return []
    lists = dict(_lists_in(whole))
    if layout.lists:
        named = {folded("".join(keys)): keys for keys in lists}
        if lacking := [name for name in layout.lists if folded(name) not in named]:
            known = ", ".join(map(".".join, lists)) or "none"
            raise UserError(
                Setting("dataset.rows"),
                f" is {lacking[0]!r}, but the lists in {source} are: {known}.",
            )
        return [named[folded(name)] for name in layout.lists]
    has_a_question = _key_column(whole, layout) is not None
    if has_a_question and sum(map(layout.names_a_field, whole)) > 1:
        return []
    found = [keys for keys, entries in lists.items() if any(map(layout.holds_an_item, entries))]
    found = [keys for keys in found if not any(keys[:n] in found for n in range(len(keys)))]
    if has_a_question:  # it is a wrapper's own, if there are whole items under it
        whole_items = (k for k in found if sum(map(layout.names_a_field, lists[k][0])) > 1)
        return list(whole_items)[:1]
    usual: list[Keys] = [
        keys for keys in lists if len(keys) == 1 and folded(keys[0]) in _USUAL_WRAPPERS
    ]
    if len(usual) == 1 and (usual[0] in found or not found):
        return usual
    # DeepEval keeps its single turns and its conversations in two lists.
    if len(found) > 1 and not all(folded(keys[-1]).endswith("testcases") for keys in found):
        names = list(map(".".join, found))
        key = "dataset.rows"
        first, every = Setting(key, names[0]), Setting(key, ",".join(names)[:300])
        raise UserError(
            f"{source} has items in several lists. ",
            ByDoor(
                ("Choose one, as in ", first, ", or take them all with ", every, "."),
                app=("Type one or more under ", Setting(key), f": {', '.join(names)[:300]}."),
            ),
        )
    return found or list(lists) * (len(lists) == 1 and not layout.holds_an_item(whole))


def _lists_in(value: dict[str, Any], keys: Keys = ()) -> Iterator[tuple[Keys, list[Any]]]:
    """Those of objects, with their first entries. A list inside another counts as one."""
    for key, inner in value.items() if len(keys) < _DEEPEST_WRAPPER else ():
        entries = inner[:_LOOKED_AT] if isinstance(inner, list) else [inner]
        objects = [entry for entry in entries if isinstance(entry, dict)]
        if objects and isinstance(inner, list):
            yield (*keys, key), objects
        for entry in objects[:1]:
            yield from _lists_in(entry, (*keys, key))


def _key_column(whole: dict[str, Any], layout: Layout) -> Any:
    return next((value for name, value in whole.items() if layout.keys[0](name)), None)


def _is_a_table(whole: Any, layout: Layout) -> bool:
    """A dict of columns, of rows by their ids, or of `columns` and `data`, as pandas writes them.

    One row whose question is an object, or a list of messages, is none.
    """
    if not isinstance(whole, dict) or not whole:
        return False
    if (column := _key_column(whole, layout)) is None:
        is_split = all(isinstance(whole.get(name), list) for name in ("columns", "data"))
        return is_split or all(map(layout.holds_an_item, whole.values()))
    if isinstance(column, dict):
        others = (other for other in whole.values() if other is not column)
        is_indexed = all(isinstance(one, dict) and one.keys() == column.keys() for one in others)
        return is_indexed and not layout.holds_an_item(column)
    return isinstance(column, list) and not any(isinstance(entry, dict) for entry in column)


def _rows_of_a_table(source: str, table: dict[str, Any], layout: Layout) -> Iterator[Any]:
    first = _key_column(table, layout)
    if first is None and isinstance(table.get("columns"), list):
        names = list(map(str, table["columns"]))
        rows = (
            dict(zip(names, r, strict=False)) if isinstance(r, list) else r for r in table["data"]
        )
    elif first is None:
        rows = ({"id": id, **row} if isinstance(row, dict) else row for id, row in table.items())
    else:
        for name, column in table.items():
            if type(column) is not type(first) or len(column) != len(first):
                raise UserError(
                    f"{source}: the column {name!r} does not have {len(first)} entries."
                )
        index = list(first) if isinstance(first, dict) else range(len(first))
        rows = ({name: column[at] for name, column in table.items()} for at in index)
    return rows
