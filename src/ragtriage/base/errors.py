"""The one exception that users are meant to read, and those that their own code may raise."""

from __future__ import annotations

import importlib.util
import shlex
import sys
from asyncio import CancelledError

from ragtriage.base.messages import ByDoor, Message, Part, Setting

# A `sys.exit()` or a cancelled task in a user's system or metric costs its row, like any other exception.
USER_CODE_FAILURES = (Exception, SystemExit, CancelledError)
OUT_OF_MEMORY = Message(
    "There is not enough memory. Draw fewer items, ",
    ByDoor(
        ("as with ", Setting("dataset.sample", "1000")), app=("under ", Setting("dataset.sample"))
    ),
    ".",
)


class UserError(Exception):
    """Bad input, configuration or surroundings. The message names the cause and the remedy."""

    def __init__(self, *parts: Part) -> None:
        super().__init__(Message(*parts))


class RepliesAwaited(UserError):
    """The run has written its requests as a batch, and goes on once their replies are there."""


def require_extra(module: str, extra: str, purpose: str) -> None:
    """Stop with the install command if an optional package is absent."""
    if importlib.util.find_spec(module) is None:
        raise UserError(
            f"{purpose} needs the extra [{extra}]. Add it to this install: "
            f'{shlex.quote(sys.executable)} -m pip install "ragtriage[{extra}]"'
        )
