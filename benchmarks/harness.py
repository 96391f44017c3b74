"""What the benchmarks share: items of any number, and a command timed in a process of its own."""

from __future__ import annotations

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ragtriage.config.composing import load_settings
from ragtriage.samples.datasets import build_dataset


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float
    output: str


def benchmark_items(count: int, path: Path) -> Path:
    """The starter benchmark, repeated with a mark on each copy so that copies share no request."""
    base = build_dataset(load_settings())[0].select(
        "id", "question", "answer", "contexts", "variant"
    )
    copies = (
        pl.DataFrame({"copy": range(-(-count // base.height))}).join(base, how="cross").head(count)
    )
    mark = pl.when(pl.col("copy") > 0).then(pl.format(" (set {})", "copy")).otherwise(pl.lit(""))
    marked = (
        pl.col(name).str.head(-1) + mark + pl.col(name).str.tail(1)
        for name in ("question", "answer")
    )
    copies.with_columns(*marked, pl.col("id") + mark).drop("copy").write_ndjson(path)
    return path


def timed(command: list[str]) -> Timing:
    started = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(command)} failed:\n{output}")
    return Timing(time.perf_counter() - started, usage.ru_maxrss / 1024, output)
