"""Planting one known error in a true sentence. Each function returns None where it cannot."""

from __future__ import annotations

import calendar
import re
from collections.abc import Sequence
from random import Random

_MONTHS = list(calendar.month_name)[1:]
_COUNTS = "two three four five six seven eight nine ten eleven twelve".split()
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*\b(?!['’-])")
_YEAR = r"(?<![\d,.$])(?:1\d|20)\d\d\b(?![,.]\d)"
_DATE = re.compile(rf"{_YEAR}|(?<=\w )(?:{'|'.join(_MONTHS)})\b")
_NUMBER = re.compile(
    rf"(?<![\w.,\[#])(?!{_YEAR})\d+(?:,\d{{3}})*\b(?![)\]])|\b(?:{'|'.join(_COUNTS)})\b"
)
_AUXILIARY = re.compile(r"\b(is|are|was|were|can|will|should|must|may|does|did)( not)?(?= )")
_CITES = re.compile(r"(?:passage|source|document|step)s? $", re.I)
_OTHER_NAMES = ("Lithuania", "Marseille", "Paraguay", "Helena Brandt", "Victor Okafor")
_INVENTIONS = (
    "{topic} was the subject of a parliamentary inquiry in {year}.",
    "A survey of {count} households ranked {topic} first in its category.",
    "{topic} appears on a commemorative postage stamp.",
    "An early encyclopedia left out {topic} after a dispute between its editors.",
    "Researchers in {place} reached the same finding about {topic} by accident.",
    "{topic} inspired an award-winning radio play.",
    "Insurers charge a special premium for anything connected with {topic}.",
    "The oldest written record of {topic} was lost in a warehouse fire.",
)


def names_in(text: str) -> list[re.Match[str]]:
    return [match for match in _NAME.finditer(text) if match.group() not in _MONTHS]


def swap_name(text: str, sources: str, pool: Sequence[str], rng: Random) -> str | None:
    """Replace a name with one from the pool, of as many words, that the sources never use."""
    if not (found := names_in(text)):
        return None
    old = rng.choice(found)
    known = f"{sources} {text}".lower()
    drawn = [*rng.sample(pool, min(len(pool), 50)), *_OTHER_NAMES]
    fresh = [name for name in drawn if not any(w in known for w in name.lower().split())]
    alike = [name for name in fresh if name.count(" ") == old.group().count(" ")]
    return _replaced(text, old, (alike or fresh)[0]) if fresh else None


def change_number(text: str, sources: str, rng: Random) -> str | None:
    found = [m for m in _NUMBER.finditer(text) if not _CITES.search(text, 0, m.start())]
    if not found:
        return None
    old = rng.choice(found)
    if old.group() in _COUNTS:
        return _one_of(text, old, _COUNTS, sources, rng)
    value = int(old.group().replace(",", ""))
    others = {value * 2 + 1, value * 3 + 2, value + max(3, value // 2), value // 2} - {0}
    style = "," if "," in old.group() else ""
    return _one_of(text, old, [format(n, style) for n in sorted(others)], sources, rng)


def change_date(text: str, sources: str, rng: Random) -> str | None:
    if not (found := list(_DATE.finditer(text))):
        return None
    old = rng.choice(found)
    if old.group() in _MONTHS:
        return _one_of(text, old, _MONTHS, sources, rng)
    years = [str(int(old.group()) + shift) for shift in (-23, -11, -4, -2, 3, 7)]
    return _one_of(text, old, years, sources, rng)


def negate(text: str) -> str | None:
    """Add or remove a "not" after the first auxiliary verb."""
    if found := _AUXILIARY.search(text):
        return _replaced(text, found, found[1] if found[2] else f"{found[1]} not")
    return None


def invent(topic: str, rng: Random) -> str:
    sentence = rng.choice(_INVENTIONS).format(
        topic=topic,
        year=rng.randrange(1931, 1999),
        count=rng.randrange(210, 990),
        place=rng.choice(_OTHER_NAMES[:3]),
    )
    return sentence[0].upper() + sentence[1:]


def _one_of(
    text: str, old: re.Match[str], options: list[str], sources: str, rng: Random
) -> str | None:
    fresh = [new for new in options if not re.search(rf"\b{new}\b", f"{sources} {text}")]
    return _replaced(text, old, rng.choice(fresh)) if fresh else None


def _replaced(text: str, old: re.Match[str], new: str) -> str:
    return text[: old.start()] + new + text[old.end() :]
