"""Whether sources bear out one claim: exact checks of its values, and then a model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ragtriage.judges.kinds.claims import Support
from ragtriage.judges.local.evidence import Sources
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.steps import Steps
from ragtriage.judges.local.values import compare
from ragtriage.text.language import language_of
from ragtriage.text.spans import Span
from ragtriage.text.words import share_found, terms

CERTAIN = 0.99
_LEAST_SHARE_OF_A_PART = 0.4
_SURELY_NOT, _SURELY = -2.0, 1.0  # log-odds of support, before they are calibrated


@dataclass(frozen=True)
class Check:
    """`chance` is that of support. `features` are what the fitted model saw, where it decided."""

    verdict: Support
    evidence: tuple[Span, ...]
    reason: str
    chance: float | None = None
    contradicted: bool = False
    features: dict[str, float] | None = None


@dataclass(frozen=True)
class Inquiry:
    """A claim as the models get it, in training too. `lacking` are values that no source has.

    `new_words` counts its words that neither the sources nor the question have.
    """

    premise: str
    hypothesis: str
    evidence: tuple[Span, ...]
    lacking: tuple[str, ...]
    new_words: int


NO_SOURCES = Check("unsupported", (), "There are no sources.", 1 - CERTAIN)


def not_in_sources(values: list[str] | tuple[str, ...]) -> str:
    return f"The sources do not have: {', '.join(dict.fromkeys(values))}."


def as_a_reply(question: str, answer: str) -> str:
    return f"{question.rstrip('?？. ')}? {answer}"


def inquiry_into(
    claim: str, hypothesis: str, sources: Sources, question: str, profile: Profile
) -> Steps[Inquiry]:
    """The hypothesis is the claim, after its question if it needs that."""
    sources = sources.about(hypothesis)
    premise, evidence = yield from sources.premise(hypothesis)
    lacking, notes = compare(claim, sources.text, premise, question, profile.in_english)
    new_words = len(set(terms(claim)) - sources.terms - set(terms(question)))
    return Inquiry(" ".join([premise, *notes]), hypothesis, evidence, tuple(lacking), new_words)


def decided(
    inquiries: Sequence[Inquiry], claims: int, decision: str, profile: Profile
) -> Steps[list[Check]]:
    """A model reads every claim of a text, and a larger one reads those that it leaves in doubt.

    That is slow. So it is not done for a text that another of its claims surely fails, nor for the
    claims of a reference, where it gains little.
    """
    pairs = [(one.premise, one.hypothesis) for one in inquiries]
    outputs = yield [("support", *pair) for pair in pairs]
    seen = [
        {"support": support, "contradiction": contradiction, "recheck": 0.0, "opinion": 0.0}
        for support, contradiction in outputs
    ]
    surely_fails = any(one["support"] < _SURELY_NOT for one in seen)
    if "rechecking" in profile.models and decision == "claim" and not surely_fails:
        doubtful = [place for place, one in enumerate(seen) if is_in_doubt(one["support"])]
        again = yield [("rechecking", *pairs[place]) for place in doubtful]
        for place, (recheck, _, opinion) in zip(doubtful, again, strict=True):
            seen[place] |= {"recheck": recheck, "opinion": opinion}
    return [
        _weighed(inquiry, features, claims, decision, profile)
        for inquiry, features in zip(inquiries, seen, strict=True)
    ]


def is_in_doubt(support: float) -> bool:
    return _SURELY_NOT <= support <= _SURELY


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
