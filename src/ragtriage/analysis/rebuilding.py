"""The commands that make a baseline anew, from its own answers, on the scale of a later run."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ragtriage.analysis.baseline import Baseline
from ragtriage.config.composing import load_settings, presets
from ragtriage.metrics.composites import COMPOSITES
from ragtriage.runs.results import Results


def how_to_rebuild(baseline: Baseline, path: Path, run: Results) -> Iterator[str]:
    """Lines of advice. A baseline of format 1 does not know its runs' folders."""
    folders = [one.get("folder") or f"RUN_{n}" for n, one in enumerate(baseline.runs, 1)]
    rescored = {f"{folder}/samples.parquet": f"{folder}-rescored" for folder in folders}
    yield "To rebuild the baseline, score its runs' answers again in this run's way:"
    for samples, folder in rescored.items():
        yield f"  {_scoring(samples, folder, run)}"
    yield "  " + shlex.join(["ragtriage", "baseline", *rescored.values(), "--out", str(path)])
    if not all(one.get("folder") for one in baseline.runs):
        yield "RUN_1 and the others stand for the folders that the baseline was made from."


def _scoring(samples: str, folder: str, run: Results) -> str:
    own = [name for name in run.about("system") if name not in COMPOSITES]
    metrics = ",".join(run.records[name].source or name for name in own)
    agentic = own != run.about("system")
    if not run.judge.has_preset:
        call = f"ragtriage.evaluate({samples!r}, {metrics!r}, YOUR_JUDGE, agentic={agentic})"
        return f"{call}.save({folder!r})  # in Python, with this run's overrides"
    how = ["--no-cache", "--metrics", metrics, *_overrides(run)]
    return shlex.join(
        ["ragtriage", "agentic" if agentic else "eval", samples, "--out", folder, *how]
    )


def _overrides(run: Results) -> Iterator[str]:
    """Where the run's settings differ from those of its judge's preset."""
    config = run.manifest["config"]
    name = config["judge"]["name"]
    preset = name if name in presets("judge") else "openai"
    if preset != "local":
        yield f"judge={preset}"
    defaults = load_settings({"judge": preset}).as_written()
    for section in ("judge", "scoring", "diagnosis", "ragas", "rules"):
        yield from _changed(section, defaults[section], config.get(section, {}))


def _changed(key: str, default: Any, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _changed(f"{key}.{name}", (default or {}).get(name), inner)
    elif value != default:
        yield f"{key}={value if isinstance(value, str) else json.dumps(value)}"
