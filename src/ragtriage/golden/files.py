"""A golden set as rows, and as a file that is never written over a person's work."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.base.files import cannot_write, digest, write_text
from ragtriage.golden.writing import Draft

Row = dict[str, Any]
_SEAL = "golden_set"  # in each row: a digest of all the rows, which any edit makes wrong


def rows_of(drafts: Sequence[Draft], model: str | None) -> list[Row]:
    return [
        {
            "id": f"g{digest([draft.question, draft.history, draft.reference])[:10]}",
            "kind": draft.task.kind,
            "history": [turn._asdict() for turn in draft.history] or None,
            "question": draft.question,
            "answerable": draft.reference is not None,
            "reference": draft.reference,
            "reference_contexts": [text for one in draft.evidence for text in one.quotations()]
            or None,
            "source_files": [passage.source for passage in draft.task.passages],
            "model_written": True,
            "written_by": model,
        }
        for draft in drafts
    ]


def check_place(path: Path) -> None:
    if path.suffix != ".jsonl":
        raise UserError(f"--out is the file for the questions, and must end in .jsonl: not {path}.")
    if path.exists() and not _is_as_written(path):
        raise UserError(
            f"{path} exists, and was edited or was not written by this command. Move it, or choose "
            "another name with --out."
        )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise cannot_write(path, error) from error


def write_rows(path: Path, rows: list[Row]) -> None:
    check_place(path)
    seal = {_SEAL: _seal(rows)}
    write_text(path, "".join(f"{json.dumps(row | seal, ensure_ascii=False)}\n" for row in rows))


def _seal(rows: list[Row]) -> str:
    return f"s{digest(rows)[:12]}"


def _is_as_written(path: Path) -> bool:
    try:
        rows = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        seals = {row.pop(_SEAL) for row in rows}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return False
    return seals == {_seal(rows)}
