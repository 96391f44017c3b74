"""Which parts of an answer each of its citations stands for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ragtriage.text.citations import Mark, Names
from ragtriage.text.source_lists import definitions, is_a_key, marks_of, source_lines
from ragtriage.text.units import Unit, units, without_headers


@dataclass(frozen=True)
class Cited:
    """A part of the answer, with its own marks or else those that stand for it."""

    unit: Unit
    marks: tuple[Mark, ...]


def cited_parts(
    answer: str, count: int, ids: Sequence[str] = (), longest: int = 1000
) -> list[Cited]:
    """Every part of the answer but its list of sources. `count` is the number of chunks.

    The marks of a lead-in or a table's header stand for its items. Marks on a line of their own, or
    in a list of sources, stand for the parts before them that have none, unless the text cites them.
    """
    everything = units(answer, None, longest)
    found = without_headers(everything)
    names = _names(found, count, ids)
    listed = source_lines(found, names)
    own = _own_marks(everything, names)
    in_text = {_target(mark) for unit in found if unit not in listed for mark in own[unit]}
    marks: dict[Unit, dict[object, Mark]] = {}
    # The parts that wait for marks share one dict, which the sources after them fill.
    awaited: dict[object, Mark] = {}
    after_sources = False
    for unit in found:
        if unit in listed:
            for mark in own[unit]:
                if _target(mark) not in in_text or not is_a_key(unit):
                    awaited.setdefault(_target(mark), mark)
        else:
            inherited = marks.get(unit.lead, {}) if unit.lead else {}
            its_own = {_target(mark): mark for mark in own[unit]}
            if its_own or inherited or after_sources:
                awaited = {}
            marks[unit] = its_own or inherited or awaited
        after_sources = unit in listed
    return [Cited(unit, tuple(its_marks.values())) for unit, its_marks in marks.items()]


def _own_marks(found: Sequence[Unit], names: Names) -> dict[Unit, list[Mark]]:
    """An entry such as "[1] pricing.md" is one mark."""
    own: dict[Unit, list[Mark]] = {}
    in_header: list[Mark] = []
    for unit in found:
        distinct: dict[object, Mark] = {}
        for mark in marks_of(unit, names):
            distinct.setdefault(_target(mark), mark)
        own[unit] = list(distinct.values()) or (in_header if unit.kind == "row" else [])
        in_header = own[unit] if unit.kind == "header" else in_header
    return own


def _target(mark: Mark) -> object:
    return mark.chunks or mark.label


def _names(found: Sequence[Unit], count: int, ids: Sequence[str]) -> Names:
    """A number is a chunk's place, unless the answer's list of sources says otherwise, or one of
    its numbers can only be an id."""
    names = Names(count, ids)
    numbers = {m.label for unit in found for m in marks_of(unit, names) if m.label.isdecimal()}
    names.numbers_are_ids = any(names.named(n) and not names.is_place(n) for n in numbers)
    keys = [unit for unit in source_lines(found, names) if is_a_key(unit)]
    in_order = sorted(keys, key=lambda unit: unit.start)
    names.defined = dict(pair for unit in in_order for pair in definitions(unit, names))
    return names
