"""Which kinds of question to write, and from which passages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, groupby, islice

from ragtriage.base.files import digest
from ragtriage.golden.passages import Index, Passage
from ragtriage.golden.writing import Task

_MIX = """lookup keywords two_parts unanswerable follow_up two_documents lookup keywords two_parts
    lookup unanswerable follow_up two_documents lookup keywords two_parts lookup unanswerable
    follow_up lookup""".split()


def kinds_wanted(questions: int, documents: int) -> list[str]:
    mix = [kind if documents > 1 or kind != "two_documents" else "lookup" for kind in _MIX]
    return list(islice(cycle(mix), questions))


class Planner:
    """Every document comes before any comes twice, and every passage before any comes twice."""

    def __init__(self, passages: Sequence[Passage], index: Index, seed: int) -> None:
        self._index, self._seed = index, seed
        self._order = cycle(self._spread(passages))
        self._focuses: dict[Passage, Iterator[int]] = {}
        self._paired: Counter[Passage] = Counter()

    def task(self, kind: str) -> Task:
        passage = next(self._order)
        if passage not in self._focuses:
            self._focuses[passage] = cycle(self._lines(passage))
        focus = next(self._focuses[passage])
        if kind != "two_documents":
            return Task(kind, (passage,), focus)
        closest = self._index.closest(passage.said)
        others = [other for other in closest if other.source != passage.source]
        partner = others[self._paired[passage] % len(others)]
        self._paired[passage] += 1
        return Task(kind, (passage, partner), focus)

    def _spread(self, passages: Sequence[Passage]) -> list[Passage]:
        """After its first turn, a document gets turns in proportion to its length."""
        turns = []
        for source, group in groupby(passages, lambda passage: passage.source):
            own = list(group)
            for turn, number in enumerate(self._shuffled(source, range(len(own)))):
                turns.append((turn / len(own), digest([self._seed, source]), own[number]))
        return [passage for *_, passage in sorted(turns, key=lambda turn: turn[:2])]

    def _lines(self, passage: Passage) -> list[int]:
        stating = [n for n, line in enumerate(passage.lines, 1) if line.kind != "heading"]
        return self._shuffled(passage.said, stating or [1])

    def _shuffled(self, name: str, numbers: Sequence[int]) -> list[int]:
        """By digests, so that an edit of one document does not reorder the others."""
        return sorted(numbers, key=lambda number: digest([self._seed, name, number]))
