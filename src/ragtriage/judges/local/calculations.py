"""Notes that say how a value follows from others by one step of arithmetic."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import combinations, permutations, product

from dateutil.relativedelta import relativedelta

from ragtriage.text.moments import Moment, Reading
from ragtriage.text.quantities import Quantity

_MOST_OPERANDS = 14
_MOST_ADDED = 8
_UNITS_OF_A_CLOCK, _UNITS_OF_A_CALENDAR = ("minute", "hour"), ("day", "week", "month")
# A claim that names such a period may have turned a rate for one period into that for another.
_PERIODS = ((r"month|year|annual", "12 months", 12), (r"week", "7 days", 7))
# Some quotient is near almost any small number, so the claim must speak of one.
_RATIO = re.compile(r"\b(?:ratio|divided|times (?:as|the))\b|\d[x×](?! ?\d)", re.I)
_ANY_YEAR = 2001  # for a date that gives none


def of_a_quantity(
    claimed: Quantity, claim: str, known: Sequence[Quantity], moments: Sequence[Moment]
) -> Iterator[str]:
    """Each sum, difference, product, quotient, percentage or stretch of time that gives it."""
    if claimed.is_a_period:
        return
    usable = [q for q in known if q.values[0] and not (q.in_a_name or q.is_a_period)]
    distinct = list({(q.values[0], q.unit): q for q in reversed(usable)}.values())
    operands = [_in_unit(one, claimed.unit) for one in distinct[-_MOST_OPERANDS:]]
    exact = _tightened(claimed)
    for first, second in permutations(operands, 2):
        for result, how in _results(first, second, claimed):
            if exact.is_near([result]):
                yield f"{how} {claimed.text}."
    for first, second in permutations(operands, 2) if _RATIO.search(claim) else ():
        is_a_ratio = first.unit == second.unit and not claimed.unit
        if is_a_ratio and exact.is_near([first.values[0] / second.values[0]]):
            yield f"{first.text} divided by {second.text} is {claimed.text}."
    amounts = [q for q in operands if not q.is_a_year and q.unit == claimed.unit]
    for count in (3, 4):
        for terms in combinations(amounts[-_MOST_ADDED:], count):
            if exact.is_near([sum(term.values[0] for term in terms)]):
                yield f"{' plus '.join(term.text for term in terms)} is {claimed.text}."
    periods = [(name, times) for words, name, times in _PERIODS if re.search(words, claim, re.I)]
    rates = [] if claimed.unit in (*_UNITS_OF_A_CALENDAR, "year") else amounts
    for (period, times), rate in product(periods, rates):
        for result, how in ((rate.values[0] * times, "times"), (rate.values[0] / times, "over")):
            if exact.is_near([result]):
                yield f"{rate.text} {how} {period} is {claimed.text}."
    for start, end in permutations(moments[-_MOST_OPERANDS:], 2):
        if _moved(start, claimed, 1) & end.readings:
            yield f"From {start.text} to {end.text} is {claimed.text}."


def of_a_moment(
    claimed: Moment, known: Sequence[Quantity], moments: Sequence[Moment]
) -> Iterator[str]:
    """Each known time or date that lies a known while before or after it."""
    for start, stretch in product(moments[-_MOST_OPERANDS:], known):
        for direction, word in ((1, "after"), (-1, "before")):
            if _moved(start, stretch, direction) & claimed.readings:
                yield f"{stretch.text} {word} {start.text} is {claimed.text.rstrip('.')}."


def _tightened(claimed: Quantity) -> Quantity:
    """Among so many results, some are near by chance. So a rough figure must be the result, rounded."""
    if claimed.bound == "about" and not claimed.slack:
        digits = f"{claimed.values[0]:.0f}"
        step = 10 ** (len(digits) - len(digits.rstrip("0")))
        return replace(claimed, bound="exactly", slack=min(step / 2, abs(claimed.values[0]) / 10))
    is_rough = claimed.bound == "about" or claimed.unit == "%"
    return replace(claimed, bound="exactly", slack=claimed.slack / (1 if is_rough else 2))


def _in_unit(known: Quantity, unit: str | None) -> Quantity:
    """So that 2.9 kg less 2.2 kg can be 700 g, and 20 times 45 cents can be $9."""
    if known.in_cents and unit in ("$", "€", "£"):
        return replace(known, values=(known.values[0] / 100,), unit=unit)
    if unit and known.unit and (values := known.values_in(unit)):
        return replace(known, values=values, unit=unit)
    return known


def _results(first: Quantity, second: Quantity, claimed: Quantity) -> Iterator[tuple[float, str]]:
    a, b = first.values[0], second.values[0]
    if first.is_a_year and second.is_a_year and claimed.unit in (None, "year"):
        yield b - a, f"From {first.text} to {second.text} is"
    if first.is_a_year and second.unit == "year" and claimed.is_a_year:
        yield a + b, f"{second.text} after {first.text} is"
        yield a - b, f"{second.text} before {first.text} is"
    if any(one.is_surely_a_year for one in (first, second, claimed)):
        return
    if first.unit == second.unit and (
        first.unit == claimed.unit or None in (first.unit, claimed.unit)
    ):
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


def _moved(start: Moment, by: Quantity, direction: int) -> set[Reading]:
    """There are none if the quantity is not an exact while of the moment's own kind."""
    found: set[Reading] = set()
    if by.unit not in (*_UNITS_OF_A_CLOCK, *_UNITS_OF_A_CALENDAR) or not by.values[0]:
        return found
    for reading in start.readings:
        # Half a month has no length, and a while may lead out of the calendar.
        with suppress(ValueError, OverflowError):
            length = {f"{by.unit}s": direction * by.values[0]}
            step = relativedelta(**length)  # type: ignore[arg-type]
            match reading:
                case (int(hour), int(minute)) if by.unit in _UNITS_OF_A_CLOCK:
                    end = datetime(_ANY_YEAR, 1, 1, hour, minute) + step
                    found.add((end.hour, end.minute))
                case (year, int(month), int(day)) if by.unit in _UNITS_OF_A_CALENDAR:
                    end = datetime(year or _ANY_YEAR, month, day) + step
                    found |= {(own, end.month, end.day) for own in (year and end.year, None)}
    return found
