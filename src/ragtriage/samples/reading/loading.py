"""A user's rows as samples. Every row is checked before any is judged."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.base import parquet
from ragtriage.base.characters import storable
from ragtriage.base.errors import UserError
from ragtriage.base.files import checksum
from ragtriage.config.settings import Dataset
from ragtriage.samples.digests import made_id
from ragtriage.samples.reading import cells, limits
from ragtriage.samples.reading.chats import with_chats_opened
from ragtriage.samples.reading.columns import Chosen, candidates, folded, listed, names_for
from ragtriage.samples.reading.readers import file_rows, object_rows
from ragtriage.samples.reading.rows import Row, check_header
from ragtriage.samples.reading.shared_columns import read_shared_fields
from ragtriage.samples.sample import Sample
from ragtriage.samples.table import SCHEMA, without_shared_fields

_PARSERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("id", "question_id", "variant"), cells.name),
    **dict.fromkeys(("question", "answer", "reference", "generation_error"), cells.text),
    "context_ids": cells.names,
    "keywords": cells.keywords,
    "relevant_ids": cells.grades,
    "generation_seconds": cells.number,
}
_INDEX_COLUMN = re.compile(r"Unnamed: \d+|__index_level_\d+__")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(\.\d*[1-9]|\.0)?")


def load_samples(items: Any, dataset: Dataset) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The samples of a path, a frame or a list of dicts, and where they came from."""
    if not isinstance(items, str | os.PathLike):
        return _samples("The items", object_rows(items), dataset.columns), {}
    path = Path(items).expanduser()
    header = parquet.header(path) if path.suffix.lower() == ".parquet" and path.is_file() else {}
    if header and not any(dataset.columns.values()):
        frozen, header = parquet.read(path)
        if SCHEMA.items() <= frozen.schema.items() and frozen["id"].is_unique().all():
            return as_frozen(frozen, header)
    rows = file_rows(path, names_for("question", dataset.columns), dataset.encoding)
    source = {"source": storable(path.name), "source_sha256": checksum(path)}
    return _samples(path.name, rows, dataset.columns), _provenance(header) | source


