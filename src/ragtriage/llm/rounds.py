"""Work through batches. Each round reads the replies so far, and asks for what they lead to."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ragtriage.base.errors import RepliesAwaited, UserError
from ragtriage.base.files import cannot_write
from ragtriage.llm.account import Account
from ragtriage.llm.batch import Batch
from ragtriage.llm.batch_service import BatchService


def rounds(
    account: Account, folder: Path, submit: bool, draw: str | None = None
) -> Iterator[Batch]:
    """A batch for each round, until the caller's work leaves no request pending in one.

    Unless it submits them itself, it stops with the requests written.
    """
    service = BatchService(account, folder)
    with _to_ourselves(folder):
        while True:
            if submit:
                service.collect()
            yield (batch := Batch(folder, draw, submit))
            if not (files := batch.write_requests()):
                return
            if not submit:
                raise RepliesAwaited(_what_to_do(len(batch.pending), files, folder))
            for file in files:
                service.submit(file)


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
