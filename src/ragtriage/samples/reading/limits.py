"""How much input is read. Each limit is far above real use, and is checked before the work."""

from __future__ import annotations

from typing import Any

from ragtriage.base.messages import ByDoor, Message, Setting

FILE_BYTES = 1 << 30  # also for what a compressed file unpacks to
ROW_CHARACTERS = 10_000_000
NESTING = 32
COLUMNS = 1000

TOO_DEEP = f"it is nested more than {NESTING} levels deep"
TOO_BIG = Message(
    f"is over the limit of {FILE_BYTES >> 30} GiB. Split it, or draw from it ",
    ByDoor(("with ", Setting("dataset.sample", "1000")), app=("under ", Setting("dataset.sample"))),
    ".",
)
ROW_TOO_LONG = f"the row is over the limit of {ROW_CHARACTERS:,} characters"


def measured(value: Any, depth: int = 1) -> int:
    """About how many characters a value holds."""
    if isinstance(value, str):
        return len(value)
    if not isinstance(value, dict | list | tuple):
        return 1
    if depth > NESTING:
        raise ValueError(TOO_DEEP)
    parts = [*value, *value.values()] if isinstance(value, dict) else value
    return 1 + sum(measured(part, depth + 1) for part in parts)
