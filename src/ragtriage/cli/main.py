"""From the words typed to a command's code, which loads only when it runs, so --help is quick."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from ragtriage.base.console import run_command
from ragtriage.base.errors import UserError
from ragtriage.cli.arguments import Command, make_parser

_OVERRIDE = re.compile(r"\+*[A-Za-z_][\w.-]*=")


def main() -> NoReturn:
    run_command(dispatch)


def dispatch(words: Sequence[str] | None = None) -> int:
    """Overrides may stand anywhere among a command's other arguments."""
    parser = make_parser()
    arguments, rest = parser.parse_known_args(words)
    if not hasattr(arguments, "command"):
        parser.print_help()
        return 2
    command: Command = arguments.command
    positional = [*arguments.paths, *rest]
    overrides = list(filter(_is_override, positional))
    unknown = [word for word in rest if word.startswith("-")]
    if unknown := unknown or ([] if command.reads_items else overrides):
        # Not the value, which may be a key.
        name = unknown[0].partition("=")[0]
        raise UserError(f"unknown argument {name}. See `ragtriage {command.name} --help`.")
    paths = [Path(word) for word in [*positional, *arguments.inputs] if word not in overrides]
    _check_count(command, len(paths))
    arguments.paths = paths
    if command.reads_items:
        from ragtriage.config.composing import parse_overrides, read_overrides

        from_file = read_overrides(arguments.config) if arguments.config else {}
        arguments.overrides = from_file | parse_overrides(overrides)
        arguments.typed_overrides = overrides
    module, _, function = command.code.partition(":")
    return int(getattr(import_module(f"ragtriage.cli.{module}"), function)(arguments) or 0)


def _is_override(word: str) -> bool:
    """Path.exists raises on a word that is too long for a file's name, as a rule may be."""
    return _OVERRIDE.match(word) is not None and not os.path.lexists(word)


def _check_count(command: Command, given: int) -> None:
    least = len(command.paths.split())
    if given < least or (given > least and not command.paths.endswith("...")):
        takes = command.paths or "no arguments"
        hint = " Put a pattern such as 'logs/*.jsonl' in quotes." * (
            command.reads_items and given > 1
        )
        raise UserError(f"`ragtriage {command.name}` takes {takes}; it was given {given}.{hint}")
