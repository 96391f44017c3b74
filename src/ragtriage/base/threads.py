"""Work on a pool of threads that an error or an interrupt does not have to wait for."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


def in_order(
    function: Callable[[T], U], items: Iterable[T], threads: int
) -> Generator[U, None, None]:
    """Each result as soon as it and those before it are ready. Stopping drops what has not begun."""
    pool = ThreadPoolExecutor(threads)
    try:
        for future in [pool.submit(function, item) for item in items]:
            # polars has system calls restart after a signal, so an endless wait would miss Ctrl-C.
            while not future.done():
                wait([future], timeout=0.2)
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
