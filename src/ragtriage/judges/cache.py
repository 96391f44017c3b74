"""The disk cache of validated judge outputs, each with the cost of the call that made it."""

from __future__ import annotations

import json
import logging
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import diskcache
from diskcache.core import MODE_RAW

from ragtriage.base.errors import UserError
from ragtriage.base.messages import ByDoor, Setting
from ragtriage.base.threads import stop_if_asked
from ragtriage.config.settings import JudgeSettings
from ragtriage.judges.protocol import Call

log = logging.getLogger(__name__)


class _TextDisk(diskcache.Disk):  # type: ignore[misc]
    """Keeps text in SQLite and reads nothing else. The default would unpickle (CVE-2025-69872)."""

    def store(self, value: str, read: bool, key: object = None) -> tuple[int, int, None, str]:
        return 0, MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> str:
        return value if mode == MODE_RAW and isinstance(value, str) else ""

    def remove(self, file_path: str) -> None:
        """No entry of ours has a file, so a path in the database is not one to delete."""


class Cache:
    """Safe to share between threads and processes. It never evicts: its entries were paid for."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with self._explained():
            self._store = diskcache.Cache(str(folder), disk=_TextDisk, eviction_policy="none")

    def get(self, key: str) -> tuple[Any, Call] | None:
        with self._explained():
            entry = self._store.get(key, retry=True)
        if entry is None:
            return None
        check, _, body = entry.partition(" ")
        if check != _check(key, body):
            log.warning("An entry of the cache in %s is corrupt; it is judged again.", self._folder)
            return None
        stored = json.loads(body)
        added = {"reasoning_tokens": stored.get("reasoning"), "sent": stored.get("sent")}
        call = Call(key, cached=True, **stored["call"], **added)
        return stored["value"], call

    def put(self, value: Any, call: Call) -> None:
        """Every judge comes by here often, and has nothing to lose just after, so a stop is heeded."""
        kept = ("kind", "seconds", "prompt_tokens", "completion_tokens", "requests", "shared_time")
        cost = {name: getattr(call, name) for name in kept}
        # Beside the call, not in it: an earlier release that shares the cache would trip over it.
        added = {"reasoning": call.reasoning_tokens, "sent": call.sent}
        body = json.dumps({"value": value, "call": cost, **added})
        with self._explained():
            self._store.set(call.id, f"{_check(call.id, body)} {body}", retry=True)
        stop_if_asked()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise UserError(
                f"Cannot use the cache in {self._folder}: {error}. Free some space, ",
                ByDoor(
                    (
                        "delete the folder if it is damaged, or set ",
                        Setting("cache.dir"),
                        " to another one.",
                    ),
                    app="or delete the folder if it is damaged.",
                ),
            ) from error


def cache_scope(judge: JudgeSettings) -> list[Any]:
    """Two judges with the same scope get the same reply to the same request.

    Replies from before there was a reasoning effort stand for the presets' own, which is none.
    """
    scope = [(judge.base_url or "").rstrip("/"), judge.model, judge.temperature, judge.replicate]
    is_plain = judge.reasoning_effort == "none" or "reasoning_effort" not in judge.model_fields_set
    return (
        scope
        if is_plain and not judge.extra_body
        else [*scope, judge.reasoning_effort, judge.extra_body]
    )


def _check(key: str, body: str) -> str:
    return f"{zlib.crc32((key + body).encode()):08x}"
