"""Examples for the tagger that finds the sentences in which a user asks for something."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from training.inputs import Example
from training.written import EXAMPLES, labelled_pieces

_TAUGHT = (EXAMPLES / "asking-english.txt", EXAMPLES / "asking-languages.txt")
ASKING_KEPT_APART = (
    EXAMPLES / "asking-kept-apart.txt",
    EXAMPLES / "asking-languages-kept-apart.txt",
)


def asking_examples() -> Iterator[Example]:
    """The judge shows the tagger a message on one line."""
    for file in _TAUGHT:
        for pieces in messages_in(file):
            text, stretches = "", []
            for label, piece in pieces:
                if piece.strip():
                    stretches.append((len(text), label))
                    text += " ".join(piece.split()) + " "
            yield Example(file.stem, text, (text.rstrip(),), stretches=tuple(stretches))


def messages_in(file: Path) -> Iterator[list[tuple[str, str]]]:
    """Each in labelled pieces."""
    for line in file.read_text(encoding="utf-8").splitlines():
        yield labelled_pieces(line.replace(r"\n", "\n"), "other")
