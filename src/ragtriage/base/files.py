"""Files that are written whole or not at all, and carry a format version."""

from __future__ import annotations

import hashlib
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ragtriage.base.errors import UserError

FORMAT_VERSION = 2
_SORTED = json.JSONEncoder(sort_keys=True, check_circular=False)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block ends well."""
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: Path, error: OSError) -> UserError:
    return UserError(
        f"Cannot write {path}: {error.strerror or error}. "
        "Check the free space and the permissions, or choose another place."
    )


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def read_versioned_json(path: Path) -> dict[str, Any]:
    try:
        value: dict[str, Any] = json.loads(path.read_bytes())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}.") from error
    check_version(path, value)
    return value


def check_version(path: Path, header: object) -> None:
    version = header.get("format_version") if isinstance(header, dict) else None
    if not isinstance(version, int):
        raise UserError(f"{path} was not written by ragtriage: it has no format version.")
    if version > FORMAT_VERSION:
        raise UserError(
            f"{path} has format version {version}, and this release reads up to version "
            f"{FORMAT_VERSION}. Upgrade ragtriage."
        )


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest(value: Any) -> str:
    """A stable name for any JSON value."""
    return hashlib.sha256(_SORTED.encode(value).encode()).hexdigest()[:32]
