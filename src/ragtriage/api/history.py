"""The history of some run folders, for the command line and the app."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ragtriage.analysis.history import history_of, point_of
from ragtriage.base.errors import UserError
from ragtriage.report.document import Document
from ragtriage.report.history_report import history_report
from ragtriage.runs.folder import read_run

MOST_RUNS = 1000


def history_document(folders: Sequence[Path], root: Path) -> Document:
    """A run is named by its place under `root`. One that cannot be read does not hide the others."""
    if len(folders) > MOST_RUNS:
        raise UserError(
            f"A history takes up to {MOST_RUNS:,} runs, and {root} has {len(folders):,}."
        )
    points, unread = [], []
    for folder in folders:
        name = folder.relative_to(root).as_posix() if folder != root else folder.resolve().name
        try:
            points.append(point_of(name, read_run(folder)))
        except UserError as error:
            unread.append(f"{name} is left out. {error}")
    if not points:
        raise UserError(" ".join([f"{root} holds no run folder that can be read.", *unread[:1]]))
    return history_report(history_of(points), unread)
