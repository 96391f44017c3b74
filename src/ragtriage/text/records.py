"""A JSON record as its paths and values."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ragtriage.text.spans import Span

_TOKEN = re.compile(r'"(?:[^"\\]+|\\.)*+"|\{\s*\}|\[\s*\]|[{}\[\],:]|[^\s{}\[\],:"]+', re.S)
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')


@dataclass(frozen=True)
class Field:
    """`whole` runs from the first key that no earlier field has, to the end of the value."""

    path: tuple[str | int, ...]
    whole: Span
    value: Span

    @property
    def entry(self) -> tuple[str | int, ...]:
        """The path of the nearest record around it that is an entry of a list. It may be empty."""
        ends = [n for n, step in enumerate(self.path[:-1], 1) if isinstance(step, int)]
        return self.path[: max(ends, default=0)]


def fields(text: Span) -> list[Field] | None:
    """None unless the text is a JSON object, or a list that has one."""
    if not text.text.startswith(("{", "[")) or "{" not in text.text:
        return None
    try:
        json.loads(text.text, strict=False)
    except (ValueError, RecursionError):
        return None
    return list(_fields(text))


def path_in_words(path: tuple[str | int, ...]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(
        "."
    )


def unescaped(literal: str) -> str:
    """A JSON value, or any part of a string, as the text that it stands for."""
    inside = re.sub(r'^"|(?<!\\)"$', "", literal)
    text = _ESCAPES.sub(lambda found: json.loads(f'"{found.group()}"'), inside)
    return text.encode(errors="backslashreplace").decode()


def _fields(text: Span) -> Iterator[Field]:
    path: list[str | int] = []
    first: int | None = None
    is_key = False
    for token in _TOKEN.finditer(text.text):
        sign = token.group()
        if sign in ("{", "["):
            path.append("" if sign == "{" else 0)
            is_key = sign == "{"
        elif sign in ("}", "]"):
            path.pop()
        elif sign == ",":
            is_key = isinstance(path[-1], str)
            if isinstance(path[-1], int):
                path[-1] += 1
        elif sign != ":":
            first = token.start() if first is None else first
            if is_key:
                path[-1], is_key = unescaped(sign), False
            else:
                yield Field(tuple(path), text.part(first, token.end()), text.part(*token.span()))
                first = None
