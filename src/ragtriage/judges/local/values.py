"""Whether the numbers, dates and times of a claim are those of its sources, in any form.

That a value belongs to the right thing is for the models to say. They cannot convert or add, so
they are told in a note how the value follows from the sources'.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from ragtriage.judges.local import calculations, leniency
from ragtriage.text.foreign_values import MOST_COUNTED, foreign_moments, foreign_quantities
from ragtriage.text.language import language_of
from ragtriage.text.moments import Moment, moments
from ragtriage.text.quantities import ALL_SCALES, SCALES, Quantity, quantities, unit_named
from ragtriage.text.words import words

_IMPLIED = {
    "once": 1, "twice": 2, "both": 2, "couple": 2, "pair": 2, "double": 2, "half": 0.5,
    "quarter": 0.25, "dozen": 12, "fortnight": 14, "decade": 10, "century": 100,
    "no": 0, "none": 0, "free": 0,
}  # fmt: skip
_POINTER = re.compile(
    r"\b(?:passage|source|document|option|question|step)s? \d+(?: ?(?:[-–,]|to|and|through) ?\d\b)*\b"
    r"|\b\d+ steps\b|\b24/7\b",
    re.I,
)
_FACTORS = ALL_SCALES | {"000": 1e3}
_SCALE = "|".join(SCALES)
_SCALE_OF_A_TABLE = re.compile(
    rf"(?:\bin |[($€£] ?)({_SCALE})s?\b|, ({_SCALE})s of "
    r"|(?:[$€£]|\b(?:usd|eur|gbp)) ?['’]?(k|000|mn?|bn)s?\b"
)
_RANGE = re.compile(rf"\b(\d+(?:\.\d+)?)(?: ?[-–] ?| to | and )[$€£]?[\d.]+ ?({_SCALE}|k|bn)\b")
# As in "retention_days: 35" and "Weight (kg): 5". A record's keys are read as separate words.
_UNIT_OF_A_LABEL = re.compile(r"[a-z][_ ]\(?([A-Za-z]{1,12})\)? ?[:=] ?(\d[\d,.]*)(?= ?([%\w]*))")
_MOST_EARLIER = 6  # values of the answer, before the claim's own
_MOST_NOTES = 4
Value = Moment | Quantity
_Foreign = tuple[str, ...]  # the languages to read, or none if all is in English


class Compared(NamedTuple):
    """The claim's values that the sources lack, and a sentence for each that they only imply."""

    lacking: list[str]
    notes: list[str]


class _Known(NamedTuple):
    moments: list[Moment]
    quantities: list[Quantity]


def compare(
    claim: str, source: str, premise: str, question: str, in_english: bool, before: str = ""
) -> Compared:
    """`premise` is the part of the source that the models will read, and `before` is the answer up
    to the claim.

    A calculation may use the values of the premise and of the question. It may also use those of
    the answer, once they are found to hold.
    """
    foreign = () if in_english else _languages_of(f"{before} {claim}", question, source)
    if not (claimed := _values_of(claim, foreign)):
        return Compared([], [])  # most claims have no value, and the sources are slow to parse
    working = _Working(claim, source, premise, question, foreign)
    working.settle(_values_of(before, foreign)[-_MOST_EARLIER:])
    notes = working.settle(claimed)
    lacking = [value.text for value in claimed if value not in notes]
    told = dict.fromkeys(notes[value] for value in claimed if notes.get(value))
    return Compared(lacking, list(told)[:_MOST_NOTES])


class _Working:
    """The values of one answer, each held against the sources and against those that already hold."""

    def __init__(
        self, claim: str, source: str, premise: str, question: str, foreign: _Foreign
    ) -> None:
        self._claim, self._premise, self._foreign = claim, premise, foreign
        self._everything, self._near = _known(source, foreign), _known(premise, foreign)
        self._asked, self._all_said = _known(question, foreign), f"{source}\n{question}"
        self._shown, self._factors = _Known([], []), _factors_in(source)

    @cached_property
    def _elsewhere(self) -> list[Quantity]:
        return [*self._everything.quantities, *self._asked.quantities]

    def settle(self, values: Sequence[Value]) -> dict[Value, str]:
        """Those that hold, each with its note or an empty one. A total may stand before its parts."""
        notes: dict[Value, str] = {}
        for value in (*values, *values):
            if value in notes:
                continue
            if isinstance(value, Moment) and (note := self._of_a_moment(value)) is not None:
                notes[value] = note
                self._shown.moments.append(value)
            if isinstance(value, Quantity) and (note := self._of_a_quantity(value)) is not None:
                notes[value] = note
                self._shown.quantities.extend([value] * (value.bound == "exactly"))
        return notes

    def _of_a_moment(self, claimed: Moment) -> str | None:
        near = self._near
        if same := next((m for m in near.moments if _is_the_moment(claimed, m, near)), None):
            is_written_so = claimed.text in self._premise
            return "" if is_written_so else f"{same.text} is {claimed.text.rstrip('.')}."
        if _has_the_moment(claimed, self._everything) or _has_the_moment(claimed, self._asked):
            return ""
        if note := next(calculations.of_a_moment(claimed, *self._operands(None)), None):
            return note
        if not self._foreign:
            return None
        apart = _written_in(self._all_said, self._foreign).quantities
        return "" if leniency.for_a_moment(claimed, apart, self._everything.moments) else None

    def _of_a_quantity(self, claimed: Quantity) -> str | None:
        near = self._near.quantities
        if claimed.in_a_name or any(_is_written_so(claimed, one) for one in near):
            return ""
        if note := next(_forms(claimed, near), None):
            return note
        may_be_a_count = max(claimed.values) <= MOST_COUNTED and not claimed.unit
        if may_be_a_count and claimed.spelled:  # "three steps" may be the answer's own count
            return ""
        if any(_is_written_so(claimed, one) for one in self._asked.quantities):
            return ""
        for operands in (self._operands(claimed.unit), self._in_a_tables_scale(claimed.unit)):
            if note := next(calculations.of_a_quantity(claimed, self._claim, *operands), None):
                return note
        if any(_forms(claimed, self._elsewhere)):
            return ""
        is_left = self._foreign and leniency.for_a_quantity(claimed, self._elsewhere, near)
        return "" if is_left else None

    def _in_a_tables_scale(self, unit: str | None) -> tuple[list[Quantity], list[Moment]]:
        """The premise's amounts, where the sources say that they are in thousands or the like. The
        heading that says so often has the unit too."""
        written = _written_in(self._premise, self._foreign).quantities if self._factors else []
        amounts = [one for one in written if not (one.is_a_year or one.spelled or one.unit == "%")]
        return [replace(q, unit=q.unit or unit) for q in _scaled(amounts, self._factors)], []

    def _operands(self, unit: str | None) -> tuple[list[Quantity], list[Moment]]:
        """Users often leave out a unit, and a foreign one may not have been read. So such a bare
        number may be in the claim's unit."""

        def in_the_unit(known: list[Quantity]) -> list[Quantity]:
            return [
                replace(q, unit=unit) for q in known if not (q.unit or q.spelled or unit == "%")
            ]

        asked, near = self._asked.quantities, self._near.quantities
        unread = in_the_unit(near) if self._foreign else []
        return (
            [*reversed(self._shown.quantities), *asked, *in_the_unit(asked), *near, *unread],
            [*self._near.moments, *self._asked.moments, *self._shown.moments],
        )


