"""English words: stems, function words and overlap."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import snowballstemmer

FUNCTION_WORDS = frozenset(
    """a about above across after again against all almost along also although always am among an
    and another any anyone anything are around as at be because been before being below between both
    but by can cannot could did do does doing down during each either else enough even ever every
    few for from further had has have having he her here hers herself him himself his how however i
    if in into is it its itself just least less many may me might more most much must my myself
    neither no nor not now of off often on once one only onto or other others our ours out over own
    per rather s same shall she should since so some someone something still such t than that the
    their theirs them themselves then there therefore these they this those though through thus to
    too toward towards under until up upon us very via was we well were what when where whether
    which while who whom whose why will with within without would yes yet you your yours yourself
    d ll m re ve don doesn didn isn aren wasn weren won couldn wouldn shouldn""".split()
)
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # Thai, Japanese and Chinese


def words(text: str) -> list[str]:
    """Lower-case words and numbers, without accents or the vowel signs of Indian scripts."""
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text)
        text = "".join(char for char in decomposed if unicodedata.category(char)[0] != "M")
    return [word.replace(",", "") for word in _WORD.findall(text.lower())]


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    # A stemmer holds state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


@lru_cache(maxsize=16384)
def terms(text: str) -> tuple[str, ...]:
    """The stems of the content words, in order. Where a script has no spaces, pairs of letters."""
    found: list[str] = []
    for word in words(text):
        if len(word) > 2 and UNSPACED.search(word):
            found += map("".join, pairwise(word))
        elif word not in FUNCTION_WORDS:
            found.append(stem(word))
    return tuple(found)


def word_count(text: str) -> int:
    """Two letters of a script without spaces count as a word."""
    return len(text.split()) + len(UNSPACED.findall(text)) // 2


def share_found(wanted: str, text: str) -> float:
    """The share of the terms of `wanted` that `text` has."""
    needed = set(terms(wanted))
    return len(needed & set(terms(text))) / len(needed) if needed else 0.0


def is_title(text: str) -> bool:
    """Whether it only names something: a few words with no grammar, or words in Title Case."""
    found = re.findall(r"[^\W_]+", text)
    content = [word for word in found if word.lower() not in FUNCTION_WORDS]
    if len(found) > 8 or not text.isascii() or any(word.isdigit() for word in found):
        return False
    return (len(found) <= 2 and found == content) or all(word[0].isupper() for word in content)
