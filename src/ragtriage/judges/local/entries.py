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

_SCALES = (1, 1e3, 1e6, 1e9)
_STARTING_POINT = re.compile(
    r"\bfrom (?:[a-z]+ )?[$€£]?\d[\d,.]*"
)  # of a change, so not its period's
_NO_NAME = re.compile(r"\d{1,3}|true|false|yes|no", re.I)  # any claim may have these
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
    is_named, unmeasured = set(named.values()), _units_of(claim) - measured if named else set()

    def measures_something_else(span: Unit) -> bool:
        own = _units_in([span]) if unmeasured else set()
        return own.isdisjoint(measured) and not own.isdisjoint(unmeasured)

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
    periods = [cell for cell in row.cells[1:] if row.kind == "row" and _marks_in(cell[0])]
    if not periods:
        return row
    said, figures = set(words(claim)), quantities(_STARTING_POINT.sub("", claim))
    named = [cell for cell in periods if _marks_in(cell[0]) <= said]
    given = [cell for cell in periods if named and _is_among(cell[1], figures)]
    if not given or any(cell in named for cell in given):
        return row
    cells = tuple(cell for cell in row.cells if cell not in given)
    return replace(row, cells=cells, said=in_words(cells))


def _marks_in(header: str) -> set[str]:
    """Its words that have a digit."""
    return {word for word in words(header) if any(map(str.isdigit, word))}


def _is_among(cell: str, figures: Sequence[Quantity]) -> bool:
    """In any scale that its table may have."""
    scaled = [abs(one.values[0]) * scale for one in quantities(cell)[:1] for scale in _SCALES]
    return any(figure.is_near(scaled) for figure in figures)


def _entry_of(unit: Unit) -> _Entry | None:
    if unit.kind == "row" and unit.cells:
        names = [value for _, value in unit.cells[:2] if not _NO_NAME.fullmatch(value)]
        name = names[0] if names else " ".join(unit.cells[0])
        return _Entry((unit.chunk, unit.cells[0][0]), name)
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
    if row.kind != "row" or not (row.cells and quantities(question)):
        return False
    if not (band := _band(row.cells[0][1])):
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
            lowest = low.values_in(unit)  # there is none if the two measure different things
            return (lowest[0], high.values[0], unit) if lowest else None
        case (end,) if end.bound == "over" or name.startswith((">", "≥")):
            return end.values[0], math.inf, end.unit
        case (end,) if end.bound == "under" or name.lower().startswith(("<", "≤", "up to")):
            return -math.inf, end.values[0], end.unit
    return None
