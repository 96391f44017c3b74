"""What a person at a terminal sees: progress, warnings and one-line errors."""

from __future__ import annotations

import gc
import io
import logging
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NoReturn, Protocol

from ragtriage.base.characters import visible
from ragtriage.base.errors import OUT_OF_MEMORY, RepliesAwaited, UserError
from ragtriage.base.messages import COMMAND_LINE, Message
from ragtriage.base.threads import stop_if_asked

_SECONDS_BETWEEN_LINES = 10
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_STEPS_SHOWN = 400


class Watcher(Protocol):
    """What takes the terminal's place, as the app does."""

    def progress(self, label: str, done: int, total: int) -> None: ...

    def note(self, text: str) -> None: ...


WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal or in a notebook. In a log, a line now and then, and one at the end."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    if watcher := WATCHER.get():
        watcher.progress(label, 0, total)
        yield counting(total, lambda done: watcher.progress(label, done, total))
        return
    console = Console(stderr=True)
    if not (console.is_terminal or console.is_jupyter):
        yield counting(total, _lines(label, total))
        return
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield counting(total, lambda done: bar.update(task, completed=done))


def counting(total: int, show: Callable[[int], object]) -> Callable[[int], None]:
    """Add up the work that is done, and show the sum a few hundred times at most."""
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        stop_if_asked()
        done += count
        if done % max(1, total // _STEPS_SHOWN) < count or (count and done == total):
            show(done)

    return advance


def note(text: str) -> None:
    if watcher := WATCHER.get():
        watcher.note(text)
    else:
        print(visible(COMMAND_LINE.words(text)), file=sys.stderr, flush=True)


def _lines(label: str, total: int) -> Callable[[int], None]:
    last = time.monotonic()

    def show(done: int) -> None:
        nonlocal last
        if done == total or time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            note(f"{label} {done}/{total}")

    return show


def run_command(command: Callable[[], int | None]) -> NoReturn:
    """Run a command and exit with its code: 2 for a UserError, with no traceback."""
    # Not on the root logger, where it would also print all that Dask says of its cluster.
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(levelname)s: %(message)s"))
    logging.getLogger("ragtriage").addHandler(handler)
    # A large run makes millions of small objects and few cycles: the default would spend seconds.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A user's text may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="replace")
    try:
        sys.exit(command() or 0)
    except RepliesAwaited as error:
        note(Message(error))
        code = 3
    except UserError as error:
        note(Message("Error: ", error))
        code = 2
    except MemoryError:
        note(Message("Error: ", OUT_OF_MEMORY))
        code = 2
    except KeyboardInterrupt as interrupt:
        spent = getattr(interrupt, "__notes__", ())
        note(" ".join(["Interrupted.", *spent, "Run the same command to go on from here."]))
        code = 130
    sys.stdout.flush()
    os._exit(code)  # an ordinary exit would wait for every request in flight
