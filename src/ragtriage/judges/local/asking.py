"""Which sentences of a user's message ask for something, by what a trained tagger says of them.

A question mark does not tell. "Is this a joke?" wants no answer, and "Send me the form." does.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from ragtriage.judges.local.lists import listed_in
from ragtriage.judges.local.needs import is_a_question, needs, needs_of, sentences_of
from ragtriage.judges.local.steps import IfItFits, Steps, together
from ragtriage.text.spans import has_words
from ragtriage.text.words import words

# The chance of asking that a sentence must have. The tagger overrules its wording only when sure.
_LEAST_OF_A_QUESTION, _LEAST_OF_A_STATEMENT = 0.2, 0.9
_START, _END = 400, 600  # characters of a long message that the tagger reads
_LONGEST_REPORT = 300  # characters
_SHORTEST_STRETCH = 15  # characters, unless that is over half of the sentence
# Users often begin a sentence in lower case, which a document's splitter takes for no beginning.
_AFTER_A_MARK = re.compile(r"(?<=[?!]) (?=\w)")


def things_asked(message: str, in_english: bool) -> Steps[tuple[str, ...]]:
    """The needs of the sentences that ask, with each list among them split."""
    found, sentences = needs(message), sentences_in(message)
    if found and len(sentences) > 1:
        found = needs_of((yield from that_ask(sentences)) or [_as_one_report(sentences)])
    listed = yield from together([listed_in(need, in_english) for need in found])
    return tuple(dict.fromkeys(need for own in listed for need in own))


def described_in(message: str, things: Sequence[str]) -> list[str]:
    """The sentences that give the user's situation: no questions, and none that asks for a thing."""
    asked = [set(words(thing)) for thing in things]

    def asks_for_one(sentence: str) -> bool:
        own = set(words(sentence))
        return any(own <= thing or thing <= own for thing in asked)

    return [one for one in sentences_in(message) if not (is_a_question(one) or asks_for_one(one))]


def sentences_in(message: str) -> list[str]:
    parts = (part for one in sentences_of(message) for part in _AFTER_A_MARK.split(one))
    return list(filter(has_words, parts))


def that_ask(sentences: Sequence[str]) -> Steps[list[str]]:
    """If the tagger finds none, those that are worded as questions. A lead-in asks nothing itself."""
    chances = yield from _chances_of_asking(sentences)
    found = [
        sentence
        for sentence, chance in zip(sentences, chances, strict=True)
        if chance >= (_LEAST_OF_A_QUESTION if is_a_question(sentence) else _LEAST_OF_A_STATEMENT)
        and not sentence.endswith((":", "："))
    ]
    return found or list(filter(is_a_question, sentences))


def _chances_of_asking(sentences: Sequence[str]) -> Steps[list[float]]:
    """They are even for the sentences that the tagger does not read."""
    whole, start = sum(map(len, sentences)), 0
    shown, places = "", {}
    for place, sentence in enumerate(sentences):
        if start < _START or start + len(sentence) > whole - _END:
            places[place] = len(shown), len(shown) + len(sentence)
            shown += f"{sentence} "
        start += len(sentence)
    [stretches] = yield [IfItFits(("asking", shown.rstrip()))]
    return [
        _chance_between(*places[place], stretches) if stretches and place in places else 0.5
        for place in range(len(sentences))
    ]


def _chance_between(start: int, end: int, stretches: Sequence[Any]) -> float:
    """That of the likeliest stretch which takes up a fair part of the sentence."""
    ends = [*(begins for begins, _, _ in stretches[1:]), end]
    fair = min(_SHORTEST_STRETCH, (end - start) / 2)
    chances = [
        chance if label == "asks" else 1 - chance
        for (begins, label, chance), stops in zip(stretches, ends, strict=True)
        if min(end, stops) - max(start, begins) >= fair
    ]
    return float(max(chances, default=0.5))


def _as_one_report(sentences: Sequence[str]) -> str:
    """A message that asks nothing, such as a pasted error, has one need. Its end says most."""
    lengths = accumulate(map(len, reversed(sentences)))
    fitting = max(sum(length <= _LONGEST_REPORT for length in lengths), 1)
    return " ".join(sentences[-fitting:])
