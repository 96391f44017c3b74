"""A random sample of items as a sheet to label. It shows no scores, which would sway a labeller."""

from __future__ import annotations

from pathlib import Path

import polars as pl

from ragtriage.analysis.labels import sampling_order
from ragtriage.base.characters import visible
from ragtriage.base.errors import UserError
from ragtriage.base.files import replacing, write_text
from ragtriage.metrics.composites import COMPOSITES
from ragtriage.report.tables import csv_text
from ragtriage.runs.results import Results
from ragtriage.samples.table import column_of

_CELL = 32_000  # Excel keeps 32,767 characters
_WIDTHS = {"id": 14, "history": 55, "question": 35, "contexts": 90, "answer": 55, "reference": 40}


def export_sheet(results: Results, path: Path, rows: int) -> int:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise UserError(f"--export writes a .xlsx or a .csv file, not {path.name}.")
    if path.exists():
        raise UserError(f"{path} exists, and may hold labels. Choose another name.")
    drawn = pl.DataFrame({"id": sampling_order(results)[:rows]}).join(
        results.samples, on="id", maintain_order="left"
    )
    numbered = pl.format("[{}] {}", pl.int_range(1, pl.len() + 1), pl.element())
    drawn = drawn.with_columns(pl.col("contexts").list.eval(numbered).list.join("\n\n"))
    turn = pl.format("{}: {}", *map(pl.element().struct.field, ("role", "content")))
    history = pl.col(column_of("history", drawn)).list.eval(turn).list.join("\n\n")
    drawn = drawn.with_columns(history=history)
    columns = [
        pl.col(name)
        .str.slice(start, _CELL)
        .alias(name if start == 0 else f"{name}_{start // _CELL + 1}")
        for name in _WIDTHS
        for start in range(0, drawn.select(pl.col(name).str.len_chars().max()).item() or 0, _CELL)
    ]
    ours = [name for name in results.about("system") if name not in COMPOSITES]
    judged = [name for name in ours if results.records[name].scale.judge] or results.metrics
    sheet = drawn.select(*columns, *(pl.lit(None, pl.Float64).alias(f"label_{m}") for m in judged))
    if path.suffix.lower() == ".csv":
        write_text(path, csv_text(sheet))
    else:
        _write_workbook(sheet, path)
    return sheet.height


def _write_workbook(table: pl.DataFrame, path: Path) -> None:
    import openpyxl
    from openpyxl.styles import Alignment, Font

    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(table.columns)
    sheet.freeze_panes = "B2"
    for cell in sheet[1]:
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = _WIDTHS.get(
            cell.value, len(cell.value) + 3
        )
    for number, row in enumerate(table.iter_rows(), 2):
        for column, text in enumerate(row, 1):
            if text is not None:
                cell = sheet.cell(number, column, visible(text))
                cell.data_type = "s"  # never a formula
                cell.alignment = Alignment(wrap_text=True, vertical="top")
    with replacing(path) as scratch:
        book.save(scratch)
