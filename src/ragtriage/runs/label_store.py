"""Where labels wait for later runs: in a project's own file, or else beside the user's cache."""

from __future__ import annotations

from pathlib import Path

import polars as pl
from pydantic import AwareDatetime, BaseModel, ValidationError

from ragtriage.base.errors import UserError
from ragtriage.base.files import cannot_write
from ragtriage.config.settings import Share
from ragtriage.runs.labels import LABELS, SHEET, combined, overruling
from ragtriage.samples.reading.readers import rows_with

FILE_NAME = "ragtriage-labels.jsonl"


class Label(BaseModel, frozen=True):
    """One line of the file."""

    id: str
    content: str
    metric: str
    label: Share
    given: AwareDatetime
    source: str = SHEET
    claim: str | None = None
    note: str | None = None


def as_table(labels: list[Label]) -> pl.DataFrame:
    return pl.DataFrame([{**dict(label), "random": False} for label in labels], schema=LABELS)


def as_lines(labels: pl.DataFrame) -> list[Label]:
    return [Label(**row) for row in overruling(labels).iter_rows(named=True)]


def known_labels(cache: Path, folder: Path | None = None) -> pl.DataFrame:
    """Those beside the cache, and those of the projects that hold this folder and the current one."""
    files = {cache / FILE_NAME, _of_the_project(Path.cwd()), folder and _of_the_project(folder)}
    return combined(as_table(_read(file)) for file in sorted(filter(None, files)))


def keep(
    labels: pl.DataFrame, cache: Path, folder: Path, older: pl.DataFrame | None = None
) -> None:
    """Add to the file for a run in `folder` those that no such file has, nor the `older` ones."""
    file = _of_the_project(folder) or cache / FILE_NAME
    known = set(map(_saying, as_lines(combined([known_labels(cache, folder), older]))))
    if new := [label for label in as_lines(labels) if _saying(label) not in known]:
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("a+b") as stream:
                stream.seek(max(stream.tell() - 1, 0))
                lines = [""] * (stream.read() not in (b"", b"\n"))  # an editor may drop the last
                lines += [label.model_dump_json(exclude_none=True) for label in new]
                stream.write("\n".join([*lines, ""]).encode())
        except OSError as error:
            raise cannot_write(file, error) from error


def _saying(label: Label) -> Label:
    """It is the same label under whatever id a later run has its item."""
    return label.model_copy(update={"id": ""})


def _of_the_project(folder: Path) -> Path | None:
    folder = folder.resolve()
    files = (place / FILE_NAME for place in (folder, *folder.parents))
    return next((file for file in files if file.is_file()), None)


def _read(file: Path) -> list[Label]:
    found = []
    for place, row in rows_with("id", file) if file.is_file() else ():
        try:
            found.append(Label.model_validate(row))
        except ValidationError as error:
            fault = error.errors()[0]
            raise UserError(
                f"{file}, {place}, {'.'.join(map(str, fault['loc']))}: {fault['msg']}. Mend or "
                "delete that line."
            ) from None
    return found
