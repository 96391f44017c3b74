"""Choosing a short premise for a claim from sources of any length."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ragtriage.judges.local.reading import leans_on_its_lead, own_words, reading
from ragtriage.judges.local.steps import Steps
from ragtriage.text.spans import Span
from ragtriage.text.units import Unit, units, without_headers
from ragtriage.text.words import terms, words

LONGEST_UNIT = 320
_PREMISE_CHARS = 480
_MOST_SENTENCES = 4
_EMBEDDED = 12  # only a claim's best lexical matches are compared by meaning
_LEANS_BACK = re.compile(r"(?:it|its|he|his|she|her|they|their|this|these|that)\b", re.I)


class _Entry(NamedTuple):
    """A row of a table, a record of a list, or the short items under a heading."""

    kind: tuple[int | None, str]
    name: str


def units_of(chunks: Sequence[str]) -> list[Unit]:
    each = (units(chunk, index, LONGEST_UNIT) for index, chunk in enumerate(chunks))
    return [unit for found in each for unit in without_headers(found)]


class Sources:
    def __init__(self, spans: Sequence[Unit]) -> None:
        self.spans = spans
        self._texts = list(map(reading, spans))
        self.text = "\n".join(self._texts)
        self._terms = [set(terms(text)) for text in self._texts]
        self._spread = Counter(term for found in self._terms for term in found)
        self.terms = set(self._spread)
        self.pairs = {pair for text in self._texts for pair in pairwise(terms(text))}
        self._spelled = {
            _spelled(text): span
            for span in reversed(spans)
            for text in (own_words(span), reading(span))
        }

    def verbatim(self, claim: str) -> Span | None:
        """The sentence that the claim repeats whole. Part of one may have lost a "not" or "if"."""
        return self._spelled.get(_spelled(claim))

    def about(self, claim: str) -> Sources:
        """A claim that names some rows, records or sections is not borne out by the others of their kind."""
        said = f" {' '.join(words(claim))} "
        entries = {span: entry for span in self.spans if (entry := _entry_of(span))}
        named = {entry for entry in entries.values() if f" {' '.join(words(entry.name))} " in said}
        kinds = {entry.kind for entry in named}
        others = {span for span, e in entries.items() if e.kind in kinds and e not in named}
        return Sources([span for span in self.spans if span not in others]) if others else self

    def premise(self, claim: str) -> Steps[tuple[Span, ...]]:
        """The sentences that cover the claim's rarer words or are closest to it in meaning."""
        wanted = set(terms(claim))
        overlap = [self._weight(wanted & found) for found in self._terms]
        ranked = sorted(range(len(self.spans)), key=lambda i: -overlap[i])[:_EMBEDDED]
        vectors = yield [("embedding", t) for t in (claim, *(self._texts[i] for i in ranked))]
        cosine = dict(zip(ranked, np.array(vectors[1:]) @ np.array(vectors[0]), strict=True))
        total = self._weight(wanted) or 1.0
        chosen = [max(ranked, key=lambda i: overlap[i] / total + cosine[i])]
        while len(chosen) < _MOST_SENTENCES:
            left = wanted.difference(*(self._terms[i] for i in chosen))
            gain = {
                i: self._weight(left & found) / total + 0.1 * cosine.get(i, 0.0)
                for i, found in enumerate(self._terms)
                if left & found and self._fits([*chosen, i])
            }
            if not gain:
                break
            chosen.append(max(gain, key=gain.__getitem__))
        closest = max(ranked, key=cosine.__getitem__)
        antecedents = [i - 1 for i in chosen if self._leans_back(i)]
        for extra in (*antecedents, closest):
            if extra not in chosen and self._fits([*chosen, extra]):
                chosen.append(extra)
        return tuple(self.spans[i] for i in sorted(chosen))

    def _weight(self, found: set[str]) -> float:
        # fsum, because the order of a set changes from one process to the next.
        return math.fsum(math.log(1 + len(self.spans) / max(self._spread[t], 1)) for t in found)

    def _fits(self, chosen: list[int]) -> bool:
        return sum(len(self._texts[i]) for i in chosen) <= _PREMISE_CHARS

    def _leans_back(self, index: int) -> bool:
        span = self.spans[index]
        follows = index > 0 and self.spans[index - 1].chunk == span.chunk
        return follows and bool(_LEANS_BACK.match(span.text))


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


def _spelled(text: str) -> tuple[str, ...]:
    """The words, and the signs that change what a number means."""
    return (*words(text), *re.findall(r"[$€£¥%<>≤≥]|(?<![\w-])[-−+](?=\d)", text))


def joined(spans: tuple[Span, ...]) -> str:
    return " ".join(word for span in spans for word in reading(span).split())
