"""Which parts of an answer each of its citations stands for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ragtriage.text.citations import BRACKETS, Mark, Names, marks_in
from ragtriage.text.spans import has_words
from ragtriage.text.units import Unit, units, without_headers
from ragtriage.text.words import is_title

_LIST_TITLE = re.compile(r"\W*(?:sources?|references?|citations?)(?: used)?\W*(?::\W*|$)", re.I)
_ADDRESS = re.compile(r"https?://\S+|\bp+\. ?\d+")
_DEFINITION = re.compile(r"\[\^?([^\[\]]{1,40})\]:?\s+(?=\S)")


@dataclass(frozen=True)
class Cited:
    """A part of the answer, with its own marks or else those that stand for it."""

    unit: Unit
    marks: tuple[Mark, ...]


def cited_parts(
    answer: str, count: int, ids: Sequence[str] = (), longest: int = 1000
) -> list[Cited]:
    """Every part of the answer but its list of sources. `count` is the number of chunks.

    A lead-in's marks stand for its items. Marks on a line of their own, or in a list of sources,
    stand for the parts before them that have none, unless their chunk is cited in the text.
    """
    found = without_headers(units(answer, None, longest))
    names = _names(found, count, ids)
    listed = source_lines(found, names)
    own = {unit: _marks(unit, names) for unit in found}
    in_text = {mark.chunks for unit in found if unit not in listed for mark in own[unit]}
    marks: dict[Unit, tuple[Mark, ...]] = {}
    waiting: list[Unit] = []
    after_sources = False
    for unit in found:
        if unit in listed:
            new = [m for m in own[unit] if m.chunks not in in_text or not _is_a_key(unit)]
            marks.update({earlier: (*marks[earlier], *new) for earlier in waiting})
        else:
            marks[unit] = own[unit] or (marks.get(unit.lead, ()) if unit.lead else ())
            waiting = [] if marks[unit] else [unit] if after_sources else [*waiting, unit]
        after_sources = unit in listed
    return [Cited(unit, its_marks) for unit, its_marks in marks.items()]


def source_lines(found: Sequence[Unit], names: Names) -> set[Unit]:
    """The units that only name sources, or head a list of them. They assert nothing."""
    lines = {unit for unit in found if unit.kind != "code" and _only_names_sources(unit, names)}
    return lines if len(lines) < len(found) else set()


def _only_names_sources(unit: Unit, names: Names) -> bool:
    rest, is_a_key = unit.text, _is_a_key(unit)
    for span in reversed(dict.fromkeys(mark.span for mark in marks_in(unit, names))):
        if is_a_key or span.text[0] in BRACKETS:
            rest = rest[: span.start - unit.start] + rest[span.end - unit.start :]
    title = _LIST_TITLE.match(rest)
    rest = rest[title.end() :] if title else rest
    if unit.footnote or _DEFINITION.match(unit.text):
        return is_title(_ADDRESS.sub("", rest)) and not unit.ends_a_sentence
    return not has_words(_ADDRESS.sub("", rest) if is_a_key else rest)


def _is_a_key(unit: Unit) -> bool:
    """Whether it says what the marks in the text stand for, as a list of sources does."""
    titled = any(_LIST_TITLE.match(one.text) for one in (unit, unit.lead) if one)
    return bool(titled or unit.footnote or _DEFINITION.match(unit.text))


def _marks(unit: Unit, names: Names) -> tuple[Mark, ...]:
    """An entry such as "[1] pricing.md" is one mark."""
    found = () if unit.kind == "code" else marks_in(unit, names)
    distinct = {mark.chunks or mark.label: mark for mark in reversed(list(found))}
    return tuple(reversed(distinct.values()))


def _names(found: Sequence[Unit], count: int, ids: Sequence[str]) -> Names:
    """A number is a chunk's place, unless the answer's list of sources says otherwise, or one of
    its numbers can only be an id."""
    names = Names(count, ids)
    prose = [unit for unit in found if unit.kind != "code"]
    numbers = {m.label for unit in prose for m in marks_in(unit, names) if m.label.isdecimal()}
    names.numbers_are_ids = any(names.named(n) and not names.is_place(n) for n in numbers)
    defined = {}
    for unit in filter(_is_a_key, prose):
        opening = _DEFINITION.match(unit.text)
        entry = unit.part(opening.end() if opening else 0, len(unit.text))
        named = [m.chunks for m in marks_in(entry, names) if not m.label.isdecimal()]
        label = unit.footnote or (opening[1] if opening else unit.mark)
        if label and (chunks := names.named(entry.text.strip("`*.")) or next(iter(named), ())):
            defined[label] = chunks
    names.defined = defined
    return names
