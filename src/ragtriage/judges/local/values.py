"""Whether the numbers, dates and times of a claim are those of its sources, in any form.

That a value belongs to the right thing is for the models to say. They cannot convert or add, so
they are told in a note how the value follows from the sources'.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, permutations
from typing import NamedTuple

from ragtriage.text.moments import Moment, moments
from ragtriage.text.quantities import SCALES, Quantity, quantities, unit_named
from ragtriage.text.words import words

_IMPLIED = {
    "once": 1, "twice": 2, "both": 2, "couple": 2, "pair": 2, "double": 2, "half": 0.5,
    "quarter": 0.25, "dozen": 12, "fortnight": 14, "decade": 10, "century": 100,
}  # fmt: skip
_POINTER = re.compile(
    r"\b(?:passage|source|document|option|question|step)s? \d+(?: ?(?:[-–,]|to|and|through) ?\d\b)*\b"
    r"|\b\d+ steps\b",
    re.I,
)
_SCALE_OF_A_TABLE = re.compile(rf"(?:\bin |[($€£] ?)({'|'.join(SCALES)})s?\b", re.I)
_MOST_COUNTED = 12  # "three steps" may be the answer's own count
_MOST_OPERANDS = 14
_MOST_NOTES = 4


class Compared(NamedTuple):
    """The claim's values that the sources lack, and a sentence for each that they only imply."""

    lacking: list[str]
    notes: list[str]


class _Known(NamedTuple):
    moments: list[Moment]
    quantities: list[Quantity]


def compare(claim: str, source: str, premise: str, question: str, in_english: bool) -> Compared:
    """`premise` is the part of the source that the models will read. Only it is used for sums."""
    stated, rest = moments(_POINTER.sub("", claim))
    if not (stated or quantities(rest, in_english)):
        return Compared([], [])  # most claims have no value, and the sources are slow to parse
    everything, near = _known(source, in_english), _known(premise, in_english)
    asked = _known(question, in_english)
    lacking, notes = [], []
    for moment in stated:
        if same := next((m for m in near.moments if _is_the_moment(moment, m, near)), None):
            notes += [f"{same.text} is {moment.text.rstrip('.')}."] * (moment.text not in premise)
        elif not (_has_the_moment(moment, everything) or _has_the_moment(moment, asked)):
            lacking.append(moment.text)
    for claimed in quantities(rest, in_english):
        if claimed.in_a_name or any(_is_written_so(claimed, k) for k in near.quantities):
            continue
        note = next(_forms(claimed, near.quantities), None)
        may_be_a_count = max(claimed.values) <= _MOST_COUNTED and not claimed.unit
        if not note and not (claimed.spelled and may_be_a_count):
            note = next(_calculations(claimed, [*near.quantities, *asked.quantities]), None)
        if note:
            notes.append(note)
        elif not (may_be_a_count and (claimed.spelled or not in_english)):
            elsewhere = [*everything.quantities, *asked.quantities]
            is_known = any(_forms(claimed, elsewhere)) or (
                not in_english and _has_its_digits(claimed, elsewhere)
            )
            lacking += [claimed.text] * (not is_known)
    return Compared(lacking, list(dict.fromkeys(notes))[:_MOST_NOTES])


def lacking_values(claim: str, source: str, question: str, in_english: bool) -> list[str]:
    return compare(claim, source, "", question, in_english).lacking


@lru_cache(maxsize=256)
def _known(source: str, in_english: bool) -> _Known:
    stated, rest = moments(source)
    found = list(quantities(rest, in_english))
    for scale in set(_SCALE_OF_A_TABLE.findall(source.lower())):
        times = SCALES[scale]
        found += [replace(q, values=tuple(times * v for v in q.values)) for q in found]
    implied = {word: _IMPLIED[word] for word in words(source) if word in _IMPLIED}
    # The parts of a date are numbers too, and "2019-20" also gives 2020.
    implied |= {n: int(n) for moment in stated for n in re.findall(r"\d+", moment.text)}
    years = re.findall(r"\b([12]\d)\d\d ?[-–/] ?(\d\d)\b", source)
    implied |= {century + year: int(century + year) for century, year in years}
    found += [Quantity(text, (value,), spelled=True) for text, value in implied.items()]
    for article in re.finditer(r"\b(?:an?|per|each|every) ([a-z]{3,})", source):
        if unit := unit_named(article[1]):
            found.append(Quantity(article.group(), (1,), unit, spelled=True))
    return _Known(stated, list(dict.fromkeys(found)))


def _is_the_moment(claimed: Moment, known: Moment, around: _Known) -> bool:
    """The year may stand elsewhere in the text."""
    numbers = {value for found in around.quantities for value in found.values}
    return any(
        len(ours) == len(theirs)
        and all(
            part in (None, other) or (other is None and part in numbers)
            for part, other in zip(ours, theirs, strict=True)
        )
        for ours in claimed.readings
        for theirs in known.readings
    )


def _has_the_moment(claimed: Moment, known: _Known) -> bool:
    """A time may also be a bare hour, as in "from 9 to 5"."""
    hours = {(r[0] or 0) % 12 or 12 for r in claimed.readings if len(r) == 2 and not r[1]}
    bare = {v for q in known.quantities if not (q.unit or q.spelled) for v in q.values}
    return bool(hours & bare) or any(_is_the_moment(claimed, m, known) for m in known.moments)


