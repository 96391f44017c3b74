"""Splitting a need that lists several things, by what a trained tagger says of its words.

No rule tells "the price and the weight" from "the terms and conditions", or a list of what is wanted
from one of what the user has.
"""

from __future__ import annotations

import re

from ragtriage.judges.local.needs import as_a_need
from ragtriage.judges.local.steps import IfItFits, Steps
from ragtriage.text.words import terms

_SURE = 0.8  # A wrong split can fail a good answer, so a need in doubt stays whole.
_MOST_ITEMS = 8  # since every chunk is read for each
# The English tagger is slow, so it gets only needs that could hold a list.
_JOINT = re.compile(
    r"[,;+&/]|\b(?:and|n|plus|also|then|as well as|(?:along|together) with)\b", re.I
)
# In Latin, Greek or Cyrillic letters. Other scripts may write "and" as a part of a word.
_LETTER = r"[0-9A-Za-z\u00c0-\u04ff\u1e00-\u1fff]"
_INSIDE_A_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}")


def listed_in(need: str, in_english: bool) -> Steps[list[str]]:
    """Each item of its list, between the words that all of them share. With no list, the need itself.

    It also stays whole if an item would name nothing, as the last of "Who built it, and why?" would.
    """
    if in_english and not _JOINT.search(need):
        return [need]
    [stretches] = yield [IfItFits(("lists", need))]
    if stretches is None or any(_INSIDE_A_WORD.match(need, start) for start, _, _ in stretches):
        return [need]
    ends = [*(start for start, _, _ in stretches[1:]), len(need)]
    places = [place for place, (_, label, _) in enumerate(stretches) if label == "item"]
    if not 2 <= len(places) <= _MOST_ITEMS:
        return [need]
    of_the_list = stretches[places[0] : places[-1] + 1]
    if any(label == "shared" or chance < _SURE for _, label, chance in of_the_list):
        return [need]
    items = [need[stretches[place][0] : ends[place]] for place in places]
    if not all(map(terms, items)):
        return [need]
    before, after = need[: stretches[places[0]][0]], need[ends[places[-1]] :]
    gap = " " * items[0].startswith(" ")
    return [as_a_need(f"{before}{gap}{item.strip()}{after}") for item in items]
