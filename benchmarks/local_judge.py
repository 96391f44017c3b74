"""Measure the local judge, and print each figure beside its target.

The public sets need the folds that training.train left in the work folder. The other measures take
the judge that is shipped. A stopped command goes on from the cache in the work folder.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean

from benchmarks import unseen
from benchmarks.targets import Result, as_table
from training.public import FAITHFULNESS
from training.validate import validate
from training.workshop import Workshop, arguments, workshop_from

_REPOSITORY = Path(__file__).parents[1]
_FIRST_RELEASE = "8530697"
_CROSS_VALIDATED = {
    ("ragtruth_qa", "strict_faithfulness"): 0.83,
    ("ragtruth_json", "strict_faithfulness"): 0.76,
    ("ragtruth_summary", "strict_faithfulness"): 0.71,
    ("wice", "strict_faithfulness"): 0.72,
    ("expertqa", "strict_faithfulness"): 0.66,
    ("clapnq", "retrieval_coverage"): 0.84,
    ("nomiracl", "retrieval_coverage"): 0.68,
    ("evouna", "factual_correctness"): 0.86,
}


def sets(workshop: Workshop) -> Iterator[Result]:
    """A set in several languages counts as a whole."""
    figures = validate(workshop)
    mixed = {one["set"] for one in figures if one["language"] == "all"}
    left_out = []
    for one in sorted(figures, key=lambda one: (one["metric"], one["set"], not one["is_left_out"])):
        if one["set"] in mixed and one["language"] != "all":
            continue
        name, key = f"{one['set']}, {one['metric']}", (one["set"], one["metric"])
        if not one["is_left_out"]:
            yield Result(f"{name}, cross-validated", one["value"], _CROSS_VALIDATED.get(key))
            continue
        yield Result(f"{name}, left out", one["value"])
        if one["calibration_error"] is not None:
            yield Result(f"{name}, calibration error", one["calibration_error"], at_most=0.08)
        if one["set"] in FAITHFULNESS and one["metric"] == "strict_faithfulness":
            left_out.append(one["value"])
    if left_out:
        yield Result("faithfulness, the mean of the sets left out", fmean(left_out), 0.69)


def speed(workshop: Workshop) -> Iterator[Result]:
    """The first release comes from git, and is timed straight after this one."""
    now = _seconds(_REPOSITORY, workshop.data)
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", _FIRST_RELEASE], cwd=_REPOSITORY)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        then = _seconds(Path(folder), workshop.data)
    yield Result("seconds for the six metrics on 100 rows of mtrag", now)
    yield Result("the same, as a share of the first release's", now / then, at_most=0.8)


def _seconds(tree: Path, data: Path) -> float:
    command = [sys.executable, str(Path(__file__).with_name("local_speed.py")), str(data)]
    environment = os.environ | {"PYTHONPATH": str(tree / "src")}
    return float(subprocess.check_output(command, env=environment))


_MEASURES: dict[str, Callable[[Workshop], Iterator[Result]]] = {
    measure.__name__: measure for measure in (sets, *unseen.MEASURES, speed)
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--measures", nargs="+", choices=_MEASURES, default=list(_MEASURES))
    given = parser.parse_args()
    workshop = workshop_from(given)
    print(as_table([one for name in given.measures for one in _MEASURES[name](workshop)]))


if __name__ == "__main__":
    main()
