"""Which lines of long sources go with which claims, so that requests grow as their sum, not their product."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, zip_longest

from ragtriage.judges.kinds.prompting import shown
from ragtriage.judges.kinds.windows import size
from ragtriage.text.units import Unit
from ragtriage.text.words import terms

_BEST_LINES = 30  # for each text


class Matcher:
    """Lines match a text by the rarer words that they share with it."""

    def __init__(self, sources: Sequence[Unit]) -> None:
        self._sources = sources
        self._sizes = [size([shown(unit)]) for unit in sources]
        self._scores: dict[str, Counter[int]] = {}

    @cached_property
    def _places(self) -> dict[Unit, int]:
        return {unit: place for place, unit in enumerate(self._sources)}

    @cached_property
    def _having(self) -> dict[str, list[int]]:
        """The lines that have each word. Most sources fit one request, and never need this."""
        having = defaultdict(list)
        for place, unit in enumerate(self._sources):
            for term in set(terms(unit.said)):
                having[term].append(place)
        return having

    def closest_lines(self, texts: Sequence[str], room: int) -> list[Unit]:
        """In their own order: each text's best lines in turn, with their neighbours, and then any."""
        if sum(self._sizes) <= room:
            return list(self._sources)
        in_turn = chain.from_iterable(zip_longest(*map(self._best_first, texts)))
        chosen = []
        for place in dict.fromkeys(chain(in_turn, range(len(self._sources)))):
            if place is not None and self._sizes[place] <= room:
                room -= self._sizes[place]
                chosen.append(place)
        return [self._sources[place] for place in sorted(chosen)]

    def closest_texts(
        self, texts: Sequence[str], window: Sequence[Unit], room: int, most: int
    ) -> list[int]:
        """The indexes of as many of the texts as fit, those that match the window best."""
        places = [self._places[unit] for unit in window]

        def match(index: int) -> float:
            scores = self._scored(texts[index])
            return max((scores[place] for place in places), default=0)

        chosen: list[int] = []
        for index in sorted(range(len(texts)), key=match, reverse=True):
            if len(chosen) < most and (cost := size([texts[index]])) <= room:
                room -= cost
                chosen.append(index)
        return sorted(chosen)

    def _best_first(self, text: str) -> Iterator[int]:
        for place, _ in self._scored(text).most_common(_BEST_LINES):
            yield from (n for n in (place, place - 1, place + 1) if 0 <= n < len(self._sources))

    def _scored(self, text: str) -> Counter[int]:
        if text not in self._scores:
            scores: Counter[int] = Counter()
            for places in filter(None, map(self._having.get, sorted(set(terms(text))))):
                weight = round(100 * math.log(1 + len(self._sources) / len(places)))
                scores.update(dict.fromkeys(places, weight))
            self._scores[text] = scores
        return self._scores[text]
