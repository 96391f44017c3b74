"""Scoring through batches. Each round reads the replies so far, and asks for what they lead to."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from ragtriage.base.errors import RepliesAwaited, UserError
from ragtriage.base.files import cannot_write, digest
from ragtriage.judges.llm.setup import LLMSetup
from ragtriage.llm.account import Account
from ragtriage.llm.batch import Batch
from ragtriage.llm.batch_service import BatchService
from ragtriage.samples.digests import table_digest
from ragtriage.scoring.inline import Recipe, score_inline
from ragtriage.scoring.tables import Scored, merged


def score_in_rounds(samples: pl.DataFrame, recipe: Recipe, judge: LLMSetup) -> Scored:
    """Unless it submits them itself, it stops with the requests written."""
    wanted = judge.settings.batch
    job = digest([table_digest(samples), judge.settings.shaping(), judge.identity(())])[:16]
    folder = wanted.folder or recipe.cache / "batches" / job
    service = BatchService(Account(judge.settings, "judge", judge.api_key), folder)
    paid: list[Scored] = []
    with _to_ourselves(folder):
        while True:
            if wanted.submit:
                service.collect()
            batch = Batch(folder, recipe.draw, wanted.submit)
            scored = score_inline(samples, replace(recipe, judge=replace(judge, batch=batch)))
            if not (files := batch.write_requests()):
                break
            if not wanted.submit:
                raise RepliesAwaited(_what_to_do(len(batch.pending), files, folder))
            paid.append(Scored(scored.scores.clear(), scored.calls.filter(~pl.col("failed"))))
            for file in files:
                service.submit(file)
    if not wanted.folder:
        shutil.rmtree(folder, ignore_errors=True)
    return merged([*paid, scored])


@contextmanager
def _to_ourselves(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / ".lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(f"Another run is using the batch folder {folder}.") from None
    except OSError as error:
        raise cannot_write(folder, error) from error
    try:
        yield
    finally:
        lock.release()


def _what_to_do(count: int, files: list[Path], folder: Path) -> str:
    return (
        f"Replies are awaited for {count:,} request{'s' * (count > 1)} in "
        f"{', '.join(map(str, files))}. Save them in {folder}, in files named replies*.jsonl, and "
        "run the same command again."
    )
