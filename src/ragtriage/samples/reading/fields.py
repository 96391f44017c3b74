"""A row's cells as the fields of a sample."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ragtriage.base.messages import Message, Part, as_in
from ragtriage.samples.reading import cells
from ragtriage.samples.reading.chunks import chunks
from ragtriage.samples.reading.columns import folded

_PARSERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("id", "question_id", "variant"), cells.name),
    **dict.fromkeys(("question", "answer", "reference", "generation_error"), cells.text),
    "context_ids": cells.document_ids,
    "keywords": cells.keywords,
    "relevant_ids": cells.grades,
    "generation_seconds": cells.number,
}


class BadCell(ValueError):
    def __init__(self, column: str, *why: Part) -> None:
        self.column, self.why = column, Message(*why)
        super().__init__(f"{column}: {self.why}")


def read_fields(row: Mapping[str, Any], columns: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """The fields that a row gives. Several columns for one field are fine unless they differ."""
    fields: dict[str, Any] = {}
    for field, names in columns.items():
        given = {name: value for name in names if (value := cells.plain(row.get(name))) is not None}
        filled = {name: value for name, value in given.items() if not cells.is_blank(value)}
        if given and field == "answer":
            fields[field] = ""  # a blank answer is an empty one; any other blank is not given
        for name, value in filled.items():
            try:
                found = parsed(field, name, value)
            except ValueError as error:
                raise BadCell(name, error, _look_inside(field, name, value)) from error
            if name != next(iter(filled)) and fields[field] != found[field]:
                choose = ("Choose one", as_in(f"dataset.columns.{field}", name))
                raise BadCell(" and ".join(filled), f"either could be the {field}. ", choose)
            fields |= found
    texts, ids = fields.get("contexts"), fields.get("context_ids")
    if texts is not None and ids is not None and len(texts) != len(ids):
        raise BadCell("context_ids", f"there are {len(ids)} ids for {len(texts)} chunks")
    return fields


def parsed(field: str, column: str, value: Any) -> dict[str, Any]:
    """Chunks may bring their ids."""
    if field != "contexts":
        return {field: _PARSERS[field](value)}
    texts, ids = chunks(value, piped=folded(column) == "retrievalcontext")
    return {"contexts": texts, **({"context_ids": ids} if ids else {})}


def _look_inside(field: str, column: str, value: Any) -> str:
    """The mapping that would take the longest text of an object, or of each in a list."""
    entry = value[0] if isinstance(value, list) and value else value
    texts = (
        {k: v for k, v in entry.items() if isinstance(v, str)} if isinstance(entry, dict) else {}
    )
    if not texts:
        return ""
    key = max(texts, key=lambda key: len(texts[key].split()))
    return Message(
        ". If it is in there, name it", as_in(f"dataset.columns.{field}", f"{column}.{key}")
    )
