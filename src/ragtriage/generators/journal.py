"""The answers of an unfinished freeze. They are reused only by the very same job."""

from __future__ import annotations

import glob
import json
import threading
from pathlib import Path
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.base.files import cannot_write, checksum, digest, write_text
from ragtriage.base.importing import files_of
from ragtriage.config.settings import Generator


class Journal:
    """A file beside the output, with one line for each answer. Each job has its own, so trying
    other settings loses none."""

    def __init__(self, output: Path, job: str) -> None:
        self._output, self._path = output, output.with_name(f".{output.name}.{job[:16]}.resume")
        self._lock = threading.Lock()
        lines = self._path.read_bytes().split(b"\n") if self._path.exists() else []
        kept = [line.decode() for line in lines[:-1]]  # the last is empty, or a crash cut it short
        self.answers: dict[str, dict[str, Any]] = dict(map(json.loads, kept))
        write_text(self._path, "\n".join([*kept, ""]))

    def add(self, key: str, fields: dict[str, Any]) -> None:
        try:
            with self._lock, self._path.open("a", encoding="ascii", newline="\n") as stream:
                stream.write(json.dumps([key, fields]) + "\n")
        except OSError as error:
            raise cannot_write(self._path, error) from error

    def remove(self) -> None:
        """With those of the other jobs for this output: it is frozen now."""
        for path in self._path.parent.glob(f".{glob.escape(self._output.name)}.*resume"):
            path.unlink(missing_ok=True)


def system_digest(settings: Generator) -> str:
    """Changes with the settings that shape an answer, and with the user's code."""
    code = [*map(Path, settings.deps), *(files_of(settings.function) if settings.function else ())]
    return digest([settings.shaping(), list(map(content_digest, code))])


def content_digest(path: Path) -> str:
    if not path.exists():
        raise UserError(f"generator.deps names {path}, which does not exist.")
    inside = sorted(path.rglob("*")) if path.is_dir() else [path]
    files = [file for file in inside if file.is_file() and file.suffix not in (".resume", ".pyc")]
    return digest([(file.relative_to(path).as_posix(), checksum(file)) for file in files])
