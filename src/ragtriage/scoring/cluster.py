"""Scoring partitions on a Dask cluster.

The work runs in lanes, each with a worker and one partition in flight. The judge's limits are
divided among the lanes, so they hold whatever the cluster does.
"""

from __future__ import annotations

import logging
import re
import signal
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import distributed
import polars as pl
from dask.system import CPU_COUNT

from ragtriage.base.errors import UserError
from ragtriage.config.settings import Engine, default_cache
from ragtriage.judges.kinds.registry import KINDS
from ragtriage.scoring.inline import Recipe, score_inline
from ragtriage.scoring.partitions import Partitions
from ragtriage.scoring.runner import Advance
from ragtriage.scoring.tables import Scored

_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_LOOKS = 2
_SECONDS_WITHOUT_WORKERS = 120


def score_on_cluster(
    samples: pl.DataFrame, recipe: Recipe, engine: Engine, advance: Advance
) -> Scored:
    partitions = Partitions(samples, recipe, engine.partition)
    advance(sum(scored.scores.height for scored in partitions.done.values()))
    requests = recipe.judge.settings.concurrency if recipe.judge.sends_requests else None
    most_lanes = min(filter(None, (partitions.count, engine.workers, requests)))
    with _connected(engine, most_lanes) as client:
        while partitions.waiting:
            for number, scored in _in_lanes(client, most_lanes, partitions.waiting, recipe):
                partitions.finish(number, scored)
                advance(scored.scores.height)
    return partitions.collect()


@contextmanager
def _connected(engine: Engine, most_lanes: int) -> Iterator[Any]:
    with ExitStack() as stack:
        target = engine.address or stack.enter_context(
            distributed.LocalCluster(
                n_workers=min(engine.workers or CPU_COUNT, most_lanes),
                threads_per_worker=1,
                memory_limit=0,
                host="127.0.0.1",
                dashboard_address=None,
                worker_dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
            )
        )
        try:
            client = distributed.Client(target, timeout=_SECONDS_TO_CONNECT)
        except (OSError, ValueError) as error:
            raise UserError(
                f"Cannot reach a Dask scheduler at {engine.address}. Check engine.address."
            ) from error
        try:
            stack.enter_context(client)
            if not engine.address:
                client.run(_ignore_interrupts)
            yield client
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            raise UserError(
                f"The cluster failed ({error}). Run again; finished partitions are kept."
            ) from error


def _ignore_interrupts() -> None:
    """Ctrl-C reaches local workers too, which would each print a traceback. The driver ends them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _in_lanes(
    client: Any, most_lanes: int, waiting: dict[int, pl.DataFrame], recipe: Recipe
) -> Iterator[tuple[int, Scored]]:
    """Score what is waiting, or less if workers come or go: the lanes must then be laid anew.

    A partition always takes the same lane, so that its worker's cache has its verdicts.
    """
    workers = _workers(client)[:most_lanes]
    _check_installs(client, recipe)
    task = (_shared(recipe, len(workers)), recipe.cache == default_cache())
    flying: dict[Any, int] = {}
    steady = True
    while flying or (waiting and steady):
        busy = {number % len(workers) for number in flying.values()}
        for number in list(waiting) if steady else []:
            if (lane := number % len(workers)) not in busy:
                place = {"workers": [workers[lane]], "allow_other_workers": True}
                future = client.submit(_on_worker, waiting.pop(number), *task, pure=False, **place)
                flying[future] = number
                busy.add(lane)
        for future in _finished(flying):
            number, scored = flying.pop(future), future.result()
            future.release()  # or Dask would compute it again if its worker died
            yield number, scored
        steady = _workers(client)[:most_lanes] == workers and steady


def _finished(flying: dict[Any, int]) -> list[Any]:
    with suppress(TimeoutError):
        return list(distributed.wait(list(flying), _SECONDS_BETWEEN_LOOKS, "FIRST_COMPLETED").done)
    return []


def _workers(client: Any) -> list[Any]:
    """The names of those present, once there is one."""
    while not (present := client.scheduler_info(-1)["workers"]):
        try:
            client.wait_for_workers(1, timeout=_SECONDS_WITHOUT_WORKERS)
        except TimeoutError as error:
            raise UserError(
                "The cluster has no workers. Start some; finished partitions are kept."
            ) from error
    return sorted((worker["name"] for worker in present.values()), key=str)


def _shared(recipe: Recipe, lanes: int) -> Recipe:
    whole = recipe.judge.settings
    share = {
        "concurrency": max(1, whole.concurrency // lanes),
        "requests_per_minute": whole.requests_per_minute and whole.requests_per_minute / lanes,
        "tokens_per_minute": whole.tokens_per_minute and whole.tokens_per_minute / lanes,
    }
    settings = whole.model_copy(update=share)
    return replace(recipe, judge=replace(recipe.judge, settings=settings))


def _check_installs(client: Any, recipe: Recipe) -> None:
    """The run records the driver's prompts and models, so no worker may have others."""
    try:
        found: list[object] = [client.run_on_scheduler(_install, recipe)]
    except (ImportError, AttributeError) as error:
        found = [error]
    for theirs in [*found, *client.run(_install, recipe, on_error="return").values()]:
        if theirs != _install(recipe) and not isinstance(theirs, OSError):  # that one just left
            raise UserError(
                f"The cluster cannot run this job ({theirs}). Its scheduler and its workers need "
                "the same ragtriage, and your own code if you score with some."
            )


def _install(recipe: Recipe) -> str:
    return f"ragtriage {version('ragtriage')}, prompts {recipe.judge.identity(KINDS)['versions']}"


def _on_worker(samples: pl.DataFrame, recipe: Recipe, in_default_cache: bool) -> Scored:
    """Each worker has a cache of its own, since SQLite is not safe on a shared file system."""
    name = f"{socket.gethostname()}-{distributed.get_worker().name}"
    if rate := recipe.judge.settings.requests_per_minute:
        time.sleep(60 / rate)  # the gap after this lane's last request
    caches = default_cache() if in_default_cache else recipe.cache
    own = replace(recipe, cache=caches / "workers" / re.sub(r"\W+", "-", name))
    try:
        return score_inline(samples, own)
    except UserError as error:
        raise UserError(f"On the worker {name}: {error}") from None
