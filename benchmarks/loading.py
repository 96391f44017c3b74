"""The memory and the time that reading a large file takes.

python -m benchmarks.loading [MEGABYTES [MEGABYTES_OF_THE_SAMPLED_LOG]]
"""

from __future__ import annotations

import csv
import json
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from ragtriage.config.composing import load_settings
from ragtriage.samples.reading.loading import load_samples

Rows = Iterator[dict[str, Any]]


def rows(megabytes: int) -> Rows:
    """Of about 2 KB each. The emoji makes Python keep four bytes for each letter of its text."""
    for n in range(megabytes * 500):
        chunks = [f"Page {n}, part {part}. {'The tip closes at 5 pm. ' * 18}" for part in range(4)]
        answer = f"It closes at 5 pm on day {n}. 🙂"
        yield {"question": f"When does tip {n} close?", "answer": answer, "contexts": chunks}


def as_lines(found: Rows, file: TextIO) -> None:
    file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in found)


def as_one_object(found: Rows, file: TextIO) -> None:
    """Under a wrapper, and under names that are guessed, so that their columns are kept twice."""
    file.write('{"results": [')
    for n, row in enumerate(found):
        own = {"query": row["question"], "output": row["answer"], "sources": row["contexts"]}
        file.write("," * (n > 0) + json.dumps(own, ensure_ascii=False))
    file.write("]}")


def as_csv(found: Rows, file: TextIO) -> None:
    writer = csv.DictWriter(file, ["question", "answer", "contexts"])
    writer.writeheader()
    writer.writerows(row | {"contexts": json.dumps(row["contexts"])} for row in found)


def _load(path: Path, sample: int | None) -> tuple[float, float, float]:
    dataset = load_settings({"dataset": "file", "dataset.sample": sample}).dataset
    before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    load_samples(path, dataset)
    after = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return before / 1024, after / 1024, time.process_time() - started


def measure(
    name: str, write: Callable[[Rows, TextIO], None], size: int, sample: int | None
) -> None:
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        with (path := Path(folder, name)).open("w", encoding="utf-8", newline="") as file:
            write(rows(size), file)
        megabytes = path.stat().st_size / 2**20
        before, peak, seconds = fresh.submit(_load, path, sample).result()
    print(
        f"{name}, {megabytes:.0f} MiB, sample {sample}: a peak of {peak:.0f} MiB, which is "
        f"{peak / megabytes:.1f} times its size. {before:.0f} MiB of it is the program. {seconds:.0f} s"
    )


def main(megabytes: int = 400, of_the_log: int = 1120) -> None:
    for name, write in {"a.csv": as_csv, "a.jsonl": as_lines, "a.json": as_one_object}.items():
        measure(name, write, megabytes, None)
    measure("log.jsonl", as_lines, of_the_log, 1000)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
