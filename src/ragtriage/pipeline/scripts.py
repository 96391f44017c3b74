"""Running a stage as a script."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

from ragtriage.base.console import run_command


def run(stage: Callable[..., None]) -> NoReturn:
    """Call a stage with the script's arguments: as paths where it takes paths, and flags by name."""
    words = [word for word in sys.argv[1:] if not word.startswith("--")]
    flags = {word[2:].replace("-", "_"): True for word in sys.argv[1:] if word.startswith("--")}
    parameters = inspect.signature(stage, eval_str=True).parameters.values()
    arguments = [
        Path(word) if parameter.annotation is Path else word
        for word, parameter in zip(words, parameters, strict=False)
    ]
    run_command(partial(stage, *arguments, **flags))
