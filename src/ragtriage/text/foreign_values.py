"""The numbers, dates and times of a text in other languages than English."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ragtriage.text.moments import Moment, moments
from ragtriage.text.quantities import (
    DIGITS,
    MINUS,
    Quantity,
    follows_a_letter,
    readings_of,
    with_lists_spaced,
)
from ragtriage.text.vocabulary import lowered, vocabulary_of

MOST_COUNTED = 12
_SIGNS = {"%": "%", "％": "%", "٪": "%", "$": "$", "€": "€", "£": "£"}
_LETTER = r"[a-z\u00c0-\u0963]"  # of a script that puts spaces between its words
_END_OF_A_WORD = rf"(?!(?<={_LETTER}){_LETTER})"
_MOST_JOINED = 5  # words of a number that are written as one
_YEAR = r"[12]\d{3}(?!\d)"
_EASTERN_DATE = re.compile(
    rf"(?:(?P<year>{_YEAR}) ?[年년] ?)?(?<!\d)(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日号號일]"
)
# As in 14h30, 14.30 Uhr and 2時30分. Hours that pass are written 2時間 or 2시간.
_TIME = re.compile(
    r"(?<![\d:.,])(?P<hour>[01]?\d|2[0-3])(?: ?h ?(?P<after_h>[0-5]\d)(?!\d)"
    r"|(?:[.:](?P<after_a_mark>[0-5]\d))? (?:Uhr|uur)\b"
    r"| ?[時时点點시](?![間간])(?: ?(?P<minutes>[0-5]?\d)(?!\d)[分분]?| ?(?P<half>[半반]))?)"
)


class _Patterns(NamedTuple):
    run: re.Pattern[str]
    word: re.Pattern[str]
    unit: re.Pattern[str]
    date: re.Pattern[str]


class _Part(NamedTuple):
    """Of a number: a run of digits, a spelled number or a scale."""

    start: int
    end: int
    kind: str
    values: tuple[float, ...]


def foreign_moments(text: str, languages: tuple[str, ...]) -> tuple[list[Moment], str]:
    """Those of the text, and the text without them."""
    found, months = [], vocabulary_of(languages).months

    def take_date(date: re.Match[str]) -> str:
        month = (
            int(date["month"]) if date["month"].isdigit() else months.get(lowered(date["month"]))
        )
        reading = (int(date["year"]) if date["year"] else None, month, int(date["day"]))
        found.append(Moment(date.group(), frozenset([reading])))
        return " ;"

    def take_time(time: re.Match[str]) -> str:
        hour = int(time["hour"])
        minutes = time["after_h"] or time["after_a_mark"] or time["minutes"] or 0
        hours = {hour, hour + 12 * (0 < hour < 12)}
        readings = frozenset((one, 30 if time["half"] else int(minutes)) for one in hours)
        found.append(Moment(time.group(), readings))
        return " ;"

    rest = _patterns(languages).date.sub(take_date, _EASTERN_DATE.sub(take_date, text))
    others, rest = moments(rest)
    rest = _TIME.sub(take_time, rest)
    return [*found, *others], rest


@lru_cache(maxsize=4096)
def foreign_quantities(text: str, languages: tuple[str, ...]) -> tuple[Quantity, ...]:
    """Words such as "over" are not read. A small spelled number with no unit is left out if it may
    well be an article or a syllable."""
    text = with_lists_spaced(text)
    plain = re.sub(r"[^\S\n]", " ", lowered(text))
    found, read_up_to = [], 0
    for parts in _numbers(_parts(plain, languages), plain):
        if parts[0].start < read_up_to:
            continue  # it is a word of the last one's unit, as in "por ciento"
        if unit := _patterns(languages).unit.match(plain, parts[-1].end):
            read_up_to = unit.end()
        one = _quantity(parts, text, plain, languages)
        is_unsure = one.values[0] == 1 or (one.values[0] <= MOST_COUNTED and len(one.text) < 3)
        if not (one.spelled and is_unsure) or one.unit:
            found.append(one)
    return tuple(found)


def _parts(plain: str, languages: tuple[str, ...]) -> Iterator[_Part]:
    """Some languages write the parts of a number as one word, as in "zweihundertfünfzig"."""
    words, patterns = vocabulary_of(languages), _patterns(languages)
    for run in patterns.run.finditer(plain):
        if run["digits"]:
            yield _Part(*run.span(), "digits", readings_of(run["digits"], any_locale=True))
            continue
        parts = [
            _Part(*found.span(), "scale", sizes)
            if (sizes := words.scales.get(found.group()))
            else _Part(*found.span(), "spelled", (words.numbers[found.group()],))
            for found in patterns.word.finditer(plain, *run.span())
        ]
        is_whole = sum(part.end - part.start for part in parts) == len(run.group())
        is_one_number = all(_goes_on(*pair) for pair in pairwise(parts))
        if is_whole and (is_one_number or not re.match(_LETTER, run.group())):
            yield from parts


def _numbers(parts: Iterable[_Part], plain: str) -> list[list[_Part]]:
    """The parts of each. A number goes on with a scale, or with what is too small to be the next one."""
    numbers: list[list[_Part]] = []
    for part in parts:
        last = numbers[-1][-1] if numbers else None
        if last and plain[last.end : part.start] in ("", " ") and _goes_on(last, part):
            numbers[-1].append(part)
        else:
            numbers.append([part])
    return numbers


def _goes_on(last: _Part, part: _Part) -> bool:
    if part.kind == "scale":
        return last.kind != "scale" or last.values[0] < part.values[0]
    is_round = last.kind == "scale" or (
        last.kind == part.kind == "spelled" and last.values[0] >= 100
    )
    return is_round and part.values[0] < last.values[0]


def _quantity(
    parts: Sequence[_Part], text: str, plain: str, languages: tuple[str, ...]
) -> Quantity:
    start, end = parts[0].start, parts[-1].end
    before = plain[max(start - 3, 0) : start]
    values, unit = _values(parts), None
    if after := _patterns(languages).unit.match(plain, end):
        unit = _SIGNS.get(after["unit"]) or vocabulary_of(languages).units[after["unit"]]
    if unit == "year" and re.fullmatch(_YEAR, plain[start:end]):
        unit = None  # as in 1987年
    elif sign := re.search(r"([$€£]) ?$", before):
        unit, start = sign[1], start - len(sign.group())
    elif after:
        end = after.end()
    if re.search(f"{MINUS}$", before):
        values, start = tuple(-value for value in values), start - 1
    is_scaled = parts[-1].kind == "scale" and len(parts) > 1
    found = Quantity(text[start:end], values, unit, is_scaled=is_scaled)
    if parts[0].kind != "digits":
        return replace(found, spelled=True)
    in_a_name = follows_a_letter(plain, parts[0].start)
    return replace(found, slack=_slack(found, parts, plain), in_a_name=in_a_name)


def _slack(found: Quantity, parts: Sequence[_Part], plain: str) -> float:
    """Half of its last digit's worth, unless it is a plain whole number."""
    number, scale = (parts[-2], parts[-1].values[0]) if found.is_scaled else (parts[-1], 1)
    decimals = re.search(r"(?<=[.,])\d\d?$", plain[number.start : number.end])
    if decimals:
        return 0.5 * scale / 10.0 ** len(decimals.group())
    return 0.5 * scale if found.is_scaled or found.unit == "%" else 0.0


