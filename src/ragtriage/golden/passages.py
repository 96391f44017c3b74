"""The documents in passages, each small enough to write a question from, and a search of them all."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ragtriage.judges.kinds import prompting
from ragtriage.judges.kinds.windows import size
from ragtriage.text.units import Unit, units, without_headers
from ragtriage.text.words import terms

_PASSAGE_TOKENS = 600
_LONGEST_LINE = 600
_LONGEST_TITLE = 100


@dataclass(frozen=True)
class Passage:
    """Some `lines` of the `document`, which is the text of the file `source`."""

    source: str
    title: str
    lines: tuple[Unit, ...]
    document: str = field(compare=False, repr=False)

    @property
    def said(self) -> str:
        return " ".join([self.title, *(line.said for line in self.lines)])

    def shown(self, start: int = 1) -> str:
        lines = list(map(prompting.shown, self.lines))
        return prompting.numbered(f"Passage from: {self.title}", "[{}]", lines, start)

    def quotations(self) -> list[str]:
        """Its lines as the document has them. Neighbours in one paragraph make one quotation."""
        places: list[list[int]] = []
        for line in [line for line in self.lines if line.kind != "heading"] or self.lines:
            between = self.document[places[-1][1] : line.start] if places else ""
            if places and not between.strip() and between.count("\n") < 2:
                places[-1][1] = line.end
            else:
                places.append([line.start, line.end])
        return [self.document[start:end] for start, end in places]


def passages_of(texts: Mapping[str, str]) -> list[Passage]:
    return [passage for source, text in texts.items() for passage in _passages(source, text)]


def _passages(source: str, text: str) -> Iterator[Passage]:
    lines = without_headers(units(text, None, _LONGEST_LINE))
    has_a_title = bool(lines) and lines[0].kind == "heading"
    document = lines[0].said if has_a_title else PurePosixPath(source).stem
    for group in _groups(lines):
        section = group[0] if group[0].kind == "heading" else group[0].heading
        names = dict.fromkeys([document, section.said if section else document])
        title = " > ".join(prompting.line(name)[:_LONGEST_TITLE] for name in names)
        yield Passage(source, title, tuple(group), text)


def _groups(lines: Sequence[Unit]) -> Iterator[list[Unit]]:
    """A heading opens a new group, unless the last has hardly begun."""
    group: list[Unit] = []
    used = 0
    for line in lines:
        cost = size([prompting.shown(line)])
        opens = line.kind == "heading" and used > _PASSAGE_TOKENS // 3
        if group and (opens or used + cost > _PASSAGE_TOKENS):
            yield group
            group, used = [], 0
        group.append(line)
        used += cost
    if group:
        yield group


class Index:
    """Ranks passages by the words that they share with a text, and rare words count for most."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._having: dict[str, list[int]] = defaultdict(list)
        for number, passage in enumerate(passages):
            for term in set(terms(passage.said)):
                self._having[term].append(number)

    def closest(self, text: str) -> list[Passage]:
        """Every passage, the closest first."""
        weights: dict[int, float] = defaultdict(float)
        for term in sorted(set(terms(text)) & self._having.keys()):
            rarity = math.log(1 + len(self._passages) / len(self._having[term]))
            for number in self._having[term]:
                weights[number] += rarity
        order = sorted(range(len(self._passages)), key=lambda number: -weights[number])
        return [self._passages[number] for number in order]
