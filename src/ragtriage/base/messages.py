"""Messages that name a setting as data, so that each door words it for its own user.

The doors are the command line, the library and the app. A message is a row of parts, and a door
changes only the parts that are no plain text. A user's own words are therefore never rewritten.
"""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

ANY_NAME = "NAME"  # in the place of a value that only the user knows


@dataclass(frozen=True)
class Setting:
    """A key of conf/, with the value that the message suggests for it, if any."""

    key: str
    value: str | None = None

    def __str__(self) -> str:
        return self.key if self.value is None else shlex.quote(f"{self.key}={self.value}")


@dataclass(frozen=True)
class ByDoor:
    """Advice that is another at each door. The library has the command line's, unless it is given."""

    command: Part
    app: Part
    library: Part | None = None


Part: TypeAlias = "str | Setting | Path | ByDoor | BaseException | tuple[Part, ...]"


@dataclass(frozen=True)
class Door:
    name: Literal["command", "library", "app"]
    setting: Callable[[Setting], str] = str
    file: Callable[[Path], str] = str

    def words(self, part: Part) -> str:
        match part:
            case Message():
                return self.words(part.parts)
            case tuple():
                return "".join(map(self.words, part))
            case Setting():
                return self.setting(part)
            case Path():
                return self.file(part)
            case ByDoor():
                own = getattr(part, self.name)
                return self.words(part.command if own is None else own)
            case BaseException():
                return self.words(message_of(part))
        return str(part)


COMMAND_LINE, LIBRARY = Door("command"), Door("library")


class Message(str):
    """As a string, it has the library's words. An f-string keeps only those, so nest it as a part."""

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Message:
        message = super().__new__(cls, LIBRARY.words(parts))
        message.parts = tuple(
            message_of(part) if isinstance(part, BaseException) else part for part in parts
        )
        return message


def joined(texts: Iterable[str], between: str = " ") -> str:
    """Unlike `str.join`, it keeps the parts of those that are messages."""
    parts = [part for text in texts for part in (between, text)][1:]
    return Message(*parts) if any(isinstance(one, Message) for one in parts) else "".join(parts)


def message_of(error: BaseException) -> str:
    """Unlike `str(error)`, it keeps the parts."""
    return error.args[0] if error.args and isinstance(error.args[0], Message) else str(error)


def as_in(key: str, value: str = ANY_NAME) -> ByDoor:
    """The end of a sentence such as "Choose one, as in dataset.sheet=Log"."""
    example = "" if value == ANY_NAME else f", such as “{value}”"
    return ByDoor((", as in ", Setting(key, value)), app=(" under ", Setting(key), example))


def with_texts_changed(text: str, change: Callable[[str], str]) -> str:
    """The message with each of its plain texts changed, as to take a secret out."""
    if not isinstance(text, Message):
        return change(text)
    return Message(
        *(with_texts_changed(p, change) if isinstance(p, str) else p for p in text.parts)
    )


def names_a_setting(part: Part) -> bool:
    match part:
        case Message():
            return names_a_setting(part.parts)
        case tuple():
            return any(map(names_a_setting, part))
        case ByDoor():
            return names_a_setting(part.command)
    return isinstance(part, Setting)
