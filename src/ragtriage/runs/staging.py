"""Filling an output folder without harming what is there.

Files are made in a scratch folder and moved in only when all are ready. A ledger lists the files
that we wrote, and no other file is replaced or deleted.
"""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil

from ragtriage.base.errors import UserError
from ragtriage.base.files import cannot_write, write_text

_SCRATCH = ".ragtriage-scratch-"


def check_writable(folder: Path, names: Sequence[str] = (), kind: str = "run") -> None:
    """`names` are the files to come, which may replace only those that we wrote."""
    ours = _listed(_ledger(folder, kind))
    for place in sorted({folder, *((folder / name).parent for name in [*names, *ours])}):
        try:
            place.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=place).close()
        except OSError as error:
            raise cannot_write(place, error) from error
    if foreign := [name for name in names if name not in ours and (folder / name).exists()]:
        raise UserError(
            f"{folder / foreign[0]} exists, and is not from an earlier run of this command. Move it, or "
            "choose another folder."
        )


def adopt(path: Path) -> None:
    """Count a file as one that we wrote."""
    ledger = _ledger(path.parent, "run")
    write_text(ledger, "\n".join(sorted({*_listed(ledger), path.name})))


@contextmanager
def staged(folder: Path, kind: str = "run") -> Iterator[Path]:
    """Yield an empty folder, whose files then replace those that we wrote in `folder` before."""
    check_writable(folder)
    try:
        _sweep(folder)
        with tempfile.TemporaryDirectory(prefix=f"{_SCRATCH}{os.getpid()}-", dir=folder) as name:
            yield Path(name)
            _move_in(Path(name), folder, kind)
    except OSError as error:
        raise cannot_write(folder, error) from error
    except UserError as error:
        if isinstance(error.__cause__, OSError):  # name the user's folder, not the scratch one
            raise cannot_write(folder, error.__cause__) from error
        raise


def _sweep(folder: Path) -> None:
    """Remove the scratch folders of runs that crashed, but not that of one still writing."""
    for scratch in folder.glob(f"{_SCRATCH}*"):
        owner = re.match(rf"{_SCRATCH}(\d{{1,9}})-", scratch.name)
        if owner and not psutil.pid_exists(int(owner[1])):
            shutil.rmtree(scratch, ignore_errors=True)


def _move_in(scratch: Path, folder: Path, kind: str) -> None:
    made = sorted(p.relative_to(scratch).as_posix() for p in scratch.rglob("*") if p.is_file())
    check_writable(folder, made, kind)
    earlier = _listed(_ledger(folder, kind))
    write_text(_ledger(folder, kind), "\n".join(sorted({*earlier, *made})))
    for name in made:
        (scratch / name).replace(folder / name)
    for name in earlier.difference(made):
        (folder / name).unlink(missing_ok=True)
    write_text(_ledger(folder, kind), "\n".join(made))


def _ledger(folder: Path, kind: str) -> Path:
    """Each kind of output has its own, so a comparison saved beside a run does not sweep it away."""
    return folder / f".ragtriage-{kind}-files"


def _listed(ledger: Path) -> set[str]:
    """A folder may come from someone else, so a name that leads out of it is ignored."""
    try:
        names = ledger.read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:  # then no file is known to be ours
        return set()
    folder = ledger.parent.resolve()
    return {name for name in names if folder in (folder / name).resolve().parents}
