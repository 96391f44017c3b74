"""What a person at a terminal sees: progress, warnings and one-line errors."""

from __future__ import annotations

import io
import logging
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from ragtriage.errors import UserError

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal or in a notebook. In a log, a line now and then."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    live = console.is_terminal or console.is_jupyter
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    done, shown = 0, time.monotonic()

    with Progress(*columns, console=console, redirect_stdout=False, redirect_stderr=False) as bar:
        task = bar.add_task(label, total=total)

        def advance(count: int) -> None:
            nonlocal done, shown
            done += count
            if done % max(1, total // 1000) < count or done == total:
                bar.update(task, completed=done)
            if not live and time.monotonic() - shown > _SECONDS_BETWEEN_LINES:
                shown = time.monotonic()
                print(f"{label} {done}/{total}", file=sys.stderr, flush=True)

        yield advance


def run_command(command: Callable[[], int | None]) -> NoReturn:
    """Run a command and exit with its code: 2 for a UserError, with no traceback."""
    logging.basicConfig(format="%(levelname)s: %(message)s", level=logging.WARNING)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A user's text may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="replace")
    try:
        sys.exit(command() or 0)
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        code = 2
    except KeyboardInterrupt:
        print("Interrupted. Run the same command to go on from here.", file=sys.stderr)
        code = 130
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)  # an ordinary exit would wait for every request in flight
