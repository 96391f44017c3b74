"""Which models read a claim, and how much of its sources they get."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.steps import IfItFits, Steps, together
from ragtriage.text.spans import Span

_SURELY_NOT = -2.0  # log-odds of support
_SAY_OF_THE_LARGER = 2 / 3


@dataclass(frozen=True)
class Inquiry:
    """A claim as the models get it, in training too. `lacking` are values that no source has.

    `wider_premise` is empty if the sources have little more to add. `new_words` counts the claim's
    words that neither the sources nor the question have. If it `is_a_reply`, it is so short that
    the hypothesis has its question before it.
    """

    premise: str
    wider_premise: str
    hypothesis: str
    evidence: tuple[Span, ...]
    lacking: tuple[str, ...]
    new_words: int
    is_a_reply: bool = False


class Odds(NamedTuple):
    """Log-odds, before they are calibrated."""

    support: float
    contradiction: float


def first_odds(inquiries: Sequence[Inquiry]) -> Steps[list[Odds]]:
    outputs = yield [("support", one.premise, one.hypothesis) for one in inquiries]
    return [Odds(*output) for output in outputs]


def on_second_thoughts(
    inquiries: Sequence[Inquiry], first: Sequence[Odds], profile: Profile
) -> Steps[list[Odds]]:
    """A claim that would fail is read with more sources. One still in doubt goes to a larger model.

    Both are slow. So the worst claim goes first, and if it surely fails the text, the others keep
    their first odds.
    """
    odds = list(first)
    worst, *others = sorted(range(len(odds)), key=lambda place: odds[place].support)
    for places in ([worst], others):
        found = yield from together([_widened(inquiries[place], odds[place]) for place in places])
        for place, own in zip(places, found, strict=True):
            odds[place] = own
        if any(own.support < _SURELY_NOT for own in found):
            return odds
    each = zip(inquiries, odds, strict=True)
    return (yield from together([_rechecked(inquiry, own, profile) for inquiry, own in each]))


def odds_of_a_yes(premise: str, hypothesis: str, profile: Profile) -> Steps[Odds]:
    """In English the larger model decides alone. It reads some other languages poorly, and their
    text may not fit it, so there the first model has a say too."""
    say = profile.thresholds["verdict"]["say_of_the_larger"]
    of_the_larger = ("concluding", premise, hypothesis)
    if say == 1:
        [alone] = yield [of_the_larger]
        return Odds(*alone)
    first, larger = yield [("support", premise, hypothesis), IfItFits(of_the_larger)]
    both = zip(first, larger or first, strict=True)
    return Odds(*((1 - say) * one + say * other for one, other in both))


def is_worth_rechecking(premise: str, support: float, profile: Profile) -> bool:
    """In English, the larger model gains too little for its time on a likely claim, or beside a long
    premise. The multilingual first model is weaker, so its limits are wider."""
    limits = profile.thresholds["claim"]
    return _SURELY_NOT <= support <= limits["likely"] and len(premise) < limits["longest_rechecked"]


def _widened(inquiry: Inquiry, odds: Odds) -> Steps[Odds]:
    if odds.support >= 0 or not inquiry.wider_premise:
        return odds
    [output] = yield [IfItFits(("support", inquiry.wider_premise, inquiry.hypothesis))]
    return odds if output is None else Odds(*output)


def _rechecked(inquiry: Inquiry, odds: Odds, profile: Profile) -> Steps[Odds]:
    """The small model surely accepts a reply that the sources give to another question, such as a
    year for a height. So the larger one alone decides on replies."""
    if not (inquiry.is_a_reply or is_worth_rechecking(inquiry.premise, odds.support, profile)):
        return odds
    [output] = yield [IfItFits(("rechecking", inquiry.premise, inquiry.hypothesis))]
    if output is None:
        return odds
    support, _ = output
    if inquiry.is_a_reply:
        return odds._replace(support=support)
    both = _SAY_OF_THE_LARGER * support + (1 - _SAY_OF_THE_LARGER) * odds.support
    return odds._replace(support=both)
