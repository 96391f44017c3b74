"""`ragtriage eval` from a file to the report, on a scripted server with no delay.

python -m benchmarks.growth [ITEMS ...]

Each size runs with a cold cache. Up to 10,000 items, it then runs again with all of it cached.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import benchmark_items, timed
from tests.scripted import Server


def main(*sizes: str) -> None:
    for count in map(int, sizes or (1000, 10_000, 100_000)):
        with Server(keep=False) as server, tempfile.TemporaryDirectory() as folder:
            items = benchmark_items(count, Path(folder, "items.jsonl"))
            command = [
                sys.executable,
                "-m",
                "ragtriage",
                "eval",
                str(items),
                "--out",
                f"{folder}/run",
            ]
            command += [*server.arguments(concurrency=4), f"cache.dir={folder}/cache"]
            for cache in ("cold", "cached")[: 1 + (count <= 10_000)]:
                run = timed(command)
                page = Path(folder, "run/report.html").stat().st_size / 1e6
                print(
                    f"{count:,} items, {cache}: {run.seconds:.1f} s, "
                    f"{run.peak_mb:,.0f} MB, page {page:.1f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
