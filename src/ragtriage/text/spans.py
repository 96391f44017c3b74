"""Places in a text, so that evidence is never retyped."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Span:
    """`text` is `whole[start:end]`.

    If `whole` is a chunk, `chunk` is its index. If it is a turn of the history, `turn` is.
    """

    start: int
    end: int
    text: str
    chunk: int | None = None
    turn: int | None = field(default=None, kw_only=True)

    def part(self, start: int, end: int) -> Span:
        """The span of `self.text[start:end]`, without the white space around it."""
        piece = self.text[start:end]
        first = self.start + start + len(piece) - len(piece.lstrip())
        piece = piece.strip()
        return Span(first, first + len(piece), piece, self.chunk, turn=self.turn)


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def pieces(span: Span, longest: int) -> Iterator[Span]:
    """Cut a span after a line or punctuation, or failing that at a space, into pieces that fit."""
    start = 0
    while len(span.text) - start > longest:
        low, high = start + longest // 3, start + longest
        cut = span.text.rfind("\n", low, high)
        if cut <= 0:
            cut = max(span.text.rfind(mark, low, high) for mark in (". ", "; ", ", ", "，"))
        cut = cut if cut > 0 else span.text.rfind(" ", low, high)
        cut = cut + 1 if cut > 0 else high
        if (piece := span.part(start, cut)).text:
            yield piece
        start = cut
    yield span.part(start, len(span.text))
