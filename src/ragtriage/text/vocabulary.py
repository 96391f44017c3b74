"""The words in which languages write values, from Unicode's locale data (CLDR)."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeVar

from babel import Locale, localedata
from babel.numbers import get_currency_name
from babel.units import format_unit
from unicode_rbnf import RbnfEngine

T = TypeVar("T")
# By CLDR's names, with pint's.
_UNITS = {
    "percent": "%",
    **{
        f"duration-{name}": name
        for name in "second minute hour day week month year century".split()
    },
    **{f"length-{name}": name for name in "millimeter centimeter meter kilometer".split()},
    **{f"mass-{name}": name for name in "milligram gram kilogram".split()},
    **{f"volume-{name}": name for name in "milliliter liter".split()},
    **{f"digital-{name}": name for name in "megabyte gigabyte terabyte".split()},
}
_CURRENCIES = {"USD": "$", "EUR": "€", "GBP": "£"}
_PLURALS = (1, 2, 5, 11, 1.5)  # between them, they take each plural form of most languages
_SPELLED = (*range(1, 100), *range(100, 1001, 100))
_VARIANTS = {"zh": ("zh_Hant",), "pt": ("pt_PT",), "fr": ("fr_BE", "fr_CH")}


class Vocabulary(NamedTuple):
    """Its words are in lower case. A scale may have two sizes, as a billion has in German and English."""

    numbers: dict[str, int]
    scales: dict[str, tuple[float, ...]]
    units: dict[str, str]
    months: dict[str, int]


@lru_cache(maxsize=64)
def vocabulary_of(languages: tuple[str, ...]) -> Vocabulary:
    """A language that CLDR lacks adds nothing."""
    names = [name for one in languages for name in (one, *_VARIANTS.get(one, ()))]
    locales = [Locale.parse(name) for name in names if localedata.exists(name)]
    of_locales = [pair for locale in locales for pair in _scales(locale)]
    scales = _meanings([*of_locales, *(pair for name in names for pair in _small_scales(name))])
    return Vocabulary(
        _unambiguous(pair for name in names for pair in (*_numbers(name, _SPELLED), *_heads(name))),
        {word: tuple(sorted(sizes)) for word, sizes in scales.items()},
        _unambiguous(pair for locale in locales for pair in _units(locale)),
        _unambiguous(pair for locale in locales for pair in _months(locale)),
    )


def lowered(text: str) -> str:
    """Each letter keeps its place. The Turkish İ and ı both become an i."""
    return text.replace("İ", "i").replace("ı", "i").lower()


def _numbers(language: str, numbers: Iterable[int]) -> Iterator[tuple[str, int]]:
    """In every case and gender."""
    if language in RbnfEngine.get_supported_languages():
        engine = RbnfEngine.for_language(language)
        for number in numbers:
            forms = engine.format_number(number).text_by_ruleset.values()
            yield from ((form, number) for form in forms)


def _small_scales(language: str) -> Iterator[tuple[str, float]]:
    """What is left of "one hundred", "one thousand" and "five thousand" without the first word."""
    ones, fives = _forms(language, 1), _forms(language, 5)
    for form, size in _numbers(language, [100, 1000]):
        yield form.removeprefix(next(filter(form.startswith, ones), "")), size
    for form in _forms(language, 5000):
        if five := next(filter(form.startswith, fives), ""):
            yield form.removeprefix(five), 1000


def _heads(language: str) -> Iterator[tuple[str, int]]:
    """Each hundred as it is written before more of the number, such as "ciento" or "duzentos e"."""
    tails = _forms(language, 22)
    for form, number in _numbers(language, range(122, 1000, 100)):
        if tail := next(filter(form.endswith, tails), ""):
            yield form.removesuffix(tail).rstrip(" -"), number - 22


def _forms(language: str, number: int) -> list[str]:
    """The longest first."""
    return sorted((form for form, _ in _numbers(language, [number])), key=len, reverse=True)


def _scales(locale: Locale) -> Iterator[tuple[str, float]]:
    """CLDR has a pattern for each power of ten, such as "00 Millionen" for ten million."""
    for of_a_length in locale.compact_decimal_formats.values():
        for of_a_plural in of_a_length.values():
            for size, form in of_a_plural.items():
                if found := re.fullmatch(r"(0+)([^0;]+)", form.pattern):
                    yield found[2].replace("'", ""), int(size) / 10 ** (len(found[1]) - 1)


def _units(locale: Locale) -> Iterator[tuple[str, str]]:
    for count in _PLURALS:
        for code, sign in _CURRENCIES.items():
            yield get_currency_name(code, count, locale), sign
        for name, unit in _UNITS.items():
            for written in (
                format_unit(count, name, "long", locale=locale),
                format_unit(count, name, "short", locale=locale),
            ):
                if found := re.fullmatch(r"[\d.,]+(\D+)", written):
                    yield found[1], unit


def _months(locale: Locale) -> Iterator[tuple[str, int]]:
    for width in ("wide", "abbreviated"):
        yield from ((name, month) for month, name in locale.months["format"][width].items())


def _meanings(pairs: Iterable[tuple[str, T]]) -> dict[str, set[T]]:
    """One letter of an alphabet may mean anything: an M is a million, a metre or a monsieur."""
    meanings = defaultdict(set)
    for written, meaning in pairs:
        word = " ".join(lowered(written).replace("\u00ad", "").split()).rstrip(".")
        if not re.fullmatch(r"[a-z\u00c0-\u097f]?", word):
            meanings[word].add(meaning)
    return meanings


def _unambiguous(pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
    return {word: own.pop() for word, own in _meanings(pairs).items() if len(own) == 1}
