"""The run folder, which is read and written here and nowhere else."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import ValidationError

from ragtriage.base import parquet
from ragtriage.base.errors import UserError
from ragtriage.base.files import FORMAT_VERSION, check_version, read_versioned_json, write_json
from ragtriage.runs import format_1, label_store, labels
from ragtriage.runs.results import Results
from ragtriage.runs.staging import adopt, check_writable, settle, staged
from ragtriage.samples.reading.loading import as_frozen
from ragtriage.samples.table import SCHEMA
from ragtriage.scoring.records import Record
from ragtriage.scoring.tables import CALLS, SCORES

_IN_EVERY_MANIFEST = (
    "name run_id created judge metrics samples totals warnings config packages".split()
)
_ALWAYS = ("scores.parquet", "calls.parquet", "run.json", "report.md", "report.html")
_EXTRAS = ("diagnoses", "plan", "planted")


class _TwoRuns(UserError):
    pass


def read_run(folder: Path) -> Results:
    settle(folder)
    try:
        return _read(folder)
    except _TwoRuns:  # another run may have moved in while this one was being read
        settle(folder)
        return _read(folder)


def check_run_folder(folder: Path) -> None:
    """Refuse a folder that a run could not be written to without harm."""
    settle(folder)
    check_writable(folder, _ALWAYS)
    with suppress(KeyError, TypeError, ValueError):  # a damaged run may be replaced
        version = int(_stored_manifest(folder)["format_version"])
        check_version(folder / "run.json", {"format_version": version})
    _stored_labels(folder)


@contextmanager
def saving(
    results: Results, folder: Path, as_update: bool = False
) -> Iterator[tuple[Results, Path]]:
    """Yield the run with what the folder keeps, and a place for its files, which move in together.

    `as_update` says that the results add to the run in `folder`, and must not replace a later one.
    """
    check_run_folder(folder)
    with staged(folder) as scratch:
        if as_update and _stored_manifest(folder).get("run_id") != results.manifest["run_id"]:
            raise UserError(
                f"{folder} was scored again meanwhile, and is left as it is. Run this once more."
            )
        older = _stored_labels(folder)
        results = _with_what_is_kept(results, folder, older)
        if _holds(frozen := folder / "samples.parquet", results.samples):
            adopt(folder, [frozen])  # they were frozen into the folder that they are scored into
        if "labels" in results.extras or "planted" in results.extras:
            _adopt_audit(folder)
        yield results, scratch
    if "labels" in results.extras:
        label_store.keep(results.extras["labels"], results.settings.cache.folder, folder, older)


def _adopt_audit(folder: Path) -> None:
    """`dvc exp apply` or git can bring back a ledger from before an audit, and leave its files."""
    tables = (folder / f"{name}.parquet" for name in ("labels", "planted"))
    if ours := [path for path in tables if path.exists() and parquet.header(path)]:
        adopt(folder, [*ours, *folder.glob("*/audit_*")])


def write_run(results: Results, folder: Path) -> None:
    manifest: dict[str, Any] = results.manifest | {"format_version": FORMAT_VERSION}
    stamp = {"run_id": manifest["run_id"]}
    parquet.write(folder / "samples.parquet", results.samples, manifest["samples"] | stamp)
    parquet.write(
        folder / "scores.parquet", results.scores, {"records": manifest["records"]} | stamp
    )
    for name, table in {"calls": results.calls, **results.extras}.items():
        parquet.write(folder / f"{name}.parquet", table, stamp)
    write_json(folder / "run.json", manifest)


def _with_what_is_kept(results: Results, folder: Path, stored: pl.DataFrame | None) -> Results:
    """People's labels always stay. The same run again also keeps its date and its planted errors."""
    extras, manifest = dict(results.extras), results.manifest
    known = label_store.known_labels(results.settings.cache.folder, folder)
    tables = [stored, extras.get("labels"), labels.carried_to(results.samples, known)]
    if (every := labels.combined(tables)).height:
        extras["labels"] = every
    if _stored_manifest(folder).get("key") == manifest.get("key"):
        with suppress(UserError):  # absent or damaged
            earlier, verdicts = _read(folder), ("id", "metric", "score", "status")
            if earlier.scores[verdicts].equals(results.scores[verdicts]):
                manifest = manifest | {"created": earlier.manifest["created"]}
                if "planted" in earlier.extras:
                    extras.setdefault("planted", earlier.extras["planted"])
    return replace(results, manifest=manifest, extras=extras)


