"""Work on threads that an error, an interrupt, a stop or a deadline does not have to wait for."""

from __future__ import annotations

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")
_STOP: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


class Stopped(KeyboardInterrupt):
    """What Ctrl-C is to the main thread, for work on another."""


@contextmanager
def stopped_by(event: threading.Event) -> Iterator[None]:
    """Once the event is set, the work inside raises Stopped, as do its threads of `in_order`."""
    token = _STOP.set(event)
    try:
        yield
    finally:
        _STOP.reset(token)


def stop_if_asked() -> None:
    if (event := _STOP.get()) and event.is_set():
        raise Stopped


def in_order(
    function: Callable[[T], U], items: Iterable[T], threads: int
) -> Generator[U, None, None]:
    """Each result as soon as it and those before it are ready. Stopping drops what has not begun."""
    pool = ThreadPoolExecutor(threads)
    try:
        for future in [pool.submit(copy_context().run, function, item) for item in items]:
            # polars has system calls restart after a signal, so an endless wait would miss Ctrl-C.
            while not future.done():
                wait([future], timeout=0.2)
                stop_if_asked()
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def within(seconds: float, function: Callable[[], U]) -> U:
    """The function's result, or a TimeoutError. A thread cannot be stopped, so a late one is left."""
    result: Future[U] = Future()

    def work() -> None:
        try:
            result.set_result(function())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    if not wait([result], timeout=seconds).done:
        raise TimeoutError(f"no reply within {seconds:g} s")
    return result.result()
