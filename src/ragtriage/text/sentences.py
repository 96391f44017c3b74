"""Sentences as spans of the text they came from, so that evidence is never retyped."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import sentencex

# A line that opens in lower case continues the one before: text from PDFs is hard-wrapped.
_BLOCK = re.compile(r"\S(?:[^\n]|(?<![\n:.])\n(?=[a-z](?![.)] )))*")
_LIST_MARK = re.compile(r"(?:[-*+•‣>]\s+|\(?\d{1,2}[.)]\s+(?=\S))+")
# The splitter takes every "no." for "number", and passes over some Chinese full stops.
_MISSED_END = re.compile(r"\b[Nn]o\. (?=[A-Z][a-z ])|[。！？]+[」』”）]*")


@dataclass(frozen=True, slots=True)
class Span:
    """`text` is `whole[start:end]`. `chunk` is the index of the chunk that `whole` is, if any."""

    start: int
    end: int
    text: str
    chunk: int | None = None

    def part(self, start: int, end: int) -> Span:
        """The span of `self.text[start:end]`, without the white space around it."""
        piece = self.text[start:end]
        first = self.start + start + len(piece) - len(piece.lstrip())
        piece = piece.strip()
        return Span(first, first + len(piece), piece, self.chunk)


@lru_cache(maxsize=4096)
def sentences(text: str, chunk: int | None = None, longest: int = 1000) -> tuple[Span, ...]:
    """Every sentence, list item and line that has a letter or a digit, in order.

    Only list marks are left out. A sentence of more than `longest` characters is cut in pieces.
    """
    whole = Span(0, len(text), text, chunk)
    found: list[Span] = []
    for block in _BLOCK.finditer(text):
        mark = _LIST_MARK.match(block.group())
        body = whole.part(block.start() + (mark.end() if mark else 0), block.end())
        for sentence in _split(body):
            if any(map(str.isalnum, sentence.text)):
                found.extend(pieces(sentence, longest))
    return tuple(found)


def chunk_sentences(chunks: tuple[str, ...], longest: int = 1000) -> list[Span]:
    return [span for i, chunk in enumerate(chunks) for span in sentences(chunk, i, longest)]


def pieces(span: Span, longest: int) -> Iterator[Span]:
    """Cut a span after punctuation, or failing that at a space, into pieces that fit."""
    start = 0
    while len(span.text) - start > longest:
        low, high = start + longest // 3, start + longest
        cut = max(span.text.rfind(mark, low, high) for mark in (". ", "; ", ", ", "，"))
        cut = cut if cut > 0 else span.text.rfind(" ", low, high)
        cut = cut + 1 if cut > 0 else high
        if (piece := span.part(start, cut)).text:
            yield piece
        start = cut
    yield span.part(start, len(span.text))


def _split(block: Span) -> Iterator[Span]:
    # The splitter's time grows faster than its input, so it gets a page at a time.
    for page in pieces(block, 8000):
        for found in sentencex.get_sentence_boundaries("en", page.text.replace("\n", " ")):
            sentence = page.part(found["start_index"], found["end_index"])
            cuts = [
                0,
                *(end.end() for end in _MISSED_END.finditer(sentence.text)),
                len(sentence.text),
            ]
            yield from (sentence.part(start, end) for start, end in pairwise(cuts))
