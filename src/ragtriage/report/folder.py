"""The run folder, which every door writes."""

from __future__ import annotations

from pathlib import Path

from ragtriage import parquet
from ragtriage.analysis.statistics import Tables
from ragtriage.files import write_json, write_text
from ragtriage.report import markdown, tables
from ragtriage.report.document import Document, Figure, Table
from ragtriage.report.drawing import rendered
from ragtriage.report.run_report import run_report
from ragtriage.report.staging import adopt, staged
from ragtriage.scoring.results import Results

RUN_FILES = ("scores.parquet", "calls.parquet", "run.json", "report.md", "report.html")


def write_run(results: Results, statistics: Tables, folder: Path) -> None:
    frozen = folder / "samples.parquet"
    if (
        frozen.is_file()
        and parquet.header(frozen)
        and parquet.read(frozen)[0].equals(results.samples)
    ):
        adopt(frozen)  # the samples were frozen into the very folder that they are scored into
    with staged(folder) as scratch:
        parquet.write(scratch / "samples.parquet", results.samples, results.manifest["samples"])
        parquet.write(scratch / "scores.parquet", results.scores)
        parquet.write(scratch / "calls.parquet", results.calls)
        for name, table in (results.extras | {"diagnoses": statistics["diagnoses"]}).items():
            parquet.write(scratch / f"{name}.parquet", table)
        write_json(scratch / "run.json", results.manifest)
        write_document(run_report(results, statistics), scratch, "report")


def write_document(document: Document, folder: Path, name: str) -> None:
    for block in document.blocks():
        if isinstance(block, Table) and block.name:
            tables.save(block, folder / "tables")
        elif isinstance(block, Figure):
            (folder / "figures").mkdir(exist_ok=True)
            for suffix, content in rendered(block.draw).items():
                (folder / "figures" / f"{block.name}.{suffix}").write_bytes(content)
    write_text(folder / f"{name}.md", markdown.render(document))
