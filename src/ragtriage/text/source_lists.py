"""The lines of an answer that only list its sources, and what their entries stand for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ragtriage.text.citations import LOCATOR, Mark, Names, marks_in, stands_apart
from ragtriage.text.markup import unmarked
from ragtriage.text.spans import has_words
from ragtriage.text.units import Unit

_SOURCES = (
    r"(?:sources?|r[eé]f[eé]renc(?:e|ia)s?|citations?|fuentes?|fontes?|fonti|quellen?|"
    r"источники?|来源|参考(?:资料|文献)?|出典|स्रोत)"
)
_TITLE = re.compile(rf"\W*{_SOURCES}(?: used)?\W*(?:[:：][^\w\[(`]*|$)", re.I)
_PATH = re.compile(rf"(?:^|\.)(?:{_SOURCES}|cited|(?:source|chunk|doc)_?ids?)(?:$|[.\[])", re.I)
_ADDRESS = re.compile(r"https?://\S+")
_FILE = re.compile(r"\w\.[a-z]{2,4}\b")
_YEAR_OF_A_WORK = re.compile(r"\(\d{4}[a-z]?\)")
_NUMBERED = re.compile(r"\[\^?([^\[\]]{1,40})\]:?\s+(?=\S)")


def source_lines(found: Sequence[Unit], names: Names) -> set[Unit]:
    """The units that only name sources, or head a list of them. They assert nothing."""
    prose = [unit for unit in found if unit.kind != "code"]
    if not any(is_a_key(unit) or names.may_be_in(unit.text) for unit in prose):
        return set()
    cited = {m.label for u in prose for m in marks_in(u, names) if m.span.start > u.start}
    lines: set[Unit] = set()
    for before, unit in zip([None, *prose], prose, strict=False):
        numbered = _NUMBERED.match(unit.text)
        # A work's title is a sentence of its own, after its authors and year.
        goes_on = before is not None and before in lines and unit.start - before.end == 1
        in_a_list = bool(
            _is_titled(unit)
            or unit.footnote
            or (numbered and (numbered[1] in cited or before in lines))
        )
        is_an_entry = in_a_list and (_is_a_reference(unit, names) or (goes_on and unit.mark))
        is_only_marks = not has_words(_beside_its_marks(unit, names))
        if is_an_entry or is_only_marks or _is_a_field_of_sources(unit):
            lines.add(unit)
    return lines if len(lines) < len(found) else set()


def is_a_key(unit: Unit) -> bool:
    """Whether it says what the marks in the text stand for, as a list of sources does."""
    is_numbered = unit.footnote or _NUMBERED.match(unit.text)
    return bool(is_numbered) or _is_titled(unit) or _is_a_field_of_sources(unit)


def marks_of(unit: Unit, names: Names) -> Iterator[Mark]:
    """In a JSON answer's list of sources, a bare number or id is a mark."""
    if unit.kind == "code":
        return
    value = unit.cells[0][1] if _is_a_field_of_sources(unit) else ""
    if value and (value.isdecimal() or names.named(value) or names.looks_like_one(value)):
        if not re.search(r"page|line|year|score", unit.cells[0][0].rpartition(".")[2]):
            yield Mark(unit, value, names.chunks(value))
    else:
        yield from marks_in(unit, names)


def definitions(unit: Unit, names: Names) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Each label, with the chunks of the file that its entry names. There are none if it is made up."""
    pieces = _NUMBERED.split(unit.text)
    entries = zip([unit.footnote or unit.mark, *pieces[1::2]], pieces[::2], strict=True)
    for label, entry in entries:
        name = LOCATOR.sub("", unmarked(entry)).strip(" .,;")
        start = unit.text.find(entry)
        marks = marks_in(unit.part(start, start + len(entry)), names)
        named = next((m.chunks for m in marks if not m.label.isdecimal()), names.named(name))
        if label and (named or names.looks_like_ours(name)):
            yield label, named


def _is_titled(unit: Unit) -> bool:
    return any(_TITLE.match(one.text) for one in (unit, unit.lead, unit.heading) if one)


def _is_a_field_of_sources(unit: Unit) -> bool:
    return unit.kind == "field" and _PATH.search(unit.cells[0][0]) is not None


def _beside_its_marks(unit: Unit, names: Names) -> str:
    rest, in_a_key = unit.text, is_a_key(unit)
    for span in reversed(dict.fromkeys(mark.span for mark in marks_in(unit, names))):
        if in_a_key or stands_apart(span):
            rest = rest[: span.start - unit.start] + rest[span.end - unit.start :]
    title = _TITLE.match(rest)
    rest = rest[title.end() :] if title else rest
    return _ADDRESS.sub("", rest) if in_a_key else rest


def _is_a_reference(unit: Unit, names: Names) -> bool:
    """A title, or a line that points to a work. A plain sentence in a footnote is a claim."""
    points = any(one.search(unit.text) for one in (_ADDRESS, LOCATOR, _YEAR_OF_A_WORK, _FILE))
    if points or any(not mark.label.isdecimal() for mark in marks_in(unit, names)):
        return True
    rest = unmarked(_beside_its_marks(unit, names)).lstrip(" :-–")
    is_titled = _TITLE.match(unit.text) is not None
    return not rest[:1].islower() and (is_titled or not unit.ends_a_sentence)
