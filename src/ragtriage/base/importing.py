"""Finding the user's own code from a name in a setting."""

from __future__ import annotations

import importlib
import inspect
import sys
from pathlib import Path
from typing import Any

from ragtriage.base.errors import UserError


def imported(target: str) -> Any:
    """The object named by `package.module:name` or `path/to/file.py:name`."""
    place, _, name = target.rpartition(":" if ":" in target else ".")
    if not place:
        raise UserError(f"Cannot import {target!r}: write it as module:name or file.py:name.")
    file = Path(place)
    folder, module = (file.parent, file.stem) if place.endswith(".py") else (Path(), place)
    if str(folder.resolve()) not in sys.path:
        sys.path.insert(0, str(folder.resolve()))
    try:
        return getattr(importlib.import_module(module), name)
    except Exception as error:  # importing runs the user's code
        raise UserError(f"Cannot import {target}: {type(error).__name__}: {error}") from error


def source_file(thing: object) -> Path | None:
    """The file of the module that defines a function, a class or an instance. A notebook has none."""
    name = getattr(inspect.getmodule(thing), "__file__", None)
    return Path(name) if name and Path(name).is_file() else None
