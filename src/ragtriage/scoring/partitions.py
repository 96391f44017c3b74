"""A cluster's job in partitions. The driver keeps the finished ones until all are done."""

from __future__ import annotations

import shutil
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import polars as pl
from dask.tokenize import tokenize

from ragtriage.base import parquet
from ragtriage.base.errors import UserError
from ragtriage.base.files import FORMAT_VERSION, checksum, digest
from ragtriage.base.importing import source_file
from ragtriage.judges.kinds.registry import KINDS
from ragtriage.samples.digests import table_digest
from ragtriage.scoring.inline import Recipe
from ragtriage.scoring.tables import Scored, merged, retryable


class Partitions:
    """Each partition, by its number, is either `waiting` or `done`."""

    def __init__(self, samples: pl.DataFrame, recipe: Recipe, size: int) -> None:
        parts = _split(samples, size)
        job = digest([_shaping(recipe), list(map(table_digest, parts))])
        self._ids = samples.select("id")
        self._folder = recipe.cache / "partitions" / job
        self.count = len(parts)
        self.done = {n: found for n in range(self.count) if (found := self._restored(n))}
        self.waiting = {n: part for n, part in enumerate(parts) if n not in self.done}

    def finish(self, number: int, scored: Scored) -> None:
        self.done[number] = scored
        if retryable(scored.scores).is_empty():
            parquet.write(self._folder / f"{number}.calls.parquet", scored.calls)
            parquet.write(self._folder / f"{number}.parquet", scored.scores)

    def collect(self) -> Scored:
        """All the scores, in the order of the samples. The kept files are no longer needed."""
        scores, calls = merged(self.done.values())
        shutil.rmtree(self._folder, ignore_errors=True)
        return Scored(self._ids.join(scores, on="id", maintain_order="left_right"), calls)

    def _restored(self, number: int) -> Scored | None:
        with suppress(UserError):  # absent or damaged: it is scored again
            scores, _ = parquet.read(self._folder / f"{number}.parquet")
            calls, _ = parquet.read(self._folder / f"{number}.calls.parquet")
            return Scored(scores, calls.with_columns(cached=True))
        return None


def _split(samples: pl.DataFrame, size: int) -> list[pl.DataFrame]:
    """The answers to one question stay together, so that they share its aspects."""
    sizes = samples.group_by("question", maintain_order=True).len()
    numbers = sizes.select("question", number=(pl.col("len").cum_sum() - pl.col("len")) // size)
    by_row = samples.select("question").join(numbers, on="question", maintain_order="left")
    key = by_row["number"].alias("\0")  # no column of the user's has this name
    return [part for _, part in samples.group_by(key, maintain_order=True)]


def _shaping(recipe: Recipe) -> list[Any]:
    """All that can change a score."""
    own_judge = recipe.judge.own_code()
    return [
        version("ragtriage"),
        FORMAT_VERSION,
        recipe.judge.identity(KINDS),
        recipe.judge.settings.shaping(),
        recipe.scoring.model_dump(),
        recipe.only and sorted(recipe.only),
        [
            _own_code(m.function, m) if m.source else [m.name, m.version, m.rule]
            for m in recipe.metrics
        ],
        own_judge and _own_code(type(own_judge), own_judge),
    ]


def _own_code(definition: object, instance: object) -> list[str | None]:
    """A user's metric or judge may be edited between a crash and the rerun."""
    file = source_file(definition)
    return [checksum(file) if file else None, tokenize(getattr(instance, "__dict__", instance))]