def _stored_manifest(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / "run.json").read_bytes()))
    return {}


def _stored_labels(folder: Path) -> pl.DataFrame | None:
    """They are read on their own, so that they outlive a damaged run."""
    path = folder / "labels.parquet"
    try:
        if not path.exists() or not parquet.header(path):
            return None
        stored, header = parquet.read(path)
        if header["format_version"] > 1:
            return stored
        samples, _ = as_frozen(*parquet.read(folder / "samples.parquet"))
    except UserError as error:
        raise UserError(
            f"{path} may hold people's labels, and cannot be carried over. Move it, or choose "
            f"another folder. {error}"
        ) from None
    return labels.complete(stored.with_columns(source=pl.lit(labels.SHEET)), samples)


def _holds(path: Path, samples: pl.DataFrame) -> bool:
    with suppress(UserError):  # absent, damaged or another program's
        return as_frozen(*parquet.read(path))[0].equals(samples)
    return False


def _read(folder: Path) -> Results:
    if not (path := folder / "run.json").is_file():
        raise UserError(f"{folder} is not a run folder: it has no run.json.")
    manifest = read_versioned_json(path)
    if lacking := [key for key in _IN_EVERY_MANIFEST if key not in manifest]:
        raise UserError(f"{path} is damaged: it has no {lacking[0]!r}.")
    samples, _ = as_frozen(*_table(folder / "samples.parquet", manifest, SCHEMA))
    scores, _ = _table(folder / "scores.parquet", manifest, SCORES)
    calls, _ = _table(folder / "calls.parquet", manifest, CALLS)
    metrics = scores["metric"].unique(maintain_order=True).to_list()
    one_each = scores.height == samples.height * len(metrics)
    if not one_each or set(scores["id"].unique()) != set(samples["id"]):
        raise UserError(
            f"{folder}: scores.parquet does not fit samples.parquet. Score the samples again."
        )
    paths = {name: folder / f"{name}.parquet" for name in _EXTRAS}
    extras = {name: _table(one, manifest)[0] for name, one in paths.items() if one.exists()}
    if (stored := _stored_labels(folder)) is not None:
        extras["labels"] = stored
    try:
        if manifest["format_version"] == 1:
            manifest = format_1.manifest(manifest, metrics)
        records = {name: Record(**manifest["records"][name]) for name in metrics}
    except (KeyError, TypeError, ValidationError) as error:
        raise UserError(f"{path} is damaged: it does not describe every metric.") from error
    if manifest["format_version"] == 1:
        scores, calls = format_1.scores(scores, records), format_1.calls(calls)
    return Results(samples, scores, calls, manifest, extras, folder.resolve())


def _table(
    path: Path, manifest: dict[str, Any], columns: Collection[str] = ()
) -> tuple[pl.DataFrame, dict[str, Any]]:
    table, header = parquet.read(path)
    old = manifest["format_version"] == 1
    if header.get("run_id") != (None if old else manifest["run_id"]):
        raise _TwoRuns(f"{path} is not of the run in run.json. Score the samples again.")
    required = [name for name in columns if not (old and name in format_1.COLUMNS_ADDED_SINCE)]
    if lacking := [name for name in required if name not in table]:
        raise UserError(f"{path} is damaged: it has no column {lacking[0]!r}.")
    return table, header
