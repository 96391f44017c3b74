"""Finding runs: in a folder, or among DVC's experiments with none of them applied."""

from __future__ import annotations

import fnmatch
import re
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from ragtriage.base.errors import UserError
from ragtriage.runs.folder import read_run
from ragtriage.runs.results import Results
from ragtriage.samples.provenance import git

_POINTER = "data/latest_report.txt"


def run_folders(folder: Path) -> list[Path]:
    """Those at any depth, with top_k=2 before top_k=10. Hidden folders hold unfinished work."""
    found = (path.parent for path in folder.rglob("run.json"))
    shown = (
        run for run in found if not re.search(r"(^|/)\.\w", run.relative_to(folder).as_posix())
    )
    return sorted(shown, key=lambda run: _natural(run.as_posix()))


def runs_named(name: str) -> list[tuple[str, Results]]:
    """The runs, with their names, of a folder or of the experiments that match `name`."""
    if (folder := Path(name)).exists():
        inside = [] if (folder / "run.json").is_file() else run_folders(folder)
        return [(str(run), read_run(run)) for run in inside or [folder]]
    if not (commits := _experiments(name) or _revision(name)):
        raise UserError(
            f"{name} is not a run folder, nor the name of a DVC experiment here. "
            "`dvc exp list -A` lists the experiments."
        )
    return [(one, _of_commit(one, commits[one])) for one in sorted(commits, key=_natural)]


def _natural(text: str) -> list[tuple[float, str]]:
    parts = re.split(r"(\d+(?:\.\d+)?)", text)
    return [(float(part) if place % 2 else 0.0, part) for place, part in enumerate(parts)]


def _experiments(pattern: str) -> dict[str, str]:
    """DVC keeps each as refs/exps/AB/CDEF…/name, under the commit that it started from. A name is
    unique under one commit only, so those of the current commit come first."""
    listed = git("for-each-ref", "--format=%(objectname) %(refname)", "refs/exps") or ""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for commit, start, name in re.findall(r"^(\w+) refs/exps/(\w\w/\w{38,})/(.+)$", listed, re.M):
        if fnmatch.fnmatchcase(name, pattern):
            found[name][start.replace("/", "")] = commit
    head, commits = git("rev-parse", "HEAD"), {}
    for name, by_start in found.items():
        if len(by_start) > 1 and head not in by_start:
            hashes = ", ".join(commit[:7] for commit in by_start.values())
            raise UserError(
                f"Several experiments are named {name}. Give one by its hash: {hashes}."
            )
        commits[name] = by_start.get(head or "") or next(iter(by_start.values()))
    return commits


def _revision(name: str) -> dict[str, str]:
    commit = git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    return {name: commit} if commit else {}


def _of_commit(name: str, commit: str) -> Results:
    """The report is in git, and the file that says which report is in DVC's cache or its remote."""
    from dvc.api import DVCFileSystem
    from dvc.exceptions import DvcException

    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "run")
        try:
            # DVC opens the whole repository, of which the project may be a folder.
            files = DVCFileSystem(rev=commit, subrepos=True)
            project = f"/{git('rev-parse', '--show-prefix') or ''}"
            folder = files.read_text(project + _POINTER, encoding="utf-8").strip()
            for file in files.ls(project + folder, detail=False):
                if file.endswith((".json", ".parquet")):
                    copy.mkdir(exist_ok=True)
                    files.get_file(file, str(copy / Path(file).name))
        except (OSError, DvcException):
            raise UserError(
                f"{name} has no report that can be read. Run this in the project's folder, on an "
                "experiment that has finished. One from elsewhere needs `dvc exp pull` first."
            ) from None
        return replace(read_run(copy), read_from=Path.cwd())  # people's labels are looked for there
