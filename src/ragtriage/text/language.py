"""Which language a text is in."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from ragtriage.base.errors import UserError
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


def language_of(texts: Iterable[str]) -> str:
    """That of most of the letters, as a code such as "de". English must have two thirds of them."""
    letters: Counter[str] = Counter()
    for text in texts:
        letters[_language(text[:4000])] += len(text.encode())
    if letters.pop("en", 0) >= 2 * letters.total():
        return "en"
    return letters.most_common(1)[0][0]


@lru_cache(maxsize=4096)
def _language(text: str) -> str:
    """Names, numbers and keyword queries are English: only evidence makes a text anything else."""
    text = _NOT_PROSE.sub(" ", text)
    letters = [char for char in text if char.isalpha()]
    if sum(ord(char) > 0x24F for char in letters) > max(0.25 * len(letters), 1):
        return next(str(code) for code, _ in _identifier().rank(text) if code != "en")
    found = re.findall(r"[^\W\d_]+", text)
    english = sum(word.lower() in _ONLY_ENGLISH for word in found)
    ordinary = [word for n, word in enumerate(found) if word.islower() or n == 0]
    is_short = len(ordinary) < 2 or (len(found) < _FEWEST_WORDS and text.isascii())
    if english > 0.08 * len(found) or is_short:
        return "en"
    scores = dict(_identifier().rank(" ".join(ordinary).lower()))
    best = max(scores, key=scores.__getitem__)
    return "en" if scores[best] - scores["en"] < _MARGIN else str(best)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    try:
        return LanguageIdentifier.from_model_file(MODEL_FILE)
    except OSError as error:  # it is unpacked into a temporary file
        raise UserError(f"Cannot load the model that tells languages apart: {error}") from error
