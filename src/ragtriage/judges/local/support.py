"""Whether sources bear out one claim: exact checks, then a small model, then a larger if unsure."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ragtriage.judges.kinds.claims import Support
from ragtriage.judges.local.evidence import Sources
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.steps import Steps
from ragtriage.judges.local.values import compare
from ragtriage.text.spans import Span
from ragtriage.text.words import share_found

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


@dataclass(frozen=True)
class Inquiry:
    """A claim as the models get it, in training too. `lacking` are values that no source has."""

    premise: str
    hypothesis: str
    evidence: tuple[Span, ...]
    lacking: tuple[str, ...]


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
    return Inquiry(" ".join([premise, *notes]), hypothesis, evidence, tuple(lacking))


def odds(inquiry: Inquiry, profile: Profile) -> Steps[dict[str, float]]:
    """The log-odds of support by each model, and of contradiction. One model may stand for both."""
    pair = (inquiry.premise, inquiry.hypothesis)
    has_two = "quick_support" in profile.models
    [quick] = [careful] = yield [("quick_support" if has_two else "support", *pair)]
    if has_two and quick[0] <= profile.thresholds["claim"]["sure_support"]:
        [careful] = yield [("support", *pair)]
    return {"quick": quick[0], "support": careful[0], "contradiction": careful[1]}


def decided(inquiry: Inquiry, claims: int, decision: str, profile: Profile) -> Steps[Check]:
    """The worst of many claims looks bad by chance, so the fit allows for their number."""
    features = yield from odds(inquiry, profile)
    features["lacks_a_value"] = float(bool(inquiry.lacking))
    features["claims"] = math.log(claims)
    features["shared"] = share_found(inquiry.hypothesis, inquiry.premise)
    contradiction = features["contradiction"]
    chance, evidence = profile.chance(decision, features), inquiry.evidence
    shared = share_found(inquiry.hypothesis, inquiry.premise)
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
