"""Exact checks on numbers, units, dates and names, which entailment models get wrong."""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ragtriage.text.words import FUNCTION_WORDS, stem, words

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
NUMBER_WORDS = {word: n for n, word in enumerate(_SMALL)} | {
    word: 10 * n for n, word in enumerate(_TENS, 2)
}
_IMPLIED = {word: n for n, word in enumerate(_ORDINALS, 1)} | {
    "a": 1, "an": 1, "once": 1, "twice": 2, "both": 2, "couple": 2, "pair": 2, "double": 2,
    "half": 0.5, "dozen": 12, "decade": 10, "century": 100, "noon": 12, "midnight": 12,
    "hundred": 100, "thousand": 1000,
}  # fmt: skip
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9, "bn": 1e9,
           "trillion": 1e12}  # fmt: skip

# dimension: {spellings: size in the dimension's first unit}
_UNIT_TABLE: dict[str, dict[str, float]] = {
    "length": {
        "m metre meter": 1, "km kilometre kilometer": 1000, "cm centimetre centimeter": 0.01,
        "mm millimetre millimeter": 0.001, "ft foot feet": 0.3048, "inch inche": 0.0254,
        "yd yard": 0.9144, "mi mile": 1609.344,
    },
    "mass": {
        "g gram": 1, "kg kilo kilogram": 1000, "mg milligram": 0.001, "mcg microgram": 1e-6,
        "lb pound": 453.592, "oz ounce": 28.3495, "ton tonne": 1e6,
    },
    "volume": {
        "l litre liter": 1, "ml millilitre milliliter": 0.001, "gal gallon": 3.78541,
        "cup": 0.236588, "pint": 0.473176, "tbsp tablespoon": 0.0147868, "tsp teaspoon": 0.0049289,
    },
    "time": {
        "sec second": 1, "ms millisecond": 0.001, "min minute": 60, "h hr hour": 3600, "day": 86400,
        "week": 604800, "month": 2629800, "yr year": 31557600, "decade": 315576000,
    },
    "data": {"kb kilobyte": 1, "mb megabyte": 1e3, "gb gigabyte": 1e6, "tb terabyte": 1e9},
    "celsius": {"c celsius centigrade": 1}, "fahrenheit": {"f fahrenheit": 1},
    "percent": {"% percent": 1}, "dollar": {"$ usd dollar": 1}, "euro": {"€ eur euro": 1},
    "sterling": {"£ gbp": 1},
}  # fmt: skip
_UNITS = {
    spelling + plural: (dimension, size)
    for dimension, units in _UNIT_TABLE.items()
    for spellings, size in units.items()
    for spelling in spellings.split()
    for plural in ("s", "")
} | {"ms": ("time", 0.001)}

_SPELLED = rf"(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL)}"
_QUANTITY = re.compile(
    r"(?P<about>\b(?:about|around|approximately|roughly|nearly|almost|over|under|some|"
    r"(?:more|less|fewer) than|at least)\s+)?(?P<sign>[$€£])?\s?"
    rf"(?P<number>(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+|\b(?:{_SPELLED})\b)"
    rf"(?:\s?(?P<scale>{'|'.join(_SCALES)})\b)?"
    r"(?=[ -]?(?:°\s?|º|degrees? )?(?P<unit>[%€]|[a-z]+)?)",
    re.I,
)
_MONTHS = {name.lower()[:3]: n for n, name in enumerate(calendar.month_name) if name}
_MONTH = (
    r"(?P<month>Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|"
    r"Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>[12]\d{3})\b"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"\b{_YEAR}[-/](?P<month>[01]?\d)[-/]{_DAY}",
        rf"\b{_DAY}[/.](?P<month>[0-3]?\d)[/.]{_YEAR}",
        rf"\b{_DAY} (?:of )?{_MONTH}(?: ?,? {_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?: ?,? {_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
    )
]
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][^\W\d_]+")
_RUN = re.compile(r"\b[A-Z]\w+(?: (?:of |and )?[A-Z]\w+)+")
_POINTER = re.compile(
    r"\b(?:passage|source|document|option|question|step)s? \d+(?: ?(?:[-–,]|to|and|through) ?\d\b)*\b"
    r"|\b\d+ steps\b",
    re.I,
)
_LABEL = re.compile(r"^[^:.]{0,60}:")


@dataclass(frozen=True)
class Quantity:
    text: str
    value: float
    unit: tuple[str, float] | None
    slack: float  # how far another figure may lie and still round to this one
    spelled: bool


@dataclass(frozen=True)
class Date:
    text: str
    readings: frozenset[tuple[int | None, int, int | None]]  # (year, month, day); 3/4 has two


