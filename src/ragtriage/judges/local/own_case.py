"""What users tell of themselves in a question, to which an answer may apply its sources."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ragtriage.judges.local.needs import before_it_asks, inner_question, sentences_of
from ragtriage.judges.local.reading import cost, told_back
from ragtriage.text.words import terms

_LONGEST_READING = 1400  # the cost of a premise, the user's case and a claim together
_OF_THEMSELVES = re.compile(r"\b(?:i|im|ive|my|we|our)\b", re.I)  # not the "me" of "show me"
# Users know their own case. What they believe or were told of the subject proves nothing.
_BELIEF = re.compile(
    r"\b(?:think|thought|believe|assume|guess|suppose|understand|understood|reckon|remember|sure"
    r"|hear|heard|read|say|said|tell|told|claim)(?:s|e?d|ing)?\b.*",
    re.I,
)
_AIM = re.compile(r"\bhow (?:do|can|should|would) (?:i|we) ((?:[^?.]|\.\S)+)", re.I)
_LAST_CLAUSE = re.compile(r"(?:^|,| and | but )(?:(?!,| and | but ).)*$")


def own_case(question: str) -> list[str]:
    """As sentences that are said back to the user, in English.

    A sentence is cut short at the first clause that holds a belief or a question. But asking how to
    do a thing tells what the user wants to do.
    """
    found = []
    for sentence in sentences_of(question):
        stated = before_it_asks(" ".join(sentence.split()))
        sure = _BELIEF.sub("", stated.removesuffix(inner_question(stated)))
        if sure != stated:
            stated = _LAST_CLAUSE.sub("", sure)
        if _OF_THEMSELVES.search(stated):
            told = told_back(stated).rstrip(",.! ")
            found.append(f"{told[0].upper()}{told[1:]}.")
        if aim := _AIM.search(sentence):
            found.append(f"You want to {told_back(aim[1]).strip()}.")
    return found


def bearing_on(claim: str, premise: str, case: Sequence[str]) -> list[str]:
    """Those sentences that have a word of the claim which the premise lacks, as far as there is room."""
    missing, found = set(terms(claim)) - set(terms(premise)), []
    room = _LONGEST_READING - cost(premise) - cost(claim)
    for sentence in case:
        if missing.intersection(terms(sentence)) and cost(sentence) <= room:
            found.append(sentence)
            missing.difference_update(terms(sentence))
            room -= cost(sentence)
    return found