def _values(parts: Sequence[_Part]) -> tuple[float, ...]:
    """A scale multiplies all the smaller parts just before it, so 1億2000万 is 120 million."""
    if len(parts) == 1:
        return parts[0].values
    if len(parts) == 2 and parts[1].kind == "scale":
        return tuple(value * size for value in parts[0].values for size in parts[1].values)
    terms: list[float] = []
    for part in parts:
        value = part.values[0]
        if part.kind == "scale":
            count = 0.0
            while terms and (not count or terms[-1] < value):
                count += terms.pop()
            value *= count or 1
        terms.append(value)
    return (sum(terms),)


@lru_cache(maxsize=64)
def _patterns(languages: tuple[str, ...]) -> _Patterns:
    words = vocabulary_of(languages)
    months = _any_of(name for name in words.months if not name[0].isdigit())
    word = _either([*words.numbers, *words.scales])
    return _Patterns(
        re.compile(
            rf"(?P<digits>{DIGITS})|(?<!{_LETTER}(?={_LETTER})){word}{{1,{_MOST_JOINED}}}{_END_OF_A_WORD}"
        ),
        re.compile(word),
        re.compile(rf"\.?[ -]?(?P<unit>{_any_of([*words.units, *_SIGNS])})"),
        re.compile(
            rf"(?<![\d.,])(?P<day>[0-3]?\d)(?:\.|er|º)? (?:de )?(?P<month>{months})"
            rf"(?:\.?,? (?:del? )?(?P<year>{_YEAR}))?",
            re.I,
        ),
    )


def _any_of(words: Iterable[str]) -> str:
    """Never the mere beginning of a word."""
    return _either(words) + _END_OF_A_WORD


def _either(words: Iterable[str]) -> str:
    """The longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))})"
