"""A system in Python: a function, sync or async, or an object of a framework."""

from __future__ import annotations

import asyncio
import inspect
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.base.importing import imported
from ragtriage.base.threads import within
from ragtriage.config.settings import Generator
from ragtriage.generators.asking import System, history_of, options_of
from ragtriage.generators.frameworks import Ask, History, asking, warn_of_lost_history
from ragtriage.generators.streams import drained
from ragtriage.samples.sample import Sample


@contextmanager
def python_system(settings: Generator) -> Iterator[System]:
    """Every coroutine runs on one loop, since the user's async clients are bound to theirs."""
    if not settings.function:
        raise UserError("generator=python needs generator.function, as module:function.")
    system = imported(settings.function)
    ask = asking(system, settings) or _calling(system, settings)
    loop = asyncio.new_event_loop()
    threading.Thread(target=_run_until_stopped, args=(loop,), daemon=True).start()

    def awaited(work: Any) -> Any:
        bounded = asyncio.wait_for(work, settings.timeout)
        return asyncio.run_coroutine_threadsafe(bounded, loop).result()

    def call(sample: Sample) -> Any:
        reply = ask(sample.question, history_of(sample))
        reply = awaited(reply) if inspect.isawaitable(reply) else reply
        if isinstance(reply, AsyncIterator):
            reply = iter(awaited(_all_of(reply)))
        elif isinstance(getattr(reply, "response_gen", None), AsyncIterator):
            reply = awaited(reply.get_response())
        return drained(reply)

    try:
        yield (
            lambda sample: (
                within(settings.timeout, partial(call, sample))
                if settings.timeout
                else call(sample)
            )
        )
    finally:
        loop.call_soon_threadsafe(loop.stop)
        warn_of_lost_history.cache_clear()


def _calling(function: Callable[..., Any], settings: Generator) -> Ask:
    if not callable(function):
        raise UserError(
            f"generator.function: {settings.function} is not a function, a LangChain runnable, a "
            "LlamaIndex query engine or a Haystack pipeline."
        )
    accepted = inspect.signature(function).parameters
    options = {name: value for name, value in options_of(settings).items() if name in accepted}
    options |= settings.params

    def ask(question: str, history: History) -> Any:
        if "history" not in accepted:
            if history:
                warn_of_lost_history(settings.function)
        elif history or accepted["history"].default is inspect.Parameter.empty:
            return function(question, **options, history=history)
        return function(question, **options)

    return ask


async def _all_of(pieces: AsyncIterator[Any]) -> list[Any]:
    return [piece async for piece in pieces]


def _run_until_stopped(loop: asyncio.AbstractEventLoop) -> None:
    """A `sys.exit()` in one task ends the loop's run, and the other tasks still need it."""
    while True:
        with suppress(SystemExit):
            return loop.run_forever()
