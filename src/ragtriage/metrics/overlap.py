"""Which part of a passage a chunk holds, wherever the documents were cut and however they are laid out.

Only letters and digits are compared, so it needs no spaces between words.
"""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from ragtriage.text.markup import LINK_TARGET
from ragtriage.text.units import units

_TAG = re.compile(r"</?[A-Za-z][^<>]{0,500}>")
_LIST_NUMBER = re.compile(r"^[ \t>]*\d{1,2}[.)] ", re.M)
_NOT_A_LETTER = re.compile(r"[\W_]+")
_LEAST_BYTES = 12  # of UTF-8: two or three words, or four Chinese characters
_LEAST_SHARE = 0.2  # of the passage, or of the chunk if that is shorter
_WHOLE = 0.9


def shares_added(passage: str, chunks: Sequence[str]) -> list[tuple[bool, float]]:
    """For each chunk: whether it holds a real part of the passage, and the share that it adds to
    those before it. A few words at a chunk's edge add to a passage only if some chunk holds more."""
    sentences = _sentences(passage)
    length = sum(map(len, sentences))
    held = [_held(sentences, chunk) for chunk in chunks]
    are_real = [
        bool(places) and len(places) >= _LEAST_SHARE * min(length, len(_letters(chunk)))
        for places, chunk in zip(held, chunks, strict=True)
    ]
    if not any(are_real):
        return [(False, 0.0)] * len(chunks)
    seen: set[int] = set()
    found, before = [], 0.0
    for places, is_real in zip(held, are_real, strict=True):
        seen |= places
        share = 1.0 if len(seen) >= _WHOLE * length else len(seen) / length
        found.append((is_real, share - before))
        before = share
    return found


@lru_cache(maxsize=4096)
def _letters(text: str) -> str:
    text = _LIST_NUMBER.sub("", html.unescape(_TAG.sub("", LINK_TARGET.sub("", text))))
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", text).casefold())


def _sentences(passage: str) -> list[str]:
    return list(filter(None, (_letters(unit.text) for unit in units(passage))))


def _held(sentences: list[str], chunk: str) -> set[int]:
    """The places, among the passage's letters, of those that the chunk holds."""
    whole, letters = "".join(sentences), _letters(chunk)
    if whole in letters:
        return set(range(len(whole)))
    # A splitter may put a title or some metadata before the text that it cut.
    bodies = {letters, *(_letters(chunk.partition(gap)[2]) for gap in ("\n", "\n\n"))}
    starts = accumulate(map(len, sentences), initial=0)
    places: set[int] = set()
    for start, text in [(0, whole), *zip(starts, sentences, strict=False)]:
        for first, end in (part for body in bodies for part in _shared(text, body)):
            if len(text[first:end].encode()) >= _LEAST_BYTES:
                places.update(range(start + first, start + end))
    return places


def _shared(text: str, body: str) -> list[tuple[int, int]]:
    """A text may be cut short only by an edge of the chunk, so one that is merely alike shares nothing."""
    if text in body:
        return [(0, len(text))]
    if (first := text.find(body)) >= 0:
        return [(first, first + len(body))]
    return [(0, _run_on(body, text)), (len(text) - _run_on(text, body), len(text))]


def _run_on(earlier: str, later: str) -> int:
    """The length of the longest end of `earlier` with which `later` starts."""
    opening = later[:4]
    at = earlier.find(opening, max(0, len(earlier) - len(later)))
    while at >= 0 and not later.startswith(earlier[at:]):
        at = earlier.find(opening, at + 1)
    return len(earlier) - at if at >= 0 else 0
