"""Examples for the tagger that finds the things which one sentence asks for."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ragtriage.judges.local.needs import as_a_need
from training.inputs import Example
from training.written import EXAMPLES, labelled_pieces

_TAUGHT = (EXAMPLES / "lists-english.txt", EXAMPLES / "lists-languages.txt")
LISTS_KEPT_APART = (EXAMPLES / "lists-kept-apart.txt", EXAMPLES / "lists-languages-kept-apart.txt")


def list_examples() -> Iterator[Example]:
    """An item that is asked for alone is no list, so a list's first item is also shown alone."""
    for file in _TAUGHT:
        yield from examples_in(file)
        for line in file.read_text(encoding="utf-8").splitlines()[::3]:
            if (pieces := [words for _, words in labelled_pieces(line, "joint")])[1:]:
                yield _example(file.stem, pieces[0] + pieces[1] + pieces[-1])


def examples_in(file: Path) -> Iterator[Example]:
    for line in file.read_text(encoding="utf-8").splitlines():
        yield _example(file.stem, line)


def _example(name: str, line: str) -> Example:
    """The pieces between the items are joints, and the outer two are shared."""
    pieces = labelled_pieces(line, "joint")
    text = as_a_need("".join(words for _, words in pieces))
    stretches, start = [], 0
    for place, (label, piece) in enumerate(pieces):
        is_outer = place in (0, len(pieces) - 1)
        if piece or is_outer:
            stretches.append((start, "shared" if is_outer else label))
        start += len(piece)
    return Example(name, text, (text,), stretches=tuple(stretches))
