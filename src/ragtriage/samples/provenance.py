"""Which code made a set of samples."""

from __future__ import annotations

import subprocess
from pathlib import Path
from typing import Any

# Running the pipeline rewrites these, so they say nothing about the code.
_WRITTEN_BY_RUNS = ("dvc.lock", "params.yaml", "reports", "metrics.json", "stages/watched")


def git_state() -> dict[str, Any]:
    """The commit and whether the files differ from it; both None outside a repository."""
    commit = git("rev-parse", "HEAD")
    changes = git("status", "--porcelain", "--", ":/", *(f":!{n}" for n in _WRITTEN_BY_RUNS))
    known = commit is not None and changes is not None
    return {"git_commit": commit, "git_dirty": bool(changes) if known else None}


def repository_root() -> Path | None:
    root = git("rev-parse", "--show-toplevel")
    return None if root is None else Path(root).resolve()


def git(*arguments: str) -> str | None:
    """What git prints, or None if it fails or is absent."""
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip()
