"""Whether the sources bear out a yes or a no."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ragtriage.judges.local.odds import Inquiry, odds_of_a_yes
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.reading import cost
from ragtriage.judges.local.statements import Statement
from ragtriage.judges.local.steps import Steps
from ragtriage.judges.local.support import Check

OPEN = "The sources neither confirm nor refute this conclusion directly."
_SAME_ANSWER = "The sources give this answer to the question."
_OPPOSITE_ANSWER = "The sources give the opposite answer."
_UNSAID = "The sources do not give this answer."
_MOST_GROUNDS = 3
_ROOM_OF_GROUNDS = 400


def against_another(ours: Statement, theirs: Statement) -> Check:
    """Where the source is another answer, which has a yes or a no of its own."""
    evidence, chance = (replace(theirs.span, chunk=0),), min(ours.chance, theirs.chance)
    if theirs.role == ours.role:
        return Check("supported", evidence, _SAME_ANSWER, max(chance, 0.5))
    return Check("unsupported", evidence, _OPPOSITE_ANSWER, min(1 - chance, 0.5), True)


def with_grounds(
    verdict: Statement, inquiry: Inquiry, supported: Sequence[Statement]
) -> tuple[str, str]:
    """What the model reads. The answer's supported claims that stand nearest follow the sources,
    since they often put those in the question's terms."""
    nearest = sorted(supported, key=lambda claim: abs(claim.span.start - verdict.span.start))
    grounds: list[str] = []
    for claim in nearest[:_MOST_GROUNDS]:
        text = claim.text[:1].upper() + claim.text[1:]
        if text not in inquiry.premise and cost(" ".join([*grounds, text])) <= _ROOM_OF_GROUNDS:
            grounds.append(text)
    return " ".join([inquiry.premise, *grounds]), inquiry.hypothesis


def concluded(
    verdict: Statement,
    inquiry: Inquiry,
    supported: Sequence[Statement],
    is_bare: bool,
    profile: Profile,
) -> Steps[Check]:
    """The model answers the question itself, with a yes, a no or neither.

    That often takes an inference, which it may not see. So unless the verdict `is_bare`, with no
    grounds to score instead, it is refuted only beyond doubt.
    """
    yes, no = yield from odds_of_a_yes(*with_grounds(verdict, inquiry, supported), profile)
    same, opposite = (yes, no) if verdict.role == "yes" else (no, yes)
    features = {"support": same, "contradiction": opposite}
    chance, limits = profile.chance("verdict", features), profile.thresholds["verdict"]
    if chance >= (0.5 if is_bare else limits["least_support"]):
        return Check("supported", inquiry.evidence, _SAME_ANSWER, chance, features=features)
    most_chance = 1 - limits["least_support"] if is_bare else limits["beyond_doubt"]
    if opposite >= limits["least_contradiction"] and chance <= most_chance:
        return Check("unsupported", inquiry.evidence, _OPPOSITE_ANSWER, chance, True, features)
    if is_bare:
        return Check("unsupported", inquiry.evidence, _UNSAID, chance, features=features)
    return Check("unverifiable", inquiry.evidence, OPEN, features=features)
