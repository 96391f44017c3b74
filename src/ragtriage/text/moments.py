"""The dates and the times of day in a text."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from dateutil import parser

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|"
    r"Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?(?!\d|[a-su-z]|:\d)"
_YEAR = r"[12]\d{3}\b"
_DATE = re.compile(
    rf"\b(?:{_YEAR}[-/][01]?\d[-/]{_DAY}|{_DAY}[/.][0-3]?\d[/.]{_YEAR}"
    rf"|(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY})(?: ?,? {_YEAR})?|{_MONTH},? (?:of )?{_YEAR})"
)
_HALF = r" ?[ap]\.?m\b\.?"
_TIME = re.compile(
    rf"(?<![\d:.])(?:\d\d?(?:[:.]\d\d)?{_HALF}|\d\d?:\d\d?(?::\d\d)?(?!\d))|\b(?:noon|midnight)\b",
    re.I,
)
_NAMED_TIMES = {"noon": "12 pm", "midnight": "12 am", "24:00": "0:00"}
# A part of a date that differs between these two defaults was not given.
_DEFAULTS = (datetime(4, 1, 1), datetime(8, 3, 2))
Reading = tuple[int | None, ...]


@dataclass(frozen=True)
class Moment:
    """A reading is a year, a month and a day, or an hour and a minute. 3/4/2020 and 7:30 have two."""

    text: str
    readings: frozenset[Reading]


def moments(text: str) -> tuple[list[Moment], str]:
    """Those of the text, and the text without them."""
    found: list[Moment] = []

    def taking(read: Callable[[str], set[Reading]]) -> Callable[[re.Match[str]], str]:
        def take(match: re.Match[str]) -> str:
            with suppress(ValueError):
                found.append(Moment(match.group(), frozenset(read(match.group()))))
                return " ;"
            return match.group()

        return take

    return found, _TIME.sub(taking(_times), _DATE.sub(taking(_dates), text))


def _dates(written: str) -> set[Reading]:
    readings: set[Reading] = set()
    for day_first in (False, not written[:4].isdigit()):
        one, other = (parser.parse(written, default=d, dayfirst=day_first) for d in _DEFAULTS)
        parts = zip(one.timetuple()[:3], other.timetuple()[:3], strict=True)
        readings.add(tuple(first if first == second else None for first, second in parts))
    return readings


def _times(written: str) -> set[Reading]:
    plain = re.sub(r"(?<=\d)\.(?=\d)", ":", _NAMED_TIMES.get(written.lower(), written))
    time = parser.parse(plain.replace(".", ""), default=_DEFAULTS[0])
    could_be_later = "m" not in plain.lower() and 0 < time.hour < 12 and plain[0] != "0"
    return {(time.hour, time.minute), (time.hour + 12 * could_be_later, time.minute)}