def as_frozen(samples: pl.DataFrame, header: dict[str, Any]) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The samples and provenance of a file that we wrote, in any version of the format."""
    if header["format_version"] == 1:
        samples = read_shared_fields(samples, {})
    return samples, _provenance(header)


def read_fields(row: Mapping[str, Any], columns: dict[str, list[str]]) -> dict[str, Any]:
    """The fields that a row gives. A ValueError names the column at fault."""
    fields: dict[str, Any] = {}
    for field, names in columns.items():
        given = {name: value for name in names if (value := cells.plain(row.get(name))) is not None}
        filled = {name: value for name, value in given.items() if not cells.is_blank(value)}
        if given and field == "answer":
            fields[field] = ""  # a blank answer is an empty one; any other blank is not given
        for name, value in filled.items():
            try:
                parsed = _parsed(field, name, value)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from error
            if name != next(iter(filled)) and fields[field] != parsed[field]:
                raise ValueError(
                    f"{' and '.join(filled)}: either could be the {field}. Choose one, as in "
                    f"dataset.columns.{field}={name}"
                )
            fields |= parsed
    chunks, ids = fields.get("contexts"), fields.get("context_ids")
    if chunks is not None and ids is not None and len(chunks) != len(ids):
        raise ValueError(f"context_ids: there are {len(ids)} ids for {len(chunks)} chunks")
    return fields


def _provenance(header: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in header.items() if key not in ("format_version", "run_id")}


def _parsed(field: str, column: str, value: Any) -> dict[str, Any]:
    if field != "contexts":
        return {field: _PARSERS[field](value)}
    chunks, ids = cells.chunks(value, piped=folded(column) == "retrievalcontext")
    return {"contexts": chunks, **({"context_ids": ids} if ids else {})}


def _samples(source: str, rows: list[Row], chosen: Chosen) -> pl.DataFrame:
    if not rows:
        raise UserError(f"{source}: there are no rows.")
    for place, row in rows:
        if not isinstance(row, Mapping):
            raise UserError(f"{source}, {place}: expected an object with fields, not {row!r:.40}.")
    rows = [(place, _within_limits(source, place, row)) for place, row in rows]
    rows = with_chats_opened(source, rows, chosen)
    names = list(dict.fromkeys(name for _, row in rows for name in row if isinstance(name, str)))
    check_header(source, names)
    columns = candidates(names, chosen)
    if not columns["question"]:
        raise UserError(
            f"{source}: no column is the question. The columns are: {listed(names)}. "
            "Name it, as in dataset.columns.question=NAME."
        )
    used = {name for found in columns.values() for name in found}
    others = [name for name in names if name not in used and not _INDEX_COLUMN.fullmatch(name)]
    checked = [_checked(source, place, row, columns) for place, row in rows]
    extras = {
        f"{name}_original" if name in SCHEMA else name: _typed([row.get(name) for _, row in rows])
        for name in others
    }
    ids = _ids(source, [place for place, _ in rows], checked)
    samples = without_shared_fields(
        [
            Sample(
                **{"question_id": fields["question"], **fields, "id": ids[n]},
                extra={name: values[n] for name, values in extras.items()},
            )
            for n, fields in enumerate(checked)
        ]
    )
    return read_shared_fields(samples, chosen)


def _within_limits(source: str, place: str, row: Mapping[str, Any]) -> Any:
    """The row in Python's own types, and with no character that a file cannot hold."""
    plain, size = {name: cells.plain(value) for name, value in row.items()}, 0
    for name, value in plain.items():
        try:
            size += limits.measured([name, value])
        except ValueError as error:
            raise UserError(f"{source}, {place}, {name!r}: {error}.") from error
        if size > limits.ROW_CHARACTERS:
            raise UserError(
                f"{source}, {place}, {name}: the row is over the limit of "
                f"{limits.ROW_CHARACTERS:,} characters."
            )
    return storable(plain)


def _checked(
    source: str, place: str, row: Mapping[str, Any], columns: dict[str, list[str]]
) -> dict[str, Any]:
    try:
        fields = read_fields(row, columns)
        if "question" not in fields:
            raise ValueError(f"{columns['question'][0]}: it is empty")
    except ValueError as error:
        raise UserError(f"{source}, {place}, {error}.") from error
    return fields | {"question": fields["question"].strip()}


def _ids(source: str, places: list[str], rows: list[dict[str, Any]]) -> list[str]:
    """A missing id is made from the question, so that it survives sorting and added rows."""
    taken: dict[str, str] = {}
    for place, fields in zip(places, rows, strict=True):
        if "id" in fields and taken.setdefault(fields["id"], place) != place:
            raise UserError(
                f"{source}, {place}, id: {fields['id']!r} is a duplicate of {taken[fields['id']]}. "
                "Make the ids unique, or remove the column."
            )
    seen: Counter[str] = Counter()
    ids = []
    for fields in rows:
        made = fields.get("id")
        while made is None or (made in taken and "id" not in fields):
            seen[stem := made_id(fields["question"])] += 1
            made = stem if seen[stem] == 1 else f"{stem}-{seen[stem]}"
        ids.append(made)
    return ids


def _typed(values: list[Any]) -> list[Any]:
    """A column of plain numbers in a CSV is numbers, as it would be in JSON. "007" stays text."""
    values = [None if cells.is_blank(value) else value for value in map(cells.plain, values)]
    found = [isinstance(v, str) and _PLAIN_NUMBER.fullmatch(v) for v in values if v is not None]
    if not all(found):
        return values
    kind = float if any(match and match[1] for match in found) else int
    return [None if value is None else kind(value) for value in values]
