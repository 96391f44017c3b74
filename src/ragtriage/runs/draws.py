"""An independent draw of a judge's verdicts: a run with an empty cache of its own."""

from __future__ import annotations

import itertools
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from filelock import FileLock, Timeout

from ragtriage.base.files import digest
from ragtriage.runs.job import Job


@dataclass(frozen=True)
class Draw:
    """Its cache is kept until `finish`, so the same command goes on with a draw that was cut short."""

    cache: Path
    last_try: bool

    def of(self, job: Job) -> Job:
        return replace(job, cache=self.cache, draw_id=self.cache.name)

    def may_go_on(self, scores: pl.DataFrame) -> bool:
        """Requests that got no answer have one more chance. A lasting error must not make every later
        draw this same one."""
        return not self.last_try and "request_failed" in scores["reason"]

    def finish(self) -> None:
        shutil.rmtree(self.cache.parent, ignore_errors=True)


@contextmanager
def drawing(job: Job, destination: Path | None) -> Iterator[Draw]:
    """The unfinished draw of this job for this destination, or else a new one."""
    draws = job.cache / "draws"
    command = digest([job.key, destination and str(destination.resolve())])
    # The same command may be running twice at once, and those are two draws.
    for slot in (draws / f"{command}-{number}" for number in itertools.count()):
        lock = FileLock(slot.with_suffix(".lock"), blocking=False)
        try:
            lock.acquire()
        except Timeout:
            continue
        except OSError:
            # A draw needs no lasting cache. It only cannot resume without one.
            with TemporaryDirectory() as scratch:
                yield Draw(Path(scratch, uuid.uuid4().hex), last_try=True)
            return
        try:
            unfinished = next(slot.glob("*"), None)
            yield Draw(unfinished or slot / uuid.uuid4().hex, last_try=bool(unfinished))
        finally:
            lock.release()
        return
