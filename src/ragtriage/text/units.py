"""The units in which a judge reads an answer or a chunk. Every word lies in exactly one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise, zip_longest
from typing import Any, Literal, NamedTuple

from ragtriage.text import records
from ragtriage.text.blocks import Block, Item, blocks
from ragtriage.text.language import language_of
from ragtriage.text.markup import blanked, unmarked
from ragtriage.text.rows import with_rows
from ragtriage.text.sentences import sentences
from ragtriage.text.spans import Span, has_words, pieces

UnitKind = Literal["sentence", "heading", "header", "row", "field", "code"]
_OF_A_TABLE = ("header", "row")
_LONGEST_SENTENCE = 1000
_LONGEST_HEADER = 80
# Text from PDFs is hard-wrapped: a line goes on after a word that cannot end it, or in lower case.
_DANGLING = "|".join(f"(?<= {word})" for word in "a an the of in to at by for and or is".split())
_LINE = re.compile(
    rf"[^\s>](?:[^\n]|(?<![\n:.])\n[ \t>]*(?=[a-z](?![.)] ))|(?:{_DANGLING})\n(?=[A-Z$€£]))*"
)
_LIST_MARK = re.compile(r"[-*+]\s+|\(?(\d{1,2})[.)]\s+(?=\S)")
_RUN_IN_NUMBER = re.compile(r"(?<= )(\d{1,2})\. +(?=\S)")
_QUOTES_AND_BREAKS = re.compile(r'\\n\d{1,2}[.)](?= )|\\[nrt]|^"|"$')
_ODD_STOP = re.compile(r"\. [a-z\d]|(?<!\S)\d{1,3}\. ")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]*(?:\s*[\[【][^\]】]*[\]】])*$")


@dataclass(frozen=True, slots=True, kw_only=True)
class Unit(Span):
    """A sentence, a heading, a table's header or row, a field of a JSON record, or a code block.

    `said` is its text to a reader: a row has its headers, and a field its path. `lead` introduces
    its list, table or code, or is the first field of its record in a list of records. `heading`
    is that of its section. `mark` is the number or "-" of its list item, and `footnote` the label
    of its footnote. A row's `cells` are each a header and a value, and a field's a path and a value.
    """

    kind: UnitKind
    said: str
    lead: Unit | None = field(default=None, compare=False)
    heading: Unit | None = field(default=None, compare=False)
    mark: str = ""
    footnote: str | None = None
    cells: tuple[tuple[str, str], ...] = ()

    @property
    def ends_a_sentence(self) -> bool:
        return _SENTENCE_END.search(unmarked(self.said[-200:])) is not None

    @property
    def introduces(self) -> bool:
        return unmarked(self.said[-200:]).endswith((":", "："))


class _Cutter(NamedTuple):
    longest: int
    language: str

    def sentences(self, prose: Span) -> Iterator[Span]:
        return sentences(prose, min(self.longest, _LONGEST_SENTENCE), self.language)


@lru_cache(maxsize=4096)
def units(text: str, chunk: int | None = None, longest: int = 1000) -> tuple[Unit, ...]:
    """In order. A unit of more than `longest` characters comes in pieces."""
    whole = Span(0, len(text), text, chunk).part(0, len(text))
    cutter = _Cutter(longest, _language_of_its_stops(text))
    if (fields := records.fields(whole)) is None:
        found = blocks(Span(0, len(text), text, chunk))
        if (
            len(found) != 1
            or found[0].kind != "code"
            or not (fields := records.fields(found[0].span))
        ):
            return tuple(_Reader(cutter).read(with_rows(found, Span(0, len(text), text, chunk))))
    return tuple(unit for unit in _of_record(fields, cutter) if has_words(unit.text))


def _language_of_its_stops(text: str) -> str:
    """The model that tells languages apart is slow to load, so plain English is spared it."""
    may_matter = _ODD_STOP.search(text) if text.isascii() else ". " in text
    return language_of([text]) if may_matter else "en"


def without_headers(found: Sequence[Unit]) -> list[Unit]:
    """Each row carries its headers. Those of a table with no row are all that it says."""
    return [
        unit
        for unit, after in zip_longest(found, found[1:])
        if unit.kind != "header" or after is None or after.kind not in _OF_A_TABLE
    ]


def _unit(span: Span, kind: UnitKind, said: str | None = None, **more: Any) -> Unit:
    place = (span.start, span.end, span.text, span.chunk)
    return Unit(*place, kind=kind, said=span.text if said is None else said, **more)


class _Reader:
    """Reads blocks in order, and remembers what introduces each list and table."""

    def __init__(self, cutter: _Cutter) -> None:
        self._cutter = cutter
        self._found: list[Unit] = []
        self._list_leads: dict[int, Unit | None] = {}
        self._markdown_headers: list[str] = []
        self._table_lead: Unit | None = None
        self._heading: Unit | None = None
        self._item_opening: Unit | None = None

    def read(self, found: Sequence[Block]) -> list[Unit]:
        for block in found:
            if block.items and block.items[-1].list_start not in self._list_leads:
                self._list_leads[block.items[-1].list_start] = self._lead(len(block.items) > 1)
            if block.kind == "code":
                lead = self._found[-1] if self._found and self._found[-1].kind != "code" else None
                self._add(
                    _unit(part, "code", lead=lead)
                    for part in pieces(block.span, self._cutter.longest)
                )
            elif block.kind in ("header", "row"):
                self._add(self._row(block))
            else:
                self._prose(block)
        return self._found

    def _add(self, found: Iterator[Unit]) -> None:
        worded = (unit for unit in found if has_words(unit.text))
        self._found += (replace(u, heading=self._heading) if self._heading else u for u in worded)

    def _lead(self, is_nested: bool = False) -> Unit | None:
        """The prose just before. A list inside or after an item is led by how that item opens."""
        if not self._found or (last := self._found[-1]).kind not in ("sentence", "heading"):
            return None
        if not last.mark or last.introduces:
            return last
        return self._item_opening if is_nested or last.mark.isdigit() else last.lead

    def _row(self, block: Block) -> Iterator[Unit]:
        if block.kind == "header" or not self._found or self._found[-1].kind not in _OF_A_TABLE:
            self._table_lead = self._lead()
        if block.kind == "header":
            self._markdown_headers = _cells(block.span.text)
            return (_unit(part, "header") for part in pieces(block.span, self._cutter.longest))
        pairs = block.cells
        if pairs is None:
            pairs = tuple(
                zip_longest(self._markdown_headers, _cells(block.span.text), fillvalue="")
            )
        cells = [(header[:_LONGEST_HEADER], value) for header, value in pairs if value]
        return (
            _of_row(block.span, cells, self._cutter, lead=self._table_lead) if cells else iter(())
        )

    def _prose(self, block: Block) -> None:
        item = block.items[-1] if block.items else Item("", -1)
        mark, lead = item.mark, self._list_leads.get(item.list_start)
        first = len(self._found)
        if block.kind == "heading":
            self._heading = None
        for own_mark, line in _lines(block.span):
            if own_mark:
                is_new = own_mark == "1" and bool(self._found) and self._found[-1].introduces
                goes_on = (block.items or mark) and not is_new
                mark, lead = own_mark, lead if goes_on else self._lead()
            elif not block.items:
                mark, lead = "", None
            self._add(
                _unit(sentence, "sentence", lead=lead, mark=mark, footnote=block.footnote)
                for sentence in self._cutter.sentences(line)
            )
        if not (own := self._found[first:]):
            return
        self._item_opening = own[0]
        if block.kind == "heading" and not own[-1].ends_a_sentence:
            self._heading = self._found[-1] = replace(own[-1], kind="heading")


def _lines(paragraph: Span) -> Iterator[tuple[str, Span]]:
    """Each line with its list mark, if it has one of a kind that CommonMark does not know."""
    for found in _LINE.finditer(paragraph.text):
        opening = _LIST_MARK.match(found.group())
        line = paragraph.part(found.start() + (opening.end() if opening else 0), found.end())
        mark = (opening[1] or "-") if opening else ""
        start = 0
        for number in _run_in_numbers(line.text):
            yield mark, line.part(start, number.start())
            mark, start = number[1], number.end()
        yield mark, line.part(start, len(line.text))


def _run_in_numbers(line: str) -> list[re.Match[str]]:
    """The marks of lists within a line. Each list begins after punctuation, and then counts up."""
    lists: list[list[re.Match[str]]] = []
    for number in _RUN_IN_NUMBER.finditer(line):
        before = line[max(number.start() - 4, 0) : number.start()].rstrip()
        is_punctuated = before.endswith((":", ".", "!", "?"))
        if lists and int(number[1]) == int(lists[-1][-1][1]) + 1:
            lists[-1].append(number)
        elif is_punctuated:
            lists.append([number])
    return [number for own in lists if len(own) > 1 for number in own]


def _cells(row: str) -> list[str]:
    inside = re.sub(r"^\||(?<!\\)\|$", "", row)
    return [cell.strip().replace("\\|", "|") for cell in _CELL_BORDER.split(inside)]


def _of_row(
    span: Span, cells: list[tuple[str, str]], cutter: _Cutter, **more: Any
) -> Iterator[Unit]:
    """A row that is too long comes in pieces, each with the headers of its own cells."""
    if max(len(in_words(cells)), len(span.text)) <= cutter.longest:
        yield _unit(span, "row", in_words(cells), cells=tuple(cells), **more)
        return
    at = 0
    for header, value in cells:
        escaped = (value.replace("|", "\\|"), value.replace('"', '""'))  # in Markdown, and in CSV
        written = next((one for one in escaped if one != value and one in span.text), value)
        start = max(span.text.find(written, at), at)
        at = start + len(written)
        key = [(cells[0][0], cells[0][1][:_LONGEST_HEADER])] if value is not cells[0][1] else []
        for part in cutter.sentences(span.part(start, at)):
            own = (*key, (header, part.text))
            yield _unit(part, "row", in_words(own), cells=own, **more)


def _of_record(fields: Sequence[records.Field], cutter: _Cutter) -> Iterator[Unit]:
    """A long value is cut into its sentences. The first of them also covers the keys before it."""
    first_of: dict[tuple[str | int, ...], Unit] = {}
    for one in fields:
        path, value = records.path_in_words(one.path)[-2 * _LONGEST_HEADER :], one.value
        spaced = replace(value, text=blanked(_QUOTES_AND_BREAKS, value.text))
        starts = [part.start for part in cutter.sentences(spaced)]
        for start, end in pairwise([one.whole.start, *starts[1:], value.end]):
            own = value.part(max(start - value.start, 0), end - value.start)
            cells = ((path, records.unescaped(own.text).strip()),)
            span = one.whole.part(start - one.whole.start, end - one.whole.start)
            unit = _unit(span, "field", in_words(cells), cells=cells, lead=first_of.get(one.entry))
            if one.entry:
                first_of.setdefault(one.entry, unit)
            yield unit


def in_words(cells: Sequence[tuple[str, str]]) -> str:
    return "; ".join(f"{name}: {value}" if name else value for name, value in cells)
