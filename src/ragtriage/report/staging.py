"""Filling an output folder without harming what is there.

Files are made in a scratch folder and moved in only when all are ready. A ledger lists the files
that we wrote, and no other file is replaced or deleted.
"""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ragtriage.errors import UserError
from ragtriage.files import cannot_write, write_text

_LEDGER = ".ragtriage-files"
_SCRATCH = ".ragtriage-scratch-"


def check_writable(folder: Path, names: Iterable[str] = ()) -> None:
    """Fail now, rather than after the judge has been paid."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise cannot_write(folder, error) from error
    ours = _ledger(folder)
    if foreign := [name for name in names if name not in ours and (folder / name).exists()]:
        raise UserError(
            f"{folder / foreign[0]} exists, and ragtriage did not write it there. Move it, or "
            "choose another folder."
        )


def adopt(path: Path) -> None:
    """Count a file as one that we wrote."""
    write_text(path.parent / _LEDGER, "\n".join(sorted({*_ledger(path.parent), path.name})))


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, whose files then replace those that we wrote in `folder` before."""
    check_writable(folder)
    try:
        for left_by_a_crash in folder.glob(f"{_SCRATCH}*"):
            shutil.rmtree(left_by_a_crash, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=folder) as name:
            yield Path(name)
            _move_in(Path(name), folder)
    except OSError as error:
        raise cannot_write(folder, error) from error
    except UserError as error:
        if isinstance(error.__cause__, OSError):  # name the user's folder, not the scratch one
            raise cannot_write(folder, error.__cause__) from error
        raise


def _move_in(scratch: Path, folder: Path) -> None:
    made = sorted(p.relative_to(scratch).as_posix() for p in scratch.rglob("*") if p.is_file())
    check_writable(folder, made)
    earlier = _ledger(folder)
    write_text(folder / _LEDGER, "\n".join(sorted({*earlier, *made})))
    for name in made:
        (folder / name).parent.mkdir(exist_ok=True)
    for name in made:
        (scratch / name).replace(folder / name)
    for name in earlier.difference(made):
        (folder / name).unlink(missing_ok=True)
    write_text(folder / _LEDGER, "\n".join(made))


def _ledger(folder: Path) -> set[str]:
    """A folder may come from someone else, so a name that leads out of it is ignored."""
    path = folder / _LEDGER
    names = path.read_text(encoding="utf-8").splitlines() if path.is_file() else []
    return {name for name in names if folder.resolve() in (folder / name).resolve().parents}
