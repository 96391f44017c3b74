"""The answers of an unfinished freeze. They are reused only by the very same job."""

from __future__ import annotations

import json
import threading
from pathlib import Path
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.base.files import cannot_write, checksum, digest, write_text
from ragtriage.base.importing import file_of, imported, source_file
from ragtriage.config.settings import Generator


class Journal:
    """A file beside the output: the job's digest, then one line for each answer."""

    def __init__(self, output: Path, job: str) -> None:
        self._path = output.with_name(f".{output.name}.resume")
        self._lock = threading.Lock()
        lines = self._path.read_bytes().split(b"\n") if self._path.exists() else []
        # The last piece is empty, or a line that a crash cut short.
        kept = [line.decode() for line in lines[1:-1]] if lines[:1] == [job.encode()] else []
        self.answers: dict[str, dict[str, Any]] = dict(map(json.loads, kept))
        write_text(self._path, "\n".join([job, *kept, ""]))

    def add(self, key: str, fields: dict[str, Any]) -> None:
        try:
            with self._lock, self._path.open("a", encoding="ascii", newline="\n") as stream:
                stream.write(json.dumps([key, fields]) + "\n")
        except OSError as error:
            raise cannot_write(self._path, error) from error

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)


def system_digest(settings: Generator) -> str:
    """Changes with the settings that shape an answer, and with the user's code."""
    own = file_of(settings.function) if settings.function else None
    code = [*map(Path, settings.deps), *([own] if own else [])]
    return digest([settings.shaping(), list(map(content_digest, code))])


def job_digest(settings: Generator) -> str:
    """Also changes with the file that defines the function, if the named one only imports it."""
    defined_in = source_file(imported(settings.function)) if settings.function else None
    return digest([system_digest(settings), defined_in and checksum(defined_in)])


def content_digest(path: Path) -> str:
    if not path.exists():
        raise UserError(f"generator.deps names {path}, which does not exist.")
    inside = sorted(path.rglob("*")) if path.is_dir() else [path]
    files = [file for file in inside if file.is_file() and file.suffix not in (".resume", ".pyc")]
    return digest([(file.relative_to(path).as_posix(), checksum(file)) for file in files])
