"""Exact checks on names, which entailment models often overlook."""

from __future__ import annotations

import re
from functools import lru_cache

from ragtriage.judges.local.values import POINTER
from ragtriage.text.quantities import unit_named
from ragtriage.text.words import FUNCTION_WORDS, stem, words

_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][^\W\d_]+")
_RUN = re.compile(r"\b[A-Z]\w+(?: (?:of |and )?[A-Z]\w+)+")
_LABEL = re.compile(r"^[^:.]{0,60}:")


def unknown_names(claim: str, source: str) -> list[str]:
    """The capitalised words of the claim that the source has in no form."""
    known, initials = _vocabulary(source)
    # "United States" is in a source that says "U.S.".
    claim = _RUN.sub(lambda run: "" if _abbreviated(run.group(), source) else run.group(), claim)
    return [
        name
        for name in names(POINTER.sub("", claim))
        if not (unit_named(name) and re.search(rf"\d\W*(?:degrees )?{name}", claim))
        and not all(stem(word) in known or word[:5] in known for word in words(name))
        and not (name.rstrip("s").isupper() and name.rstrip("s") in initials)
    ]


def names(text: str) -> list[str]:
    """Capitalised words, except where the capital may only open a sentence or a label."""
    text = _LABEL.sub("", text)
    return [
        found.group()
        for found in _CAPITALISED.finditer(text)
        if found.group().lower() not in FUNCTION_WORDS
        and re.search(r"[\w,] $|\w \($", text[max(0, found.start() - 3) : found.start()])
    ]


@lru_cache(maxsize=256)
def _vocabulary(source: str) -> tuple[set[str], str]:
    """Stems and five-letter prefixes ("Italy", "Italian"), and initials ("US")."""
    spelled = set(words(source))
    known = {stem(word) for word in spelled} | {word[:5] for word in spelled}
    return known, _initials(source) + " " + source.replace(".", "")


def _initials(text: str) -> str:
    return "".join(word[0] for word in re.findall(r"\b[A-Z]\w*", text))


def _abbreviated(name: str, source: str) -> bool:
    short = r"\.?".join(_initials(name.removeprefix("The ")))
    return len(short) > 1 and re.search(rf"\b{short}\b", source) is not None