def _is_written_so(claimed: Quantity, known: Quantity) -> bool:
    is_alike = claimed.unit == known.unit or not (claimed.unit and known.unit)
    same_digits = re.sub(r"\D", "", claimed.text) == re.sub(r"\D", "", known.text)
    return is_alike and same_digits and _is_near(claimed, known.values, known)


def _forms(claimed: Quantity, known: Sequence[Quantity]) -> Iterator[str]:
    """A note for each known quantity that is the claimed one, and then for each within its bound."""
    for one in known:
        if _is_near(claimed, _comparable(claimed, one), one):
            yield f"{one.text} is {'about ' * (claimed.bound == 'about')}{claimed.text}."
    for one in known:
        is_alike = claimed.is_a_year == one.is_a_year and bool(claimed.unit) <= bool(one.unit)
        if is_alike and _is_within(claimed, one.values_in(claimed.unit)):
            yield f"{one.text} is {claimed.bound} {claimed.text}."


def _comparable(claimed: Quantity, known: Quantity) -> list[float]:
    """A loss of 5 may be written -5, and 85% may be written 0.85."""
    values = list(known.values_in(claimed.unit))
    if claimed.unit == "%" and known.unit is None:
        values += [100 * value for value in values if 0 < abs(value) < 1]
    if claimed.unit is None and known.unit == "%":
        values += [value / 100 for value in values]
    return [*values, *(-value for value in values if value < 0 or claimed.unit == "%")]


def _is_near(claimed: Quantity, values: Sequence[float], known: Quantity | None = None) -> bool:
    if known and known.is_a_year and claimed.unit:
        return False
    is_converted = known is not None and None not in (known.unit, claimed.unit)
    share = 0.025 if is_converted and known and known.unit != claimed.unit else 1e-9
    if claimed.bound == "about":
        share = 0.005 if claimed.is_a_year else 0.1
    return any(
        abs(value - ours) <= max(claimed.slack, share * abs(ours))
        for ours in claimed.values
        for value in values
    )


def _is_within(claimed: Quantity, values: Sequence[float]) -> bool:
    """Nobody says "over 5" of a figure ten times that."""
    ours = claimed.values[0]
    limits = {"over": (ours, 10 * ours), "under": (ours / 10, ours)}
    low, high = limits.get(claimed.bound, (0, 0))
    return any(low < value < high for value in values)


def _calculations(claimed: Quantity, known: Sequence[Quantity]) -> Iterator[str]:
    """A note for each sum, difference, product, quotient or percentage that gives the claimed value."""
    usable = [q for q in known if not q.in_a_name and q.values[0] and q.text[-1:].isascii()]
    operands = list({q.values[0]: q for q in reversed(usable)}.values())[-_MOST_OPERANDS:]
    exact = replace(claimed, slack=claimed.slack if claimed.unit == "%" else claimed.slack / 2)
    for first, second in permutations(operands, 2):
        for result, how in _results(first, second, claimed):
            if _is_near(exact, [result]):
                yield f"{how} {claimed.text}."
    amounts = [q for q in operands if not q.is_a_year and q.unit == claimed.unit]
    for count in (3, 4):
        for terms in combinations(amounts[-8:], count):
            if _is_near(exact, [sum(term.values[0] for term in terms)]):
                yield f"{' plus '.join(term.text for term in terms)} is {claimed.text}."


def _results(first: Quantity, second: Quantity, claimed: Quantity) -> Iterator[tuple[float, str]]:
    a, b = first.values[0], second.values[0]
    if first.is_a_year or second.is_a_year:
        if first.is_a_year and second.is_a_year and claimed.unit in (None, "year"):
            yield b - a, f"From {first.text} to {second.text} is"
        return
    if claimed.is_a_year:
        return
    if first.unit == second.unit and (first.unit == claimed.unit or not first.unit):
        yield a + b, f"{first.text} plus {second.text} is"
        yield a - b, f"{first.text} is more than {second.text} by"
    if first.unit == second.unit and claimed.unit == "%":
        change = "rise" if b > a else "fall"
        yield abs(100 * (b - a) / a), f"From {first.text} to {second.text} is a {change} of"
        yield 100 * a / b, f"{first.text} out of {second.text} is"
    elif first.unit == claimed.unit and second.unit == "%":
        yield a * b / 100, f"{second.text} of {first.text} is"
        yield a - a * b / 100, f"{first.text} less {second.text} is"
        yield a + a * b / 100, f"{first.text} plus {second.text} is"
    elif first.unit == claimed.unit and first.unit != second.unit:
        yield a * b, f"{first.text} times {second.text} is"
        yield a / b, f"{first.text} divided by {second.text} is"


def _has_its_digits(claimed: Quantity, known: Sequence[Quantity]) -> bool:
    """Scale words of other languages are not read, so 2,5 Millionen must pass for 2.500.000."""

    def digits(found: Quantity) -> set[str]:
        return {f"{abs(value):f}".replace(".", "").strip("0") for value in found.values}

    return any(digits(claimed) & digits(one) for one in known)
