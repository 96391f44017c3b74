"""A table with a row for each retrieved passage, as open-rag-eval writes, as a row for each answer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from unicodedata import normalize

from ragtriage.samples.reading import cells
from ragtriage.samples.reading.columns import ALIASES, folded
from ragtriage.samples.reading.grouping import grouped
from ragtriage.samples.reading.guessing import may_be
from ragtriage.samples.reading.rows import BadRow, Row

_TEXTS = ("passage", "passagetext", "chunk", "chunktext")
_IDS = ("passageid", "chunkid")
_OF_AN_ANSWER = ("queryid", "questionid", "queryrun", "run", "id", "variant", "model")


class Passages(NamedTuple):
    """The columns of a passage, and those that say whose it is."""

    text: str
    id: str | None
    rank: str | None
    keys: list[str]


def passages_in(names: Sequence[str]) -> Passages | None:
    """None unless the table has a passage, with its id or its rank, and no other chunks."""

    def column(wanted: Sequence[str]) -> str | None:
        return next((name for name in names if folded(name) in map(folded, wanted)), None)

    text, id, rank = column(_TEXTS), column(_IDS), column(["rank"])
    keys = [name for name in names if folded(name) in _OF_AN_ANSWER or may_be("question", name)]
    is_whole = text and keys and (id or rank) and not column(ALIASES["contexts"])
    return Passages(str(text), id, rank, keys) if is_whole else None


def with_passages_joined(rows: Iterable[Row], columns: Passages) -> Iterator[Row]:
    bad: dict[str, BadRow] = {}  # a message loses its parts on its way through the disk

    def entries() -> Iterator[tuple[str, float, Any]]:
        key = [""] * len(columns.keys)
        for number, (place, row) in enumerate(rows):
            if not isinstance(row, Mapping):
                bad[place] = _as_bad(row)
                yield str(number), number, [place, None]
                continue
            # A spreadsheet's merged cells are filled in their first row only.
            own = (_as_a_key(row.get(name)) for name in columns.keys)
            key = [one or above for one, above in zip(own, key, strict=True)]
            yield str(key), number, [place, dict(row)]

    for group in grouped(entries()):
        place, first = group[0]
        own = [row for _, row in group]
        yield place, _joined(own, columns) if isinstance(first, dict) else bad[place]


def _as_a_key(cell: Any) -> str:
    typed = "" if (cell := cells.plain(cell)) is None else normalize("NFKC", str(cell))
    return typed.strip().removesuffix(".0")


def _as_bad(row: Any) -> BadRow:
    return row if isinstance(row, BadRow) else BadRow("expected an object with fields")


def _joined(rows: list[dict[str, Any]], columns: Passages) -> dict[str, Any] | BadRow:
    """Each other column takes the first value that is filled in."""
    with suppress(ValueError):  # in the order of their ranks, if they have them
        rank = columns.rank or str(columns.id)
        if columns.rank or all(str(row.get(rank)).startswith("[") for row in rows):
            rows = sorted(rows, key=lambda row: cells.number(str(row.get(rank)).strip("[]")))
    joined: dict[str, Any] = {}
    for name in dict.fromkeys(name for row in rows for name in row if name not in columns[:3]):
        values = [value for row in rows if not cells.is_blank(value := cells.plain(row.get(name)))]
        if may_be("answer", name) and any(value != values[0] for value in values):
            why = "the passages of one question have different answers. Add a query_run column"
            return BadRow(why, name)
        joined[name] = values[0] if values else rows[0].get(name)
    id_of = [cells.plain(row.get(str(columns.id))) for row in rows]
    if id_of == ["ERROR"]:
        return joined | {"generation_error": str(rows[0].get(columns.text) or "It failed.")}
    joined["contexts"] = [
        {"text": row[columns.text], "id": None if cells.is_blank(id) else str(id).strip("[]")}
        for row, id in zip(rows, id_of, strict=True)
        if not cells.is_blank(cells.plain(row.get(columns.text)))
        and (id, row[columns.text]) != ("NA", "NA")
    ]
    return joined
