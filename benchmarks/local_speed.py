"""Time the six default metrics on the local judge, with an empty cache and the models loaded.

python benchmarks/local_speed.py DATA_DIR [ROWS]

It prints the seconds. It uses only public names, so another commit can be timed with PYTHONPATH set
to its src folder.
"""

from __future__ import annotations

import json
import sys
import tempfile
import time
from pathlib import Path

import ragtriage


def main(folder: str, count: str = "100") -> None:
    rows = list(map(json.loads, Path(folder, "mtrag.jsonl").read_bytes().splitlines()))
    # The first round loads the models. It has enough rows to need those that read only doubtful text.
    # Three rows in a row share their question and chunks.
    for items in (rows[-48::4], rows[::4][: int(count)]):
        with tempfile.TemporaryDirectory() as cache:
            started = time.perf_counter()
            ragtriage.evaluate(items, overrides={"cache.dir": cache})
            seconds = time.perf_counter() - started
    print(f"{seconds:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
