"""Which rows, records and sections a claim is about, so that no other one can bear it out."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ragtriage.judges.local.reading import leans_on_its_lead
from ragtriage.text.quantities import Quantity, quantities
from ragtriage.text.units import Unit, in_words
from ragtriage.text.words import terms, words

_NUMBER = re.compile(r"(?<!\w)\d[\d,.]*")
_BETWEEN = re.compile(r"\d[^\d]{0,8}?(?:[-–—]| to ) ?[$€£]?\d")


class _Entry(NamedTuple):
    """A row of a table, a record of a list, or the short items under a heading."""

    kind: tuple[int | None, str]
    name: str


def about_other_things(spans: Sequence[Unit], claim: str, question: str) -> set[Unit]:
    """A claim that names some entries is not borne out by the others of their kind.

    One that it names only in part stays. So does a row that measures something else, as a price
    does beside a weight.
    """
    said = f" {' '.join(words(claim))} "
    entries = {span: entry for span in spans if (entry := _entry_of(span))}
    named = {
        span: entry
        for span, entry in entries.items()
        if f" {' '.join(words(entry.name))} " in said or _is_the_users_band(span, claim, question)
    }
    kinds, measured = {entry.kind for entry in named.values()}, _units_in(named)
    unexplained = set(terms(claim)).difference(*(terms(entry.name) for entry in named.values()))
    is_named = set(named.values())

    def measures_something_else(span: Unit) -> bool:
        own = _units_in([span])
        return bool(own) and own.isdisjoint(measured) and not own.isdisjoint(_units_of(claim))

    return {
        span
        for span, entry in entries.items()
        if entry.kind in kinds
        and entry not in is_named
        and unexplained.isdisjoint(terms(entry.name))
        and not measures_something_else(span)
    }


def without_other_periods(row: Unit, claim: str) -> Unit:
    """A claim that names one of a table's periods, such as 2024 or Q2, may give the row's figure for
    another. If it does not also give the right one, that other cell cannot bear it out."""
    if row.kind != "row":
        return row
    said, figures = set(words(claim)), set(map(_figure, _NUMBER.findall(claim)))
    named, mistaken = [], []
    for header, value in row.cells[1:]:
        marks = {word for word in words(header) if any(map(str.isdigit, word))}
        if marks and (number := _NUMBER.search(value)):
            is_given = _figure(number.group()) in figures
            if not marks.isdisjoint(said):
                named.append(is_given)
            elif is_given:
                mistaken.append((header, value))
    if not (named and mistaken) or any(named):
        return row
    cells = tuple(cell for cell in row.cells if cell not in mistaken)
    return replace(row, cells=cells, said=in_words(cells))


def _figure(number: str) -> str:
    """Its digits in any scale."""
    return re.sub(r"\D", "", number).strip("0")


def _entry_of(unit: Unit) -> _Entry | None:
    if unit.kind == "row" and unit.cells:
        return _Entry((unit.chunk, unit.cells[0][0]), unit.cells[0][1])
    if unit.kind == "field" and unit.lead:
        [(path, name)] = unit.lead.cells
        is_a_name = any(map(str.isalpha, name))
        return _Entry((unit.chunk, re.sub(r"\d+", "", path)), name) if is_a_name else None
    if unit.heading and unit.lead and leans_on_its_lead(unit):
        # Sections are of one kind if their lists open alike, or at once.
        opening = "" if unit.lead == unit.heading else unit.lead.said
        return _Entry((unit.chunk, f"#{opening}"), unit.heading.said)
    return None


def _units_in(spans: Iterable[Unit]) -> set[str]:
    """Of the values in rows, and not in their names."""
    values = (value for span in spans if span.kind == "row" for _, value in span.cells[1:])
    return {unit for value in values for unit in _units_of(value)}


def _units_of(text: str) -> set[str]:
    return {one.unit for one in quantities(text) if one.unit}


def _is_the_users_band(row: Unit, claim: str, question: str) -> bool:
    """Whether the row is named for a range, such as "10–29", that holds a number which the claim
    takes from the question. The unit or the column's header must show that it is that number's."""
    if row.kind != "row" or not row.cells or not (band := _band(row.cells[0][1])):
        return False
    low, high, unit = band
    names_the_column = not set(terms(row.cells[0][0])).isdisjoint(terms(claim))
    asked = {one.values for one in quantities(question)}

    def is_within(one: Quantity) -> bool:
        is_of_its_kind = names_the_column or bool(unit and one.unit)
        return is_of_its_kind and any(low <= value <= high for value in one.values_in(unit))

    return any(one.values in asked and is_within(one) for one in quantities(claim))


def _band(name: str) -> tuple[float, float, str | None] | None:
    """Its ends and their unit."""
    match quantities(name):
        case (low, high) if _BETWEEN.search(name):
            unit = high.unit or low.unit
            ends = (*low.values_in(unit)[:1], high.values[0])
            return (ends[0], ends[1], unit) if ends[1:] else None
        case (end,) if end.bound == "over" or name.startswith((">", "≥")):
            return end.values[0], math.inf, end.unit
        case (end,) if end.bound == "under" or name.lower().startswith(("<", "≤", "up to")):
            return -math.inf, end.values[0], end.unit
    return None
