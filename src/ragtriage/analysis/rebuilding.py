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


def rebuilding_commands(baseline: Baseline, path: Path, run: Results) -> list[str]:
    """A baseline of format 1 does not know its runs' folders, so they stand as RUN_1 and so on."""
    folders = [one.get("folder") or f"RUN_{n}" for n, one in enumerate(baseline.runs, 1)]
    rescored = [f"{folder}-rescored" for folder in folders]
    own = [name for name in run.about("system") if name not in COMPOSITES]
    command = "eval" if own == run.about("system") else "agentic"
    metrics = ",".join(run.records[name].source or name for name in own)
    how = ["--no-cache", "--metrics", metrics, *_overrides(run)]
    scoring = [
        ["ragtriage", command, f"{folder}/samples.parquet", "--out", new, *how]
        for folder, new in zip(folders, rescored, strict=True)
    ]
    return list(
        map(shlex.join, [*scoring, ["ragtriage", "baseline", *rescored, "--out", str(path)]])
    )


def _overrides(run: Results) -> Iterator[str]:
    """Where the run's settings differ from those of its judge's preset."""
    config = run.manifest["config"]
    name = config["judge"]["name"]
    preset = name if name in presets("judge") else "openai"
    if preset != "local":
        yield f"judge={preset}"
    defaults = load_settings({"judge": preset}).as_written()
    for section in ("judge", "scoring", "diagnosis", "ragas"):
        yield from _changed(section, defaults[section], config[section])


def _changed(key: str, default: Any, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _changed(f"{key}.{name}", (default or {}).get(name), inner)
    elif value != default:
        yield f"{key}={value if isinstance(value, str) else json.dumps(value)}"
