"""Scoring partitions on a Dask cluster, one in flight for each worker."""

from __future__ import annotations

import logging
import os
import re
import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import distributed
import polars as pl

from ragtriage import parquet
from ragtriage.errors import UserError
from ragtriage.files import digest
from ragtriage.judges.factory import identity
from ragtriage.scoring.runner import Advance
from ragtriage.scoring.tables import Scored, distinct
from ragtriage.settings import Engine

if TYPE_CHECKING:
    from ragtriage.scoring.engine import Recipe

_SECONDS_WITHOUT_WORKERS = 120


def score_on_cluster(
    samples: pl.DataFrame, recipe: Recipe, engine: Engine, advance: Advance
) -> Scored:
    """The driver keeps each finished partition until the whole run is done."""
    parts = _partitions(samples, engine.partition)
    judge, metrics = recipe.judge, [(metric.name, metric.version) for metric in recipe.metrics]
    job = [identity(judge), judge.draw, metrics, recipe.scoring.model_dump(), engine.partition]
    kept = (
        recipe.cache / "partitions" / digest([job, [digest(part.write_json()) for part in parts]])
    )
    done = {n: found for n in range(len(parts)) if (found := _restored(kept, n))}
    advance(sum(scores.height for scores, _ in done.values()))
    with _connected(engine) as client:
        for number, (scores, calls) in _scored(
            client, {n: p for n, p in enumerate(parts) if n not in done}, recipe, engine
        ):
            if not (scores["status"] == "error").any():  # a rerun should try those again
                parquet.write(kept / f"{number}.calls.parquet", calls)
                parquet.write(kept / f"{number}.parquet", scores)
            done[number] = scores, calls
            advance(scores.height)
    shutil.rmtree(kept, ignore_errors=True)
    scores = samples.select("id").join(
        pl.concat(s for s, _ in done.values()), on="id", maintain_order="left_right"
    )
    return scores, distinct([calls for _, calls in done.values()])


def _partitions(samples: pl.DataFrame, size: int) -> list[pl.DataFrame]:
    """The answers to one question stay together, so that they share its aspects."""
    sizes = samples.group_by("question", maintain_order=True).len()
    numbers = sizes.select("question", number=(pl.col("len").cum_sum() - pl.col("len")) // size)
    number = samples.select("question").join(numbers, on="question", maintain_order="left")[
        "number"
    ]
    return [part for _, part in samples.group_by(number.alias("\0"), maintain_order=True)]


def _restored(kept: Path, number: int) -> Scored | None:
    with suppress(UserError):  # absent or damaged: it is scored again
        scores, calls = (parquet.read(kept / f"{number}{end}.parquet")[0] for end in ("", ".calls"))
        return scores, calls.with_columns(cached=True)
    return None


@contextmanager
def _connected(engine: Engine) -> Iterator[Any]:
    with ExitStack() as stack:
        target = engine.address or stack.enter_context(
            distributed.LocalCluster(
                n_workers=engine.workers or os.cpu_count(),
                threads_per_worker=1,
                memory_limit=0,
                host="127.0.0.1",
                dashboard_address=None,
                worker_dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.ERROR,
            )
        )
        try:
            client = distributed.Client(target, timeout=10)
        except (OSError, ValueError) as error:
            raise UserError(
                f"Cannot reach a Dask scheduler at {engine.address}. Check engine.address."
            ) from error
        yield stack.enter_context(client)


def _scored(
    client: Any, waiting: dict[int, pl.DataFrame], recipe: Recipe, engine: Engine
) -> Iterator[tuple[int, Scored]]:
    """The limits are divided among a fixed number of lanes, so they hold whatever the cluster does.

    A partition prefers the same worker each time, whose cache then has its verdicts.
    """
    names = _workers(client)
    lanes = engine.workers or len(names)
    rate = recipe.judge.requests_per_minute
    share = {
        "concurrency": max(1, recipe.judge.concurrency // lanes),
        "requests_per_minute": rate and rate / lanes,
    }
    recipe = replace(recipe, judge=recipe.judge.model_copy(update=share))
    flying: dict[Any, int] = {}
    while waiting or flying:
        for lane in set(range(lanes)) - {number % lanes for number in flying.values()}:
            if (number := next((n for n in waiting if n % lanes == lane), None)) is not None:
                place = {"workers": [names[lane % len(names)]], "allow_other_workers": True}
                flying[
                    client.submit(_on_worker, waiting.pop(number), recipe, pure=False, **place)
                ] = number
        try:
            for future in distributed.wait(
                list(flying), timeout=5, return_when="FIRST_COMPLETED"
            ).done:
                number, scored = flying.pop(future), future.result()
                future.release()  # or Dask would compute it again if its worker died
                yield number, scored
        except TimeoutError:
            _workers(client)
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            raise UserError(
                f"The cluster failed: {error}. Run again; finished partitions are kept."
            ) from error


def _workers(client: Any) -> list[Any]:
    try:
        client.wait_for_workers(1, timeout=_SECONDS_WITHOUT_WORKERS)
    except TimeoutError as error:
        raise UserError(
            "The cluster has no workers. Start some; finished partitions are kept."
        ) from error
    return sorted(
        (worker["name"] for worker in client.scheduler_info(-1)["workers"].values()), key=str
    )


def _on_worker(samples: pl.DataFrame, recipe: Recipe) -> Scored:
    """Each worker has a cache of its own, since SQLite is not safe on a shared file system."""
    name = re.sub(r"\W+", "-", f"{socket.gethostname()}-{distributed.get_worker().name}")
    if rate := recipe.judge.requests_per_minute:
        time.sleep(60 / rate)  # the gap after this lane's last request
    own = replace(recipe, cache=recipe.cache / "workers" / name)
    return own.score_here(samples, lambda rows: None)
