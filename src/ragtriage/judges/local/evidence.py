"""Choosing a short premise for a claim from sources of any length."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ragtriage.judges.local.entries import about_other_things, without_other_periods
from ragtriage.judges.local.reading import cost, own_words, reading, subject_of
from ragtriage.judges.local.steps import Steps
from ragtriage.text.spans import Span, has_words
from ragtriage.text.units import Unit, units, without_headers
from ragtriage.text.words import terms, words

LONGEST_UNIT = 320
_PREMISE_COST = 850
_SHORTEST_PREMISE = 350
_LONGEST_PREMISE = 1250  # for a claim that gathers many sentences, as a long list does
_WIDE_READING = 1650  # a premise and its claim together
_LEAST_WIDENING = 1.3  # times the length of the premise
_FEW_SENTENCES = 6
_LEAST_GAIN = 0.08  # of the claim's words, for a further sentence to count as evidence
_LEAST_COSINE = 0.15  # a sentence on another subject only distracts the model
_EMBEDDED = 40  # only a claim's best lexical matches are compared by meaning
_LEANS_BACK = re.compile(r"(?:it|its|he|his|she|her|they|their|this|these|that)\b", re.I)


class Premise(NamedTuple):
    """What the models read, and those of its sentences that bear most on the claim.

    `wider` adds as many other sentences as a model can take. It is empty if those are few.
    """

    text: str
    evidence: tuple[Span, ...]
    wider: str


def units_of(chunks: Sequence[str]) -> list[Unit]:
    """Without those that hold only marks of HTML."""
    each = (units(chunk, index, _longest(chunk)) for index, chunk in enumerate(chunks))
    found = (unit for own in each for unit in without_headers(own))
    return [unit for unit in found if "<" not in unit.said or has_words(own_words(unit))]


class Sources:
    def __init__(self, spans: Sequence[Unit]) -> None:
        self.spans = spans
        self._texts = list(map(reading, spans))
        self._costs = list(map(cost, self._texts))
        self.text = "\n".join(self._texts)
        self._terms = [set(terms(text)) for text in self._texts]
        self._spread = Counter(term for found in self._terms for term in found)
        self.terms = set(self._spread)
        self._spelled = {
            _spelled(text): span
            for span in reversed(spans)
            for text in (reading(span), *[own_words(span)] * (not subject_of(span)))
        }

    def verbatim(self, claim: str) -> Span | None:
        """The sentence that the claim repeats whole. Part of one may have lost a "not" or "if"."""
        return self._spelled.get(_spelled(claim))

    def about(self, claim: str, question: str = "") -> Sources:
        """Without the rows, cells, records and sections that the claim is not about."""
        others = about_other_things(self.spans, claim, question)
        kept = [without_other_periods(span, claim) for span in self.spans if span not in others]
        return self if kept == list(self.spans) else Sources(kept)

    def premise(self, claim: str) -> Steps[Premise]:
        """The sentences that cover the claim's rarer words, and then those closest to it in meaning.

        The more of its words are missing, the more room those get, since it may be a paraphrase.
        """
        wanted = set(terms(claim))
        total = self._weight(wanted) or 1.0
        overlap = [self._weight(wanted & found) / total for found in self._terms]
        ranked = sorted(range(len(self.spans)), key=lambda i: -overlap[i])[:_EMBEDDED]
        cosine = dict.fromkeys(ranked, 0.0)
        if len(ranked) > 1:
            vectors = yield [("embedding", t) for t in (claim, *(self._texts[i] for i in ranked))]
            cosine = dict(zip(ranked, np.array(vectors[1:]) @ np.array(vectors[0]), strict=True))
        ranked.sort(key=lambda i: -overlap[i] - cosine[i])
        chosen, evidence = ranked[:1], ranked[:1]
        while gain := self._gains(wanted, total, chosen):
            chosen.append(best := max(gain, key=lambda i: gain[i] + 0.2 * cosine.get(i, 0.0)))
            evidence += [best] * (gain[best] >= _LEAST_GAIN)
        chosen = self._filled(chosen, self._what_they_lean_on(evidence), _PREMISE_COST)
        missing = self._weight(wanted.difference(*(self._terms[i] for i in evidence))) / total
        room = min(max(2 * missing * _PREMISE_COST, _SHORTEST_PREMISE), _PREMISE_COST)
        related = [i for i in ranked if overlap[i] or cosine[i] >= _LEAST_COSINE]
        chosen = self._filled(chosen, related, room)
        more = self._filled(chosen, ranked, _WIDE_READING - cost(claim))
        text, wider = (" ".join(self._texts[i] for i in sorted(own)) for own in (chosen, more))
        adds_enough = len(wider) > _LEAST_WIDENING * len(text)
        spans = tuple(self.spans[i] for i in sorted(evidence))
        return Premise(text, spans, wider if adds_enough else "")

    def _weight(self, found: set[str]) -> float:
        # fsum, because the order of a set changes from one process to the next.
        return math.fsum(math.log(1 + len(self.spans) / max(self._spread[t], 1)) for t in found)

    def _gains(self, wanted: set[str], total: float, chosen: list[int]) -> dict[int, float]:
        """The share of the wanted words that each further sentence would add, if it is worth its room."""
        left, spent = wanted.difference(*(self._terms[i] for i in chosen)), self._cost(chosen)
        gains = {}
        for index, found in enumerate(self._terms):
            if left & found:
                gain, cost = self._weight(left & found) / total, spent + self._costs[index]
                is_cheap = cost <= _PREMISE_COST and len(chosen) < _FEW_SENTENCES
                if is_cheap or (gain >= _LEAST_GAIN and cost <= _LONGEST_PREMISE):
                    gains[index] = gain
        return gains

    def _filled(self, chosen: list[int], extras: list[int], room: float) -> list[int]:
        for extra in extras:
            if extra not in chosen and self._cost([*chosen, extra]) <= room:
                chosen = [*chosen, extra]
        return chosen

    def _cost(self, chosen: list[int]) -> int:
        return sum(self._costs[i] for i in chosen)

    def _what_they_lean_on(self, chosen: list[int]) -> list[int]:
        """The sentence before a pronoun, and the heading or lead-in of each."""
        found = []
        for index in chosen:
            span = self.spans[index]
            follows = index > 0 and self.spans[index - 1].chunk == span.chunk
            found += [index - 1] * (follows and bool(_LEANS_BACK.match(span.text)))
            above = [] if subject_of(span) else filter(None, (span.heading, span.lead))
            found += [self.spans.index(one) for one in above if one in self.spans]
        return found


def _longest(chunk: str) -> int:
    """Shorter in a script that takes a token a character."""
    return LONGEST_UNIT // 2 if len(chunk.encode()) > 2.5 * len(chunk) else LONGEST_UNIT


def _spelled(text: str) -> tuple[str, ...]:
    """The words, and the signs that change what a number means."""
    signs = re.findall(r"[$€£¥%<>≤≥]|(?<![\w-])[-−+](?=\d)|(?<=\d),(?=\d\d?\b)", text)
    return (*words(text), *signs) if text.isascii() else (*text.casefold().strip(".。").split(),)
