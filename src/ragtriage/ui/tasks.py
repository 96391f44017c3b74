"""Work that outlives the page that began it. Tasks belong to the process, and run one at a time."""

from __future__ import annotations

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from ragtriage.base.console import WATCHER
from ragtriage.base.errors import OUT_OF_MEMORY, UserError
from ragtriage.base.messages import Setting, message_of
from ragtriage.base.scrubbing import described, scrubbed
from ragtriage.base.threads import Stopped, stop_if_asked, stopped_by

log = logging.getLogger(__name__)

Kind = Literal["run", "profile"]  # what a task makes
_SECONDS_OF_CACHED_WORK = 1.0


@dataclass
class Watch:
    """What a terminal would have shown."""

    label: str = "Waiting for its turn"
    done: int = 0
    total: int = 0
    notes: list[str] = field(default_factory=list)
    clock: Callable[[], float] = time.monotonic
    _began: float = 0.0
    _moved: float = 0.0
    _measured_from: tuple[float, int] = (0.0, 0)

    def progress(self, label: str, done: int, total: int) -> None:
        """The pace leaves out what came at once from the cache, and the loading of a model."""
        self._moved = now = self.clock()
        if not done:
            self._began = now
        if not (done and self._measured_from[1]) or now - self._began < _SECONDS_OF_CACHED_WORK:
            self._measured_from = (now, done)
        self.label, self.done, self.total = label, done, total

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    @property
    def seconds_left(self) -> float | None:
        since, before = self._measured_from
        if self.done <= before:
            return None
        return (self.total - self.done) * (self.clock() - since) / (self.done - before)

    @property
    def seconds_idle(self) -> float:
        return self.clock() - self._moved if self.total else 0.0


@dataclass
class Task:
    """Every browser session sees it, so it holds no key: only its thread does."""

    kind: Kind
    name: str
    state: Literal["working", "done", "failed", "stopped"] = "working"
    why: str = ""  # it failed, or what it had spent when it stopped
    watch: Watch = field(default_factory=Watch)
    stop: threading.Event = field(default_factory=threading.Event)


class _ToTheWatcher(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if watcher := WATCHER.get():
            watcher.note(record.getMessage() if record.args else record.msg)


_TASKS: dict[tuple[Kind, str], Task] = {}
_LISTING, _TURN = threading.Lock(), threading.Lock()
logging.getLogger("ragtriage").addHandler(_ToTheWatcher())


@contextmanager
def watched(watch: Watch) -> Iterator[Watch]:
    token = WATCHER.set(watch)
    try:
        yield watch
    finally:
        WATCHER.reset(token)


def start(kind: Kind, name: str, work: Callable[[], None], api_key: str | None = None) -> Task:
    """`api_key` is the one that the work holds, to be kept out of what is said of a crash."""
    with _LISTING:
        if (earlier := find(kind, name)) and earlier.state == "working":
            raise UserError(
                f"“{name}” is being made. Wait for it, or type another ", Setting("run.name"), "."
            )
        for seen in every():  # whoever starts a task has these in view
            if seen.state in ("failed", "stopped"):
                del _TASKS[seen.kind, seen.name]
        task = _TASKS[kind, name] = Task(kind, name)
    threading.Thread(target=_work_on, args=(task, work, [api_key or ""]), daemon=True).start()
    return task


def find(kind: Kind, name: str) -> Task | None:
    return _TASKS.get((kind, name))


def every() -> list[Task]:
    return list(_TASKS.values())


def forget(task: Task) -> None:
    with _LISTING:
        if find(task.kind, task.name) is task:
            del _TASKS[task.kind, task.name]


def _work_on(task: Task, work: Callable[[], None], secrets: list[str]) -> None:
    try:
        with stopped_by(task.stop), watched(task.watch), _its_turn():
            task.watch.progress("Starting", 0, 0)
            work()
        task.state = "done"
    except Stopped as stop:
        task.why, task.state = " ".join(getattr(stop, "__notes__", ())), "stopped"
    except UserError as error:
        task.why, task.state = message_of(error), "failed"
    except MemoryError:
        task.why, task.state = OUT_OF_MEMORY, "failed"
    except BaseException as error:  # a panic of polars is no Exception
        log.error("%s", scrubbed(traceback.format_exc(), secrets))
        task.why, task.state = f"It met a fault in ragtriage. {described(error, secrets)}", "failed"


@contextmanager
def _its_turn() -> Iterator[None]:
    """Two at once would share one machine's cores, or one account's rate limit."""
    while not _TURN.acquire(timeout=0.2):
        stop_if_asked()
    try:
        yield
    finally:
        _TURN.release()
