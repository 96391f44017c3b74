"""The run folder, which every door writes."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

import polars as pl

from ragtriage.analysis.statistics import Tables
from ragtriage.base import parquet
from ragtriage.base.errors import UserError
from ragtriage.base.files import check_version, write_json, write_text
from ragtriage.report import html, markdown, tables
from ragtriage.report.document import Document, Figure, Table
from ragtriage.report.drawing import rendered
from ragtriage.report.run_report import run_report
from ragtriage.runs.results import Results
from ragtriage.runs.staging import adopt, check_writable, staged

_ALWAYS = ("scores.parquet", "calls.parquet", "run.json", "report.md", "report.html")


def check_run_folder(folder: Path) -> None:
    """Refuse a folder that a run could not be written to without harm."""
    check_writable(folder, _ALWAYS)
    with suppress(OSError, ValueError, KeyError, TypeError):  # a damaged run may be replaced
        manifest = json.loads((folder / "run.json").read_bytes())
        check_version(folder / "run.json", {"format_version": int(manifest["format_version"])})


def write_run(results: Results, statistics: Tables, folder: Path) -> None:
    check_run_folder(folder)
    if _holds(frozen := folder / "samples.parquet", results.samples):
        adopt(frozen)  # the samples were frozen into the very folder that they are scored into
    with staged(folder) as scratch:
        parquet.write(scratch / "samples.parquet", results.samples, results.manifest["samples"])
        parquet.write(scratch / "scores.parquet", results.scores)
        parquet.write(scratch / "calls.parquet", results.calls)
        for name, table in (results.extras | {"diagnoses": statistics["diagnoses"]}).items():
            parquet.write(scratch / f"{name}.parquet", table)
        write_json(scratch / "run.json", results.manifest)
        _write_document(run_report(results, statistics), scratch, "report", (results, statistics))


def write_comparison(document: Document, folder: Path) -> None:
    with staged(folder, "compare") as scratch:
        _write_document(document, scratch, "compare")


def page_of(document: Document, run: tuple[Results, Tables] | None = None) -> str:
    return html.render(document, _drawn(document), run)


def _holds(path: Path, samples: pl.DataFrame) -> bool:
    with suppress(UserError):  # absent, damaged or another program's
        return parquet.read(path)[0].equals(samples)
    return False


def _write_document(
    document: Document, folder: Path, name: str, run: tuple[Results, Tables] | None = None
) -> None:
    for block in document.blocks():
        if isinstance(block, Table) and block.name:
            tables.save(block, folder / "tables")
    drawn = _drawn(document)
    for figure, files in drawn.items():
        (folder / "figures").mkdir(exist_ok=True)
        for suffix, content in files.items():
            (folder / "figures" / f"{figure}.{suffix}").write_bytes(content)
    write_text(folder / f"{name}.md", markdown.render(document))
    write_text(folder / f"{name}.html", html.render(document, drawn, run))


def _drawn(document: Document) -> dict[str, dict[str, bytes]]:
    return {
        block.name: rendered(block.draw) for block in document.blocks() if isinstance(block, Figure)
    }
