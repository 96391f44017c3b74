"""Whether the models can read a text. They are English only, and fail silently on the rest."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Any

from ragtriage.text.words import FUNCTION_WORDS

# English function words that other languages in the Latin alphabet also use.
_SHARED = frozenset(
    "a an am as be by do has he her i in is me no of on per so to was we will also over just all "
    "here s t d m re ve don won for at down even via".split()
)
_ONLY_ENGLISH = FUNCTION_WORDS - _SHARED
_MARGIN = 8.0  # in log-likelihood; English keyword queries stay under it
_FEWEST_WORDS = 4  # of unaccented text, to tell its language
_NOT_PROSE = re.compile(r"https?://\S+|\S*[_/=@\\]\S*|```.*?```", re.S)


@lru_cache(maxsize=4096)
def readable(text: str) -> bool:
    """Names, numbers and keyword queries pass: only evidence of another language fails a text."""
    text = _NOT_PROSE.sub(" ", text[:4000])
    letters = [char for char in text if char.isalpha()]
    if sum(ord(char) > 0x24F for char in letters) > 0.25 * len(letters):
        return False
    found = re.findall(r"[^\W\d_]+", text)
    english = sum(word.lower() in _ONLY_ENGLISH for word in found)
    ordinary = [word for n, word in enumerate(found) if word.islower() or n == 0]
    is_short = len(ordinary) < 2 or (len(found) < _FEWEST_WORDS and text.isascii())
    if english > 0.08 * len(found) or is_short:
        return True
    scores = dict(_identifier().rank(" ".join(ordinary).lower()))
    return bool(max(scores.values()) - scores["en"] < _MARGIN)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
