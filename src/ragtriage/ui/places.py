"""Where the app's pages are, and where it keeps what it makes."""

from __future__ import annotations

import sys
from pathlib import Path

OVERVIEW = "screens/overview.py"
EVALUATE = "screens/evaluate.py"
RUNS = "screens/runs.py"
REPORT = "screens/report.py"
COMPARE = "screens/compare.py"
HISTORY = "screens/history.py"
FIT = "screens/fit.py"
STYLE = Path(__file__).with_name("style.css")


def runs_folder() -> Path:
    return Path(sys.argv[1]).expanduser()


def profile_file(name: str) -> Path:
    return runs_folder() / "profiles" / f"{name}.yaml"


def profiles() -> list[str]:
    return sorted(path.stem for path in profile_file("any").parent.glob("*.yaml"))
