"""Saying a fact in other words, so that a faithful answer is not a copy of its chunks.

rewordings.json holds model-written sentences, each under the digest of the fact that it restates. Any
other fact is rewritten by rules. No model runs here, so every machine builds the same benchmark.
"""

from __future__ import annotations

import json
import re
from functools import cache
from pathlib import Path

from ragtriage.base.files import digest

_SAME = {
    "is known as": "is referred to as", "is located in": "lies in", "are located in": "lie in",
    "located in": "situated in", "is a type of": "is a kind of", "are a type of": "are a kind of",
    "is a species of": "is a kind of", "is made of": "consists of", "are made of": "consist of",
    "is made from": "is produced from", "are made from": "are produced from",
    "is native to": "is indigenous to", "are native to": "are indigenous to",
    "is part of": "forms part of", "are part of": "form part of", "is considered": "is deemed",
    "are considered": "are deemed", "was released": "came out", "was founded": "was established",
    "is famous for": "is renowned for", "is known for": "is noted for", "a famous": "a well-known",
    "took place": "happened", "takes place": "happens", "occurred": "took place",
    "such as": "like", "in order to": "so as to", "due to the": "owing to the", "prior to": "before",
    "approximately": "roughly", "typically": "as a rule", "usually": "generally",
    "often": "frequently", "commonly": "frequently", "mainly": "chiefly", "primarily": "chiefly",
    "requires": "needs", "several": "a number of", "cannot": "can't", "do not": "don't",
    "does not": "doesn't", "did not": "didn't", "began": "started", "movie": "film",
    "movies": "films", "humans": "human beings", "a large": "a big", "largest": "biggest",
    "larger": "bigger", "numerous": "many", "died in": "passed away in",
    "is a member of": "belongs to", "are members of": "belong to",
    "the United States": "the US", "television": "TV", "is used to make": "serves to make",
    "years old": "years of age", "a popular": "a well-liked", "frequently": "often",
    "contains": "has", "lives in": "dwells in", "was created": "was brought into being",
}  # fmt: skip
_PHRASE = re.compile(
    rf"(?<![\w-])(?:{'|'.join(sorted(_SAME, key=len, reverse=True))})(?![\w-]| of America)"
)
_ABOUT = re.compile(r"\b(?:about|around) (?=\$?\d)")
_NAME = r"(?:The )?[A-Z][\w.'-]*(?: (?:of |the )*[A-Z][\w.'-]*)*"
_PLAIN = r"(?:(?!\b(?:and|but|or|that|which|who|when|where|not|is|was|has|as)\b)[\w '-])+"
# Each turns one whole sentence of a single clause around.
_TURNS = [
    (re.compile(pattern), turned)
    for pattern, turned in (
        (rf"In (\d{{4}}),? ({_PLAIN})\.", "{1} in {0}."),
        (rf"({_NAME}) (died|was born|was \w+ed) ((?:in|on) [\w ,]*\d{{4}})\.", "{2}, {0} {1}."),
        (rf"({_NAME}) (is|was) (the {_PLAIN})\.", "{2} {1} {0}."),
        (rf"(The {_PLAIN}) (is|was) ({_NAME})\.", "{2} {1} {0}."),
        (rf"({_NAME}) (is|was) an? (?!\w+ of\b)({_PLAIN})\.", "One {2} {1} {0}."),
        (rf"({_NAME}) (is|was) an? (?:type|kind) of ({_PLAIN})\.", "One kind of {2} {1} {0}."),
    )
]


def reworded(fact: str) -> str:
    """The fact itself, if nothing here can restate it."""
    return written(fact) or by_rules(fact)


def written(fact: str) -> str | None:
    return _shipped().get(digest(fact))


def by_rules(fact: str) -> str:
    """Names and numbers stay as they are. A quotation's words matter, so it stays whole."""
    if re.search(r"[\"“]", fact):
        return fact
    for pattern, turned in _TURNS:
        if found := pattern.fullmatch(fact):
            fact = turned.format(*map(_within_a_sentence, found.groups()))
            fact = fact[0].upper() + fact[1:]
            break
    return _ABOUT.sub("roughly ", _PHRASE.sub(lambda found: _SAME[found.group()], fact))


def _within_a_sentence(phrase: str) -> str:
    first, space, rest = phrase.partition(" ")
    return first.lower() + space + rest if first in ("A", "An", "The", "It") else phrase


@cache
def _shipped() -> dict[str, str]:
    stored = json.loads(Path(__file__).with_name("rewordings.json").read_bytes())
    return dict(stored["rewordings"])
