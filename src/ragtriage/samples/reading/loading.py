"""A user's rows as samples. Every row is checked before any is judged."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.base import parquet
from ragtriage.base.characters import storable
from ragtriage.base.errors import UserError
from ragtriage.base.files import checksum, digest
from ragtriage.base.messages import Message
from ragtriage.config.settings import Dataset
from ragtriage.samples.reading.building import table_of
from ragtriage.samples.reading.columns import column_named
from ragtriage.samples.reading.readers import check_size, files_named, object_rows
from ragtriage.samples.reading.records import TableReader
from ragtriage.samples.reading.selection import Selection
from ragtriage.samples.reading.shared_columns import read_shared_fields
from ragtriage.samples.reading.tables import Table, file_tables, layout_of, with_a_row_for_each_item
from ragtriage.samples.table import SCHEMA, SHARED, column_of, own_columns

READING = (
    "reading"  # in the samples' provenance: which column became which field, and what was left out
)


def load_samples(items: Any, dataset: Dataset) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The samples of a file, a folder, a pattern, a frame or a list of dicts, and where they came from."""
    if not isinstance(items, str | os.PathLike):
        rows = object_rows(items)
        return _samples("The items", [Table("The items", lambda: iter(rows))], dataset)
    path = Path(items).expanduser()
    header = parquet.header(path) if path.suffix.lower() == ".parquet" and path.is_file() else {}
    if header and not dataset.changes_the_rows:
        frozen, header = parquet.read(path)
        if SCHEMA.items() <= frozen.schema.items() and frozen["id"].is_unique().all():
            return as_frozen(frozen, header)
    files = files_named(path)
    if dataset.sample is None:
        check_size(path, files)
    samples, read = _samples(path.name, file_tables(files, layout_of(dataset)), dataset)
    checksums = list(map(checksum, files))
    source = {
        "source": storable(path.name),
        "source_sha256": checksums[0] if files == [path] else digest(checksums),
    }
    return samples, _provenance(header) | source | read


def as_frozen(samples: pl.DataFrame, header: dict[str, Any]) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The samples and provenance of a file that we wrote, in any version of the format."""
    if header["format_version"] == 1:
        samples = read_shared_fields(samples, {})
    return samples, _provenance(header)


def _provenance(header: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in header.items() if key not in ("format_version", "run_id")}


def _samples(
    name: str, given: list[Table], dataset: Dataset
) -> tuple[pl.DataFrame, dict[str, Any]]:
    selection, readers = Selection(dataset), []
    tables = list(with_a_row_for_each_item(given, dataset, selection))
    for one in tables:
        with selection.among_several(len(given)):
            readers.append(TableReader(one, dataset, selection))
    records = (record for reader in readers for record in reader.records())
    if (table := table_of(selection.chosen(records), selection.reject)) is None:
        raise UserError(f"{name}: there are no rows", _why_none(selection.account()))
    samples = read_shared_fields(table, dataset.columns)
    columns: dict[str, list[str]] = {}
    hints: dict[str, str] = {}
    for mapping in (reader.mapping for reader in readers):
        hints |= mapping.hints
        for field, names in mapping.columns.items():
            if names and samples[field].count():
                columns[field] = list(dict.fromkeys([*columns.get(field, ()), *names]))
    for field in SHARED:
        if samples[column_of(field, samples)].count():
            named = column_named(field, own_columns(samples), dataset.columns)
            columns |= {field: [named]} if named else {}
    shapes = sorted({table.shape for table in tables if table.shape})
    read = {"files": len(given), "shapes": shapes, "columns": columns, "hints": hints}
    return samples, {READING: read | selection.account()}


def _why_none(account: dict[str, Any]) -> str:
    if account.get("outside_the_dates"):
        return f" within the dates, of {account['outside_the_dates']:,}."
    if files := account.get("skipped_files"):
        return Message(" that can be read. ", files[0])
    if skipped := account.get("skipped"):
        return Message(f" that can be read. At {skipped[0]['first']}, ", skipped[0]["why"])
    return ", since no trace calls a model or a retriever." if account.get("other_traces") else "."
