"""The tables that an input holds, each of which can be read as often as needed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ragtriage.config.settings import Dataset
from ragtriage.samples.reading.columns import CHAT_COLUMNS, folded, names_for
from ragtriage.samples.reading.guessing import FIELDS, may_be
from ragtriage.samples.reading.passages import passages_in, with_passages_joined
from ragtriage.samples.reading.paths import at, opened, paths_in
from ragtriage.samples.reading.readers import file_rows
from ragtriage.samples.reading.rows import BadRow, Layout, Row
from ragtriage.samples.reading.selection import Selection
from ragtriage.samples.reading.spans import is_a_span
from ragtriage.samples.reading.traces import trace_rows

_LOOKED_AT = 20  # rows, to tell a table's shape
_OF_SPANS = ("contexttraceid", "traceid")
Rows = Callable[[], Iterator[Row]]


class Table(NamedTuple):
    """`rows` gives one for each item, and `shape` says what they were made from, if not from rows."""

    name: str
    rows: Rows
    shape: str | None = None


def layout_of(dataset: Dataset) -> Layout:
    chosen = dataset.columns.get("question")
    path = chosen if isinstance(chosen, str) else ""
    usual, ignored = names_for("question", dataset.columns), set(map(folded, dataset.ignore))

    def holds_an_item(row: Any) -> bool:
        if not isinstance(row, Mapping):
            return False
        if path:
            return at(row, path) is not None or _turns_in(row) is not None
        has_a_chat = any(folded(name) in CHAT_COLUMNS for name in row)
        asks = any(may_be("question", one) for one in paths_in(row))
        return asks or has_a_chat or is_a_span(row) or _turns_in(row) is not None

    keys = (
        lambda name: folded(name) in usual,
        lambda name: folded(name) in CHAT_COLUMNS,
        lambda name: may_be("question", name) or folded(name) in (*_OF_SPANS, "inputs"),
        lambda name: bool(path) and folded(name) == folded(path.partition(".")[0]),
    )
    return Layout(
        keys,
        holds_an_item,
        dataset.encoding,
        dataset.sheet,
        dataset.header_row,
        dataset.rows,
        is_ignored=lambda name: folded(name) in ignored,
        names_a_field=lambda name: any(may_be(field, name) for field in FIELDS),
        is_sampled=dataset.sample is not None,
    )


def file_tables(files: list[Path], layout: Layout) -> list[Table]:
    """Each is called by its path below the folder that the files share."""
    shared = min(len(file.parts) for file in files) - 1
    while len({file.parts[:shared] for file in files}) > 1:
        shared -= 1
    return [
        Table("/".join(file.parts[shared:]), partial(file_rows, file, layout)) for file in files
    ]


def with_a_row_for_each_item(
    tables: list[Table], dataset: Dataset, selection: Selection
) -> Iterator[Table]:
    """The spans of one trace may lie in several files. With a question named, rows are no spans."""
    of_spans = []
    for table in tables:
        first = None
        with selection.among_several(len(tables)):
            first = [row for _, row in islice(table.rows(), _LOOKED_AT) if isinstance(row, Mapping)]
        if first is None:
            continue
        passages = passages_in(list(map(str, first[0]))) if first else None
        if any(map(is_a_span, first)) and not dataset.columns.get("question"):
            of_spans.append(table)
        elif passages and not dataset.columns.get("contexts"):
            rows = partial(_then, table.rows, partial(with_passages_joined, columns=passages))
            yield Table(table.name, rows, "passages")
        else:
            yield table._replace(rows=partial(_then, table.rows, _with_turns_opened))
    if of_spans:
        name = of_spans[0].name if len(of_spans) == 1 else "The spans"
        yield Table(name, lambda: trace_rows(_all_rows(of_spans)), "traces")


def _then(rows: Rows, change: Callable[[Iterator[Row]], Iterator[Row]]) -> Iterator[Row]:
    return change(rows())


def _all_rows(tables: list[Table]) -> Iterator[Row]:
    for table in tables:
        for place, row in table.rows():
            yield f"{table.name}, {place}" if tables[1:] else place, row


def _with_turns_opened(rows: Iterator[Row]) -> Iterator[Row]:
    """A line of Bedrock's wraps the turns of one conversation."""
    for number, (place, row) in enumerate(rows, 1):
        if not isinstance(row, Mapping) or (turns := _turns_in(row)) is None:
            yield place, row
        elif len(turns) == 1:
            yield place, turns[0]
        else:
            for count, turn in enumerate(turns, 1):
                is_whole = isinstance(turn, Mapping)
                yield (
                    f"{place}, turn {count}",
                    {"conversation_id": f"c{number}", **turn} if is_whole else turn,
                )
            yield from [(place, BadRow("it has no turns"))] * (not turns)


def _turns_in(row: Mapping[str, Any]) -> list[Any] | None:
    turns = opened(row.get("conversationTurns"))
    return turns if isinstance(turns, list) else None
