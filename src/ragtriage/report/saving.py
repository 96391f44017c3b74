"""Saving a run, a comparison or a history with its report, figures and tables."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from ragtriage.analysis.overruling import marked
from ragtriage.analysis.statistics import Tables, statistics
from ragtriage.base.files import write_text
from ragtriage.report import html, markdown, tables
from ragtriage.report.document import Document, Figure, Table
from ragtriage.report.drawing import Drawn, rendered
from ragtriage.report.run_report import run_report
from ragtriage.runs.folder import saving, write_run
from ragtriage.runs.results import Results
from ragtriage.runs.staging import staged


def save_run(
    results: Results, folder: Path, found: Tables | None = None, as_update: bool = False
) -> tuple[Results, Tables]:
    """Returns the results and their statistics as stored, which is with any labels that the folder had.

    `found` is the statistics of `results`, where they are already known. `as_update` says that the
    results add to the run in `folder`, as an audit's do.
    """
    with saving(results, folder, as_update) as (stored, scratch):
        if "labels" in stored.extras:
            stored, found = marked(stored), None
        found = found or statistics(stored)
        stored = replace(stored, extras=stored.extras | {"diagnoses": found["diagnoses"]})
        write_run(stored, scratch)
        _write_document(run_report(stored, found), scratch, "report", (stored, found))
    return stored, found


def save_document(document: Document, folder: Path, name: str) -> None:
    """`name` is compare or history."""
    with staged(folder, name) as scratch:
        _write_document(document, scratch, name)


def page_of(
    document: Document, run: tuple[Results, Tables] | None = None, case: str | None = None
) -> str:
    """The page as one text. With `case`, it opens on the case of that id."""
    return html.render(document, _drawn(document), run, case)


def _write_document(
    document: Document, folder: Path, name: str, run: tuple[Results, Tables] | None = None
) -> None:
    for block in document.blocks():
        if isinstance(block, Table) and block.name:
            tables.save(block, folder / "tables")
    drawn = _drawn(document)
    for figure, one in drawn.items():
        (folder / "figures").mkdir(exist_ok=True)
        for suffix, content in one.files.items():
            (folder / "figures" / f"{figure}.{suffix}").write_bytes(content)
    write_text(folder / f"{name}.md", markdown.render(document))
    write_text(folder / f"{name}.html", html.render(document, drawn, run))


def _drawn(document: Document) -> dict[str, Drawn]:
    return {
        block.name: rendered(block.draw) for block in document.blocks() if isinstance(block, Figure)
    }
