"""What every reader gives: rows, each with the place where a person would look for it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.samples.reading import limits

Row = tuple[str, Any]  # "row 3" and its fields


def numbered(items: Iterable[Any]) -> list[Row]:
    return [(f"row {number}", item) for number, item in enumerate(items, 1)]


def check_header(source: str, header: list[str]) -> None:
    names = [name for name in header if name]
    if len(names) > limits.COLUMNS:
        raise UserError(f"{source} has more than the limit of {limits.COLUMNS} columns.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"{source} has two columns named {twice[0]!r}. Rename or remove one.")
