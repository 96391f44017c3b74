"""Whether sources bear out one claim: exact checks of its values, and then a model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ragtriage.judges.kinds.claims import Support
from ragtriage.judges.local.evidence import Sources
from ragtriage.judges.local.odds import Inquiry, first_odds, on_second_thoughts
from ragtriage.judges.local.own_case import bearing_on
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.steps import Steps
from ragtriage.judges.local.values import compare
from ragtriage.text.language import language_of
from ragtriage.text.spans import Span
from ragtriage.text.words import share_found, terms

CERTAIN = 0.99
_LEAST_SHARE_OF_A_PART = 0.4


@dataclass(frozen=True)
class Check:
    """`chance` is that of support. `features` are what the fitted model saw, where it decided."""

    verdict: Support
    evidence: tuple[Span, ...]
    reason: str
    chance: float | None = None
    contradicted: bool = False
    features: dict[str, float] | None = None


class Setting(NamedTuple):
    """What stands around a claim: the question, the sentences in which that tells the user's own
    case, and the answer up to the claim."""

    question: str
    own_case: Sequence[str]
    before: str


NO_SOURCES = Check("unsupported", (), "There are no sources.", 1 - CERTAIN)


def not_in_sources(values: list[str] | tuple[str, ...]) -> str:
    return f"The sources do not have: {', '.join(dict.fromkeys(values))}."


def as_a_reply(question: str, answer: str) -> str:
    return f"{question.rstrip('?？. ')}? {answer}"


def inquiry_into(
    claim: str, hypothesis: str, sources: Sources, setting: Setting, profile: Profile
) -> Steps[Inquiry]:
    """The hypothesis is the claim, after its question if it needs that."""
    sources = sources.about(hypothesis, setting.question)
    premise, evidence, wider = yield from sources.premise(hypothesis)
    question, own_case, before = setting
    lacking, notes = compare(claim, sources.text, premise, question, profile.in_english, before)
    new_words = len(set(terms(claim)) - sources.terms - set(terms(question)))
    added = [*bearing_on(claim, premise, own_case), *notes]
    premise, wider = " ".join([premise, *added]), wider and " ".join([wider, *added])
    is_a_reply = hypothesis != claim
    return Inquiry(premise, wider, hypothesis, evidence, tuple(lacking), new_words, is_a_reply)


def decided(
    inquiries: Sequence[Inquiry], claims: int, decision: str, profile: Profile
) -> Steps[list[Check]]:
    """The claims of a reference are read only once, to save time."""
    odds = yield from first_odds(inquiries)
    if decision == "claim" and inquiries:
        odds = yield from on_second_thoughts(inquiries, odds, profile)
    return [
        _weighed(inquiry, own._asdict(), claims, decision, profile)
        for inquiry, own in zip(inquiries, odds, strict=True)
    ]


def _weighed(
    inquiry: Inquiry, features: dict[str, float], claims: int, decision: str, profile: Profile
) -> Check:
    """The worst of many claims looks bad by chance, so the fit allows for their number."""
    features["lacks_a_value"] = float(bool(inquiry.lacking))
    features["claims"] = math.log(claims)
    features["shared"] = shared = share_found(inquiry.hypothesis, inquiry.premise)
    features["new_words"] = math.log1p(inquiry.new_words)
    # A claim in another language than its sources shares no words with them, however true it is.
    is_translated = language_of([inquiry.hypothesis]) != language_of([inquiry.premise])
    features["translated"] = float(is_translated)
    features["reworded"] = 0.0 if is_translated else 1 - shared
    contradiction = features["contradiction"]
    chance, evidence = profile.chance(decision, features), inquiry.evidence
    is_refuted = contradiction > profile.thresholds["claim"]["sure_contradiction"] and shared >= 0.5
    if inquiry.lacking:
        reason = not_in_sources(inquiry.lacking)
        return Check("unsupported", evidence, reason, min(chance, 0.49), is_refuted, features)
    if chance >= 0.5:
        return Check("supported", evidence, "The sources imply it.", chance, features=features)
    if is_refuted:
        return Check("unsupported", evidence, "The sources contradict it.", chance, True, features)
    if shared >= _LEAST_SHARE_OF_A_PART and contradiction < 0:
        reason = "The sources say only some of this."
        return Check("partial", evidence, reason, chance, features=features)
    return Check("unsupported", evidence, "The sources do not say this.", chance, features=features)