def disagreements(claim: str, source: str, question: str) -> list[str]:
    """The numbers and dates of the claim that the source does not have, in any form."""
    dates, rest = _dates(_POINTER.sub("", claim))
    known_dates, known = _values(source)
    asked = {found.value for found in _values(question)[1]}
    wrong = [date.text for date in dates if not _date_agrees(date, known_dates, known)]
    for found in _quantities(rest):
        counted = found.spelled and found.value <= 10 and not found.unit
        # "Three steps" may be the answer's own count, and "for 2 people" the question's.
        if not (counted or found.value in asked or any(_agrees(found, k) for k in known)):
            wrong.append(found.text)
    return wrong


def unknown_names(claim: str, source: str) -> list[str]:
    """The capitalised words of the claim that the source has in no form."""
    known, initials = _vocabulary(source)
    # "United States" is in a source that says "U.S.".
    claim = _RUN.sub(lambda run: "" if _abbreviated(run.group(), source) else run.group(), claim)
    return [
        name
        for name in names(_POINTER.sub("", claim))
        if name.lower() not in _UNITS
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


def has_month(text: str) -> bool:
    return re.search(_MONTH, text) is not None


def has_number(text: str) -> bool:
    return next(_quantities(text), None) is not None


def _agrees(claimed: Quantity, known: Quantity) -> bool:
    if claimed.unit and known.unit:
        (dimension, size), (known_dimension, known_size) = claimed.unit, known.unit
        if dimension == known_dimension:
            converted = known.value * known_size / size
            slack = claimed.slack if size == known_size else max(claimed.slack, 0.02 * converted)
            return abs(converted - claimed.value) <= slack
        if {dimension, known_dimension} == {"celsius", "fahrenheit"}:
            celsius, fahrenheit = (claimed, known) if dimension == "celsius" else (known, claimed)
            return abs((fahrenheit.value - 32) / 1.8 - celsius.value) <= 1.5
        return {dimension, known_dimension} == {"sterling", "mass"} and claimed.value == known.value
    if claimed.unit and re.fullmatch(r"(?:1\d|20)\d\d", known.text):
        return False  # a year is no length, weight or price
    return abs(known.value - claimed.value) <= claimed.slack


def _date_agrees(date: Date, dates: list[Date], numbers: list[Quantity]) -> bool:
    values = {number.value for number in numbers}
    return any(
        month == known_month
        and day in (None, known_day)
        and (year in (None, known_year) or (known_year is None and year in values))
        for year, month, day in date.readings
        for known in dates
        for known_year, known_month, known_day in known.readings
    )


@lru_cache(maxsize=256)
def _values(source: str) -> tuple[list[Date], list[Quantity]]:
    implied = {_IMPLIED[word] for word in words(source) if word in _IMPLIED} - {1}
    # "2019-20" also gives 2020.
    implied |= {int(a + b) for a, b in re.findall(r"\b([12]\d)\d\d ?[-–/] ?(\d\d)\b", source)}
    numbers = [*_quantities(source), *(Quantity("", n, None, 0, True) for n in implied)]
    for article in re.finditer(r"\b(?:an?|per|each|every) ([a-z]+)", source, re.I):
        if unit := _UNITS.get(article[1].lower()):
            numbers.append(Quantity("", 1, unit, 0, True))
    return _dates(source)[0], numbers


def _dates(text: str) -> tuple[list[Date], str]:
    """The dates in the text, and the text without them."""
    found: list[Date] = []

    def take(match: re.Match[str]) -> str:
        parts = match.groupdict()
        year, day = (int(parts[key]) if parts.get(key) else None for key in ("year", "day"))
        month = _MONTHS.get(parts["month"].lower()[:3]) or int(parts["month"])
        readings = {(year, month, day)}
        if match.re is _DATES[1] and day:
            readings.add((year, day, month))
        found.append(Date(match.group(), frozenset(readings)))
        return " "

    for pattern in _DATES:
        text = pattern.sub(take, text)
    return found, text


def _quantities(text: str) -> Iterator[Quantity]:
    for match in _QUANTITY.finditer(text):
        number = match["number"].lower().replace(",", "")
        spelled = number[0].isalpha()
        value = sum(NUMBER_WORDS.get(w, 0) for w in re.split("[- ]", number)) if spelled else number
        scale = _SCALES.get((match["scale"] or "").lower(), 1.0)
        unit_name = (match["unit"] or "").lower()
        unit = _UNITS.get(match["sign"] or unit_name)
        if match["sign"] and unit_name == "m":
            scale = 1e6
        amount = float(value) * scale
        slack = 1e-9 * amount
        if match["about"]:
            slack = 0.1 * amount
        elif scale > 1 or "." in number:
            slack = 0.4999 * scale * 10 ** -len(number.partition(".")[2])
        shown = match.group()[len(match["about"] or "") :].strip()
        shown += f" {match['unit']}" if unit and not match["sign"] else ""
        yield Quantity(shown, amount, unit, slack, spelled)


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
