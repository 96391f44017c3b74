"""Filling an output folder without harming what is there.

Files are made in a scratch folder. One rename marks them ready, and from then on whoever next opens
the folder finishes moving them in. A ledger lists the files that we wrote, and no other file is
replaced or deleted.
"""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ragtriage.base.errors import UserError
from ragtriage.base.files import cannot_write, write_text

_SCRATCH = ".ragtriage-scratch"
_KINDS = ("run", "compare", "history")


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


def adopt(folder: Path, files: Sequence[Path]) -> None:
    """Count files as ones that we wrote."""
    ledger, names = _ledger(folder, "run"), (file.relative_to(folder).as_posix() for file in files)
    write_text(ledger, "\n".join(sorted({*_listed(ledger), *names})))


@contextmanager
def staged(folder: Path, kind: str = "run") -> Iterator[Path]:
    """Yield an empty folder, whose files then replace those that we wrote in `folder` before.

    No other writer touches `folder` meanwhile.
    """
    check_writable(folder)
    with _alone_in(folder):
        for left_by_a_crash in folder.glob(f"{_SCRATCH}*"):
            shutil.rmtree(left_by_a_crash, ignore_errors=True)
        scratch = folder / _SCRATCH
        try:
            scratch.mkdir()
            yield scratch
            _mark_ready(scratch, folder, kind)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        try:
            _move_in(folder, kind)
        except KeyboardInterrupt:
            _move_in(folder, kind)
            raise


def settle(folder: Path) -> None:
    """Wait for files that are moving in, or finish the move if its writer has died."""
    if any(_ready(folder, kind).is_dir() for kind in _KINDS):
        with _alone_in(folder):
            pass


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    try:
        with FileLock(folder / ".ragtriage-lock"):
            for kind in _KINDS:
                _move_in(folder, kind)
            yield
    except OSError as error:
        raise cannot_write(folder, error) from error
    except UserError as error:
        if isinstance(error.__cause__, OSError):  # name the user's folder, not the scratch one
            raise cannot_write(folder, error.__cause__) from error
        raise


def _mark_ready(scratch: Path, folder: Path, kind: str) -> None:
    made = sorted(p.relative_to(scratch).as_posix() for p in scratch.rglob("*") if p.is_file())
    check_writable(folder, made, kind)
    write_text(_ledger(scratch, kind), "\n".join(made))
    scratch.rename(_ready(folder, kind))


def _move_in(folder: Path, kind: str) -> None:
    """It may be cut short at any point, and run again."""
    ready = _ready(folder, kind)
    if not ready.is_dir() or ready.is_symlink():
        return
    if (ledger := _ledger(ready, kind)).exists():
        made, earlier = _listed(ledger, folder), _listed(_ledger(folder, kind))
        write_text(_ledger(folder, kind), "\n".join(sorted(earlier | made)))
        for name in sorted(made & _listed(ledger)):
            if (ready / name).exists():
                (ready / name).replace(folder / name)
        for name in earlier - made:
            (folder / name).unlink(missing_ok=True)
        ledger.replace(_ledger(folder, kind))
    shutil.rmtree(ready)


def _ready(folder: Path, kind: str) -> Path:
    return folder / f".ragtriage-{kind}-ready"


def _ledger(folder: Path, kind: str) -> Path:
    """Each kind of output has its own, so a comparison saved beside a run does not sweep it away."""
    return folder / f".ragtriage-{kind}-files"


def _listed(ledger: Path, folder: Path | None = None) -> set[str]:
    """A folder may come from someone else, so a name that leads out of it is ignored."""
    try:
        names = ledger.read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:  # then no file is known to be ours
        return set()
    folder = (folder or ledger.parent).resolve()
    return {name for name in names if folder in (folder / name).resolve().parents}
