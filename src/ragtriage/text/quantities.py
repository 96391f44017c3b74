"""The numbers of an English text, each with its sign, scale, unit and bound."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Literal
from unicodedata import normalize

from babel.numbers import NumberFormatError, parse_decimal
from text_to_num import alpha2digit

from ragtriage.text.words import FUNCTION_WORDS

Bound = Literal["exactly", "about", "over", "under"]
SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SHORT_SCALES = {"k": 1e3, "mn": 1e6, "bn": 1e9}
_SCALES_OF_MONEY = {"m": 1e6, "b": 1e9}
ALL_SCALES = SCALES | _SHORT_SCALES | _SCALES_OF_MONEY
_BASIS_POINTS = ("basis point", "basis points")
_HUNDREDTHS = (*_BASIS_POINTS, "cent", "cents", "pence")
_SIGNS = {
    **dict.fromkeys(("%", "percent", "per cent", "percentage point", "percentage points"), "%"),
    **dict.fromkeys(_BASIS_POINTS, "%"),
    **dict.fromkeys(("$", "usd", "dollar", "dollars"), "$"),
    **dict.fromkeys(("€", "eur", "euro", "euros"), "€"),
    **dict.fromkeys(("£", "gbp"), "£"),
}
# pint knows their spellings and sizes. It would also take "apps" for attopoints.
_UNITS = frozenset(
    """nanometer micrometer millimeter centimeter meter kilometer inch foot yard mile microgram
    milligram gram kilogram metric_ton ton ounce pound milliliter liter teaspoon tablespoon cup pint
    quart gallon acre hectare microsecond millisecond second minute hour day week month year century
    degree_Celsius degree_Fahrenheit mile_per_hour kilometer/hour meter/second watt kilowatt megawatt
    gigawatt kilowatt_hour byte kilobyte megabyte gigabyte terabyte kibibyte mebibyte gibibyte
    tebibyte""".split()
)
_NO_UNITS = (FUNCTION_WORDS - {"m", "s"}) | {"pt", "pts"}  # more often points than pints
DIGITS = (
    r"(?<![\d.,])\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?:,\d+)?(?![\d.,]?\d)"
    r"|\d{1,30}(?:[.,]\d{1,30}){0,8}|(?<![\w.])\.\d{1,30}"
)
MINUS = r"(?<![\w%);-])(?<!\d )[-−]"  # and not the dash of a range
_POWER_OF_TEN = (  # but 12E4 is more often a code
    r"(?:(?-i:e|E(?=[-+−]))| ?[x×*] ?10(?:\^|(?=[⁻⁰¹²³⁴-⁹])))"
    r"(?P<power>[-+−⁻]?[\d⁰¹²³⁴-⁹]{1,2})(?![\w⁰¹²³⁴-⁹])"
)
_QUANTITY = re.compile(
    r"(?:\b(?:(?P<about>about|around|approximately|roughly|nearly|almost|some|close to)"
    r"|(?P<over>over|above|(?:more|greater|higher|longer) than|at least)"
    r"|(?P<under>under|below|(?:less|fewer|lower) than))\s+|(?P<tilde>[~≈]))?"
    rf"(?P<shown>(?P<minus>{MINUS}(?=[$€£]?\.?\d)|\bminus )?(?P<sign>[$€£] ?)?"
    rf"(?P<digits>{DIGITS})(?:{_POWER_OF_TEN})?"
    rf"(?:\s?(?P<scale>{'|'.join([*SCALES, *_SHORT_SCALES])})\b)?)"
    r"(?=(?P<plus>\+(?!\d))?(?P<gap>[\s-]?)(?P<degrees>[°º] ?|degrees? )?"
    r"(?P<unit>[%€$£]|per cent|(?:percentage|basis) points?|[^\W\d_]+(?:/[a-z]+)?)?)",
    re.I,
)
_UNIT_WORD = re.compile(r"[°µ]?[A-Za-z]{1,16}(?:/[a-z]{1,8})?")
_VAGUE = re.compile(rf"\b(?:{'|'.join(SCALES)})s\b", re.I)
_OPEN_DIGITS = re.compile(r"xx+", re.I)  # the status 5xx is not the number 5
_CLAUSE_LETTER = re.compile(r"\([A-Za-z]\)")  # a rule is named for its place in a law, as 501(c) is
_TIGHT_LIST = re.compile(r"(?<![\d.,])\d\d?(?:,\d\d?){2,}(?![.,]?\d)")  # 4,5,7 is no one number
_ENDING = re.compile(r"st|nd|rd|th|s|x", re.I)


@dataclass(frozen=True)
class Quantity:
    """`values` has more than one if the writing allows it. Another figure within `slack` rounds
    to this one. `unit` is a sign, or pint's name. One that is `in_a_name` is like the 2 of CO2,
    or has lost the space after it, as text from a web page or a PDF often has. One that
    `is_a_period` is a decade or a century. A price `in_cents` names no currency. One that
    `is_scaled` is written with a word such as "Millionen"."""

    text: str
    values: tuple[float, ...]
    unit: str | None = None
    bound: Bound = "exactly"
    slack: float = 0.0
    spelled: bool = False
    in_a_name: bool = False
    is_a_period: bool = False
    in_cents: bool = False
    is_scaled: bool = False

    @property
    def is_a_year(self) -> bool:
        return not self.unit and re.fullmatch(r"(?:1\d|20)\d\d", self.text) is not None

    @property
    def is_surely_a_year(self) -> bool:
        """A 1240 or a round 1800 is as likely to be an amount."""
        return self.is_a_year and self.values[0] > 1500 and self.values[0] % 100 > 0

    def is_near(self, values: Sequence[float], share: float = 1e-9) -> bool:
        """Whether one of them rounds to this, or is within that share of it."""
        if self.bound == "about":
            share = 0.005 if self.is_a_year else 0.1
        return any(
            abs(value - ours) <= max(self.slack, share * abs(ours))
            for ours in self.values
            for value in values
        )

    def values_in(self, unit: str | None) -> tuple[float, ...]:
        """There are none if the two units measure different things."""
        if self.unit == unit or None in (self.unit, unit) or {self.unit, unit} == {"£", "pound"}:
            return self.values
        if {self.unit, unit} & set(_SIGNS) or _base_of(self.unit) != _base_of(unit):
            return ()
        return tuple(_registry().convert(value, self.unit, unit) for value in self.values)


@lru_cache(maxsize=4096)
def quantities(text: str) -> tuple[Quantity, ...]:
    text = with_lists_spaced(text)
    in_words = _QUANTITY.sub(" ; ", _VAGUE.sub(";", text).replace("-", " "))
    return (*_read(text), *_read(alpha2digit(in_words, "en", threshold=0), spelled=True))


def with_lists_spaced(text: str) -> str:
    return _TIGHT_LIST.sub(lambda numbers: numbers.group().replace(",", ", "), text)


def follows_a_letter(text: str, start: int) -> bool:
    """As the number does in CO2 and COVID-19."""
    return re.search(r"[A-Za-z][-_]?$", text[max(start - 2, 0) : start]) is not None


@lru_cache(maxsize=4096)
def unit_named(word: str) -> str | None:
    if word.lower() in _SIGNS:
        return _SIGNS[word.lower()]
    if word.lower() in _NO_UNITS or not _UNIT_WORD.fullmatch(word):
        return None
    from pint import PintError

    for spelling in (word, word.lower(), word[:-1].lower() + word[-1].upper(), word.upper()):
        # pint reads a word as an expression, and so asserts on "per" and "squared".
        with suppress(PintError, ValueError, AssertionError):
            if (name := str(_registry().parse_units(spelling)).replace(" ", "")) in _UNITS:
                return name
    return None


def _read(text: str, spelled: bool = False) -> Iterator[Quantity]:
    for found in _QUANTITY.finditer(text):
        word = found["unit"] or ""
        scale = (SCALES | _SHORT_SCALES).get((found["scale"] or "").lower(), 1.0)
        if found["power"]:
            scale *= 10.0 ** int(normalize("NFKC", found["power"]).replace("−", "-"))
        if found["sign"] and not found["gap"]:
            scale *= _SCALES_OF_MONEY.get(word.lower(), 1.0)
        unit = _unit(found)
        is_glued = bool(word) and word.isascii() and not (found["gap"] or unit or found["degrees"])
        if is_glued and _OPEN_DIGITS.fullmatch(word):
            continue
        is_in_a_word = is_glued and len(word) > 1 and not _ENDING.fullmatch(word)
        is_a_clause = _CLAUSE_LETTER.match(text, found.end("shown")) is not None
        shown = found["shown"]
        if unit and not found["sign"]:
            shown = text[found.start("shown") : found.end("unit")]
        in_a_name = is_in_a_word or is_a_clause or follows_a_letter(text, found.start("shown"))
        times = -scale if found["minus"] else scale
        values = tuple(times * value for value in readings_of(found["digits"]))
        decimals = len(found["digits"].partition(".")[2])
        if period := _period(text[found.start("shown") : found.end("shown") + 12]):
            yield period
            continue
        is_in_pence = word == "p" and values[0] < 100 and not in_a_name
        if is_in_pence or word.lower() in _HUNDREDTHS:
            # The plain number is what "50 bps" is read as.
            both = (values[0] / 100, *values) if unit else (*values, values[0] / 100)
            shown = text[found.start("shown") : found.end("unit")]
            yield Quantity(shown, both, unit, _bound(found), spelled=spelled, in_cents=not unit)
            continue
        yield Quantity(
            shown,
            values,
            unit,
            _bound(found),
            0.5 * scale * 10**-decimals if scale > 1 or decimals or unit == "%" else 0.0,
            spelled,
            in_a_name,
        )


def _period(text: str) -> Quantity | None:
    """The decade or the century with which it starts. That stands for any of its years."""
    if found := re.match(r"(\d\d?)(?:st|nd|rd|th)[ -][Cc]entur(?:y|ies)", text):
        start, years = 100 * (int(found[1]) - 1), 100
    elif found := re.match(r"(\d{3}0)s\b", text):
        start, years = int(found[1]), 100 if re.fullmatch(r"1\d00", found[1]) else 10
    else:
        return None
    half = (years - 1) / 2
    return Quantity(found.group(), (start + half,), slack=half, is_a_period=True)


def _unit(found: re.Match[str]) -> str | None:
    word = found["unit"] or ""
    if found["sign"]:
        return found["sign"].strip()
    if word.upper() in ("C", "F"):
        return unit_named(f"°{word.upper()}")
    is_an_ending = not found["gap"] and word == "s" and found["digits"].endswith("0")
    is_ordinal = not found["gap"] and word in ("st", "nd", "rd", "th")
    return None if not word or is_an_ending or is_ordinal else unit_named(word)


def _bound(found: re.Match[str]) -> Bound:
    if found["about"] or found["tilde"]:
        return "about"
    return "over" if found["over"] or found["plus"] else "under" if found["under"] else "exactly"


def readings_of(digits: str, any_locale: bool = False) -> tuple[float, ...]:
    """In `any_locale`, 1.200 may also be twelve hundred. What no locale can read, such as the
    version 5.3.1, is its parts as one number."""
    groups = digits.split()
    values = []
    for locale in ("en", "en_IN", "de"):
        with suppress(NumberFormatError):
            values.append(float(parse_decimal("".join(groups), locale, strict=True)))
    if not values:
        return (float(re.sub(r"\D", "", digits)),)
    apart = [float(group) for group in groups if len(groups) > 1 and group.isdecimal()]
    return tuple(dict.fromkeys([*(values if any_locale else values[:1]), *apart]))


@cache
def _registry() -> Any:
    from pint import UnitRegistry

    return UnitRegistry()


@lru_cache(maxsize=1024)
def _base_of(unit: str) -> Any:
    return _registry().get_root_units(unit)[1]
