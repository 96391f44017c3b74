"""The runs in a folder, in a line each, without reading their scores."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from ragtriage.analysis.diagnosis import diagnoses_of
from ragtriage.base import parquet
from ragtriage.base.errors import UserError
from ragtriage.base.files import read_versioned_json
from ragtriage.runs.finding import run_folders
from ragtriage.runs.folder import read_run


@dataclass(frozen=True)
class Listed:
    """A run that cannot be read has no items, and the date of its file."""

    folder: Path
    created: datetime
    key: str | None = None
    judge: str = ""
    items: int = 0
    passed: int = 0


def listed_runs(root: Path) -> dict[str, Listed]:
    """By their place under `root`, with the newest first."""
    found = [_listed(folder, saved_at(folder)) for folder in run_folders(root)]
    found.sort(key=lambda run: (run.created, saved_at(run.folder)), reverse=True)
    return {run.folder.relative_to(root).as_posix(): run for run in found}


def saved_at(folder: Path) -> float:
    """It changes whenever the run is saved, so it tells whether what was read of it still holds."""
    try:
        return (folder / "run.json").stat().st_mtime
    except (OSError, ValueError):
        return 0


@lru_cache(maxsize=10_000)
def _listed(folder: Path, saved: float) -> Listed:
    try:
        manifest = read_versioned_json(folder / "run.json")
        stored = folder / "diagnoses.parquet"
        has_outcomes = manifest["format_version"] > 1 and stored.exists()
        diagnoses = parquet.read(stored)[0] if has_outcomes else diagnoses_of(read_run(folder))
        outcomes = diagnoses.to_dict()["outcome"]
        name, model = manifest["judge"]["name"], manifest["judge"].get("model")
        return Listed(
            folder,
            datetime.fromisoformat(manifest["created"]).astimezone(UTC),
            manifest.get("key"),
            f"{model} ({name})" if model else f"{name} judge",
            items=len(outcomes),
            passed=int((outcomes == "pass").sum()),
        )
    except (UserError, KeyError, TypeError, ValueError):
        return Listed(folder, datetime.fromtimestamp(saved, UTC))
