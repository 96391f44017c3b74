"""Checked rows as the table of samples. Few rows at a time are Python objects, so memory stays low."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

import polars as pl

from ragtriage.base.messages import Message
from ragtriage.samples.digests import made_id
from ragtriage.samples.reading import cells
from ragtriage.samples.reading.rows import BadRow, leaving_out
from ragtriage.samples.reading.selection import Record
from ragtriage.samples.sample import Sample
from ragtriage.samples.table import own_column, without_shared_fields

_CHARACTERS_AT_ONCE = 2_000_000
_ROWS_AT_ONCE = 5000
_WHOLE_NUMBER = r"-?(?:0|[1-9][0-9]{0,14})"
Reject = Callable[[str, BadRow], None]


def table_of(records: Iterable[Record], reject: Reject) -> pl.DataFrame | None:
    """None if there are no records."""
    parts: list[pl.DataFrame] = []
    own: dict[str, dict[int, pl.Series]] = defaultdict(dict)
    for number, batch in enumerate(_batches(_with_distinct_ids(records, reject))):
        rows = [{"id": None, "question_id": one.fields["question"], **one.fields} for one in batch]
        parts.append(without_shared_fields([Sample(**row) for row in rows]))
        for name in dict.fromkeys(name for record in batch for name in record.own):
            values = (cells.plain(record.own.get(name)) for record in batch)
            own[name][number] = own_column(name, [None if cells.is_blank(v) else v for v in values])
    if not parts:
        return None
    heights, table = [part.height for part in parts], pl.concat(parts, rechunk=False)
    columns = [_joined(name, pieces, heights) for name, pieces in own.items()]
    return table.with_columns(_ids(table), *columns)


def _with_distinct_ids(records: Iterable[Record], reject: Reject) -> Iterator[Record]:
    taken: dict[str, str] = {}
    for record in records:
        id = record.fields.get("id")
        if id is None or taken.setdefault(id, record.place) is record.place:
            yield record
            continue
        same_file = f"{record.place.partition(', ')[0]}, "
        why = f"{id!r} is a duplicate of {taken[id].removeprefix(same_file)}"
        advice = ("Make the ids unique, or leave their column out ", leaving_out("id"))
        reject(record.place, BadRow(Message(f"{why}. ", advice), "id"))


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += record.size
        if size > _CHARACTERS_AT_ONCE or len(batch) == _ROWS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _ids(table: pl.DataFrame) -> pl.Series:
    """A missing id is made from the question, so that it survives sorting and added rows."""
    if not table["id"].null_count():
        return table["id"]
    taken, seen, ids = set(table["id"].drop_nulls()), Counter[str](), []
    for given, question in table["id", "question"].iter_rows():
        made = given
        while made is None or (made in taken and given is None):
            seen[stem := made_id(question)] += 1
            made = stem if seen[stem] == 1 else f"{stem}-{seen[stem]}"
        ids.append(made)
    return pl.Series("id", ids, pl.String)


def _joined(name: str, pieces: dict[int, pl.Series], heights: list[int]) -> pl.Series:
    """One type for the whole column. If its pieces have none in common, it is text."""
    types = {piece.dtype for piece in pieces.values()} - {pl.Null}
    are_lists = all(isinstance(one, pl.List) for one in types)
    types -= {pl.List(pl.Null)} if are_lists and len(types) > 1 else set()
    kind: pl.DataType = (
        pl.Float64() if types == {pl.Int64, pl.Float64} else next(iter(types), pl.Null())
    )
    if len(types) > 1 and types != {pl.Int64, pl.Float64}:
        kind, pieces = pl.String(), {number: _as_text(piece) for number, piece in pieces.items()}
    gaps = (pl.Series(name, [None] * height) for height in heights)
    column = pl.concat([pieces.get(n, gap).cast(kind) for n, gap in enumerate(gaps)], rechunk=False)
    return _as_numbers(column) if kind == pl.String else column


def _as_text(piece: pl.Series) -> pl.Series:
    if piece.dtype == pl.String:
        return piece
    texts = [
        v if v is None else json.dumps(v, ensure_ascii=False, default=str) for v in piece.to_list()
    ]
    return pl.Series(piece.name, texts, pl.String)


def _as_numbers(column: pl.Series) -> pl.Series:
    """A column of plain numbers in a CSV is numbers, as it would be in JSON. "007" stays text."""
    if column.str.contains(f"^{_WHOLE_NUMBER}$").all():
        return column.cast(pl.Int64)
    is_plain = column.str.contains(rf"^{_WHOLE_NUMBER}(?:\.[0-9]*[1-9]|\.0)?$").all()
    return column.cast(pl.Float64) if is_plain else column
