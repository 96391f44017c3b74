"""What a run says of how its input was read, and of the metrics that lack what they need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from typing import Any

import polars as pl

from ragtriage.base.messages import ANY_NAME, ByDoor, Message, Part, Setting, as_in, joined
from ragtriage.metrics.citations import cites
from ragtriage.metrics.registry import BUILT_IN
from ragtriage.samples.reading.columns import listed
from ragtriage.samples.reading.loading import READING
from ragtriage.samples.table import SCHEMA, column_of, from_frame, own_columns
from ragtriage.scoring.records import Records

_FILES_NAMED = 5
_SHAPES = {
    "traces": "with an item for each trace",
    "passages": "with the passages of each answer joined",
}


def what_was_read(samples: pl.DataFrame, source: Mapping[str, Any]) -> Iterator[str]:
    read = source.get(READING, {})
    origin = f" from {source['source']}" if source.get("source") else ""
    origin += f" ({read['files']:,} files)" if read.get("files", 1) > 1 else ""
    shapes = "".join(f", {_SHAPES[shape]}" for shape in read.get("shapes", ()))
    columns = {
        field: [field] for field in SCHEMA if field != "question_id" and samples[field].count()
    }
    columns |= read.get("columns", {})
    if "id" not in read.get("columns", columns):
        del columns["id"]
    fields = (_described(field, names, samples) for field, names in columns.items())
    yield f"Read {samples.height:,} item{'s' * (samples.height != 1)}{origin}{shapes}: {'; '.join(fields)}."
    for field, path in read.get("hints", {}).items():
        if samples[field].count() and field in read["columns"]:
            yield Message(
                f"{path} might be the {field} instead. If it is, ", _naming({field: path}), "."
            )


def what_was_left_out(source: Mapping[str, Any]) -> Iterator[str]:
    read = source.get(READING, {})
    if skipped := read.get("skipped"):
        reasons = (joined([f"{one['rows']:,} like {one['first']}:", one["why"]]) for one in skipped)
        total = sum(one["rows"] for one in skipped)
        yield joined([f"Skipped {total:,} bad row{'s' * (total > 1)}.", *reasons])
    if files := read.get("skipped_files"):
        yield joined([f"Skipped {len(files):,} of the files.", *files[:_FILES_NAMED]])
    if count := read.get("outside_the_dates"):
        yield f"Left out {count:,} of the items, which lie outside the dates."
    if count := read.get("other_traces"):
        yield f"Left out {count:,} of the traces, which call no model and no retriever."
    if count := read.get("drawn_from"):
        yield f"The items are a random sample from {count:,}."


def what_is_lacking(
    samples: pl.DataFrame, source: Mapping[str, Any], records: Records
) -> Iterator[str]:
    """For each field that no item has: the metrics that need it, and the setting that may help."""
    if samples["generation_error"].count() == samples.height:
        return
    lacking = _lacking(samples, records)
    for field, metrics in lacking.items():
        key = f"dataset.columns.{field}"
        said: list[Part] = [
            f"No item has a value for {field}, so there is no score for {', '.join(metrics)}."
        ]
        if others := own_columns(samples):
            said += [f" If it is one of your columns ({listed(others)}), name it", as_in(key), "."]
        if path := source.get(READING, {}).get("hints", {}).get(field):
            said += [" The likeliest is ", ByDoor(Setting(key, path), app=f"“{path}”"), "."]
        yield Message(*said)
    if {"answer", "contexts"} <= lacking.keys():
        where = ByDoor("", app=" in a terminal")
        yield Message(
            "To have your system answer the questions, run “ragtriage freeze”", where, " first."
        )


def metrics_left_out(samples: pl.DataFrame, chosen: Container[str]) -> list[str]:
    """Those that the items allow and that could fail an answer, but that were not chosen."""
    return [
        metric.name
        for metric in BUILT_IN.values()
        if metric.traits.cause
        and not metric.traits.only_when_named
        and metric.name not in chosen
        and all(samples[field].count() for field in metric.needs)
        and (not metric.traits.needs_citations or _some_answer_cites(samples))
    ]


def _some_answer_cites(samples: pl.DataFrame) -> bool:
    """A few hundred answers are enough to tell, for a hint."""
    return any(map(cites, from_frame(samples.head(200))))


def nothing_applies(
    samples: pl.DataFrame, source: Mapping[str, Any], records: Records
) -> str | None:
    lacking = _lacking(samples, records)
    idle = {metric for metrics in lacking.values() for metric in metrics}
    if samples["generation_error"].count() == samples.height or not idle >= records.keys():
        return None
    hints = source.get(READING, {}).get("hints", {})
    return Message(
        f"Nothing can be judged, since no item has {' or '.join(lacking)}. If the file has them under "
        "other names, ",
        _naming({field: hints.get(field, ANY_NAME) for field in lacking}),
        ".",
    )


def _lacking(samples: pl.DataFrame, records: Records) -> dict[str, list[str]]:
    """A user's metric may need a column of their own, which is theirs to look after."""
    found = defaultdict(list)
    for name, record in records.items():
        others = record.traits.or_needs
        if others and all(samples[column_of(field, samples)].count() for field in others):
            continue
        for field in record.needs:
            if field in SCHEMA and not samples[field].count():
                found[field].append(name)
    return found


def _naming(paths: Mapping[str, str]) -> ByDoor:
    """How to say where each of these fields is."""
    keys = {f"dataset.columns.{field}": path for field, path in paths.items()}
    return ByDoor(
        ("add ", joined(Message(Setting(key, path)) for key, path in keys.items())),
        app=("set ", joined((Message(Setting(key)) for key in keys), " and ")),
    )


def _described(field: str, columns: list[str], samples: pl.DataFrame) -> str:
    said = field if columns == [field] else f"{field} from {' or '.join(columns)}"
    having = samples[column_of(field, samples)].count()
    return said if having == samples.height else f"{said} (in {having:,})"