def _languages_of(*texts: str) -> _Foreign:
    """English is always among them, since some sources may be in it."""
    return tuple(sorted({"en", *(language_of([text]) for text in texts)}))


def _written_in(text: str, foreign: _Foreign) -> _Known:
    stated, rest = foreign_moments(text, foreign) if foreign else moments(text)
    return _Known(stated, list(foreign_quantities(rest, foreign) if foreign else quantities(rest)))


def _values_of(text: str, foreign: _Foreign) -> list[Value]:
    written = _written_in(_POINTER.sub("", text), foreign)
    return [*written.moments, *written.quantities]


def lacking_values(claim: str, source: str, question: str, in_english: bool) -> list[str]:
    return compare(claim, source, "", question, in_english).lacking


@lru_cache(maxsize=256)  # each row of an answer asks about the same sources
def scales_in(source: str) -> str:
    """The scales that it gives for a table's numbers, in words that hold no number or unit."""
    factors = _factors_in(source)
    return ", ".join(f"in {name}s" for name, factor in SCALES.items() if factor in factors)


@lru_cache(maxsize=256)
def _factors_in(source: str) -> tuple[float, ...]:
    found = _SCALE_OF_A_TABLE.findall(source.lower())
    return tuple(sorted({_FACTORS["".join(scale)] for scale in found}))


@lru_cache(maxsize=256)
def _known(source: str, foreign: _Foreign) -> _Known:
    stated, plain = _written_in(source, foreign)
    found = [*plain, *_scaled(plain, _factors_in(source))]
    for word, number, after in _UNIT_OF_A_LABEL.findall(source):
        if unit_named(word) and not unit_named(after):
            found += _written_in(f"{number.rstrip(',.')} {word}", foreign).quantities
    implied = {word: _IMPLIED[word] for word in words(source) if word in _IMPLIED}
    # The parts of a date are numbers too, and "2019-20" also gives 2020.
    implied |= {n: int(n) for moment in stated for n in re.findall(r"\d+", moment.text)}
    years = re.findall(r"\b([12]\d)\d\d ?[-–/] ?(\d\d)\b", source)
    implied |= {century + year: int(century + year) for century, year in years}
    # In "10 to 12 million", the scale is the first number's too.
    implied |= {f"{n} {s}": float(n) * _FACTORS[s] for n, s in _RANGE.findall(source)}
    found += [Quantity(text, (value,), spelled=True) for text, value in implied.items()]
    for article in re.finditer(r"\b(?:an?|per|each|every) ([a-z]{3,})", source):
        if unit := unit_named(article[1]):
            found.append(Quantity(article.group(), (1,), unit, spelled=True))
    return _Known(stated, list(dict.fromkeys(found)))


def _scaled(plain: Sequence[Quantity], factors: Sequence[float]) -> list[Quantity]:
    return [
        replace(one, values=tuple(times * value for value in one.values))
        for times in factors
        for one in plain
    ]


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
    is_a_share = "%" in (claimed.unit, known.unit)
    opposites = [-value for value in values if value < 0 or is_a_share]
    if claimed.unit is None and known.unit == "%":
        values += [value / 100 for value in values]
    return [*values, *opposites]


def _is_near(claimed: Quantity, values: Sequence[float], known: Quantity) -> bool:
    if known.is_surely_a_year and claimed.unit:
        return False
    is_converted = None not in (known.unit, claimed.unit) and known.unit != claimed.unit
    return claimed.is_near(values, 0.025) if is_converted else claimed.is_near(values)


def _is_within(claimed: Quantity, values: Sequence[float]) -> bool:
    """Nobody says "over 5" of a figure ten times that."""
    ours = claimed.values[0]
    limits = {"over": (ours, 10 * ours), "under": (ours / 10, ours)}
    low, high = limits.get(claimed.bound, (0, 0))
    return any(low < value < high for value in values)
