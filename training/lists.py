"""Examples for the tagger that finds the things which one sentence asks for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from ragtriage.judges.local.needs import as_a_need
from training.inputs import Example
from training.written import EXAMPLES

_TAUGHT = (EXAMPLES / "lists-english.txt", EXAMPLES / "lists-languages.txt")
LISTS_KEPT_APART = (EXAMPLES / "lists-kept-apart.txt", EXAMPLES / "lists-languages-kept-apart.txt")
_ITEM = re.compile(r"\{item\|([^{}]+)\}")


def list_examples() -> Iterator[Example]:
    """An item that is asked for alone is no list, so a list's first item is also shown alone."""
    for file in _TAUGHT:
        yield from examples_in(file)
        for line in file.read_text(encoding="utf-8").splitlines()[::3]:
            if (pieces := _ITEM.split(line))[1:]:
                yield _example(file.stem, [pieces[0] + pieces[1] + pieces[-1]])


def examples_in(file: Path) -> Iterator[Example]:
    for line in file.read_text(encoding="utf-8").splitlines():
        yield _example(file.stem, _ITEM.split(line))


def _example(name: str, pieces: list[str]) -> Example:
    """Every second piece is an item. Those between them are joints, and the outer two are shared."""
    text = as_a_need("".join(pieces))
    stretches, start = [], 0
    for place, piece in enumerate(pieces):
        is_outer = place in (0, len(pieces) - 1)
        if piece or is_outer:
            stretches.append((start, "shared" if is_outer else "item" if place % 2 else "joint"))
        start += len(piece)
    return Example(name, text, (text,), stretches=tuple(stretches))
