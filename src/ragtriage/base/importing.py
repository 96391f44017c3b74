"""Finding the user's own code from a name in a setting."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import sys
from pathlib import Path
from typing import Any

from ragtriage.base.errors import USER_CODE_FAILURES, UserError
from ragtriage.base.scrubbing import described


def imported(target: str) -> Any:
    """The object named by `package.module:name` or `path/to/file.py:name`."""
    module, name = _located(target)
    try:
        return getattr(importlib.import_module(module), name)
    except USER_CODE_FAILURES as error:  # importing runs the user's code
        raise UserError(f"Cannot import {target}: {described(error)}") from None


def file_of(target: str) -> Path | None:
    """The file of the module that `target` names, found without running that module."""
    module, _ = _located(target)
    try:
        found = importlib.util.find_spec(module)
    except USER_CODE_FAILURES as error:  # the packages above it do run
        raise UserError(f"Cannot import {target}: {described(error)}") from None
    if found is None:
        raise UserError(f"Cannot import {target}: there is no module {module}.")
    return Path(found.origin) if found.origin and Path(found.origin).is_file() else None


def files_of(target: str) -> list[Path]:
    """The file that `target` names, and the one that defines its function if that is another."""
    found = imported(target)
    files = (file_of(target), source_file(getattr(found, "function", found)))
    return list(dict.fromkeys(file.resolve() for file in files if file))


def source_file(thing: object) -> Path | None:
    """The file of the module that defines a function, a class or an instance. A notebook has none."""
    name = getattr(inspect.getmodule(thing), "__file__", None)
    return Path(name) if name and Path(name).is_file() else None


def _located(target: str) -> tuple[str, str]:
    """The module's name and the object's, once the module's folder is on the path."""
    place, _, name = target.rpartition(":" if ":" in target else ".")
    if not place:
        raise UserError(f"Cannot import {target!r}: write it as module:name or file.py:name.")
    file = Path(place)
    folder, module = (file.parent, file.stem) if place.endswith(".py") else (Path(), place)
    if str(folder.resolve()) not in sys.path:
        sys.path.insert(0, str(folder.resolve()))
    return module, name
