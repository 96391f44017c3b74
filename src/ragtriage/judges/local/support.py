"""Whether sources bear out one claim: exact checks, then a small model, then a larger if unsure."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

from ragtriage.judges.kinds.claims import Support
from ragtriage.judges.local.evidence import Sources, joined
from ragtriage.judges.local.names import unknown_names
from ragtriage.judges.local.profile import Profile, logit
from ragtriage.judges.local.steps import Steps
from ragtriage.judges.local.values import compare, lacking_values
from ragtriage.text.spans import Span
from ragtriage.text.words import NEGATION, share_found, terms


@dataclass(frozen=True)
class Check:
    verdict: Support
    evidence: tuple[Span, ...]
    reason: str
    contradicted: bool = False
    features: dict[str, float] | None = None  # what the fitted model saw, where it decided


NO_SOURCES = Check("unsupported", (), "There are no sources.")


def verbatim(claim: str, sources: Sources) -> Check | None:
    same = sources.verbatim(claim)
    return Check("supported", (same,), "A source says this word for word.") if same else None


def lacking(claim: str, sources: Sources, question: str) -> list[str]:
    """The numbers, dates and names of the claim that the sources do not have."""
    wrong = lacking_values(claim, sources.text, question)
    return wrong or unknown_names(claim, f"{sources.text}\n{question}")


def restates(claim: str, question: str) -> bool:
    return share_found(claim, question) >= 0.8


def not_in_sources(values: list[str]) -> str:
    return f"The sources do not have: {', '.join(dict.fromkeys(values))}."


def check_claim(claim: str, sources: Sources, question: str, profile: Profile) -> Steps[Check]:
    if not sources.spans:
        return NO_SOURCES
    if same := verbatim(claim, sources):
        return same
    sources = sources.about(claim)
    evidence = yield from sources.premise(claim)
    wrong, notes = compare(claim, sources.text, joined(evidence), question)
    if wrong:
        return Check("unsupported", evidence, not_in_sources(wrong))
    premise = " ".join([joined(evidence), *notes])
    names = unknown_names(claim, f"{sources.text}\n{question}")
    [quick] = yield [("quick_entailment", premise, claim)]
    careful = quick
    limits = profile.thresholds["claim"]
    # Where the small model is sure of entailment, the larger one seldom changes a verdict.
    if (
        quick[0] < limits["sure_entailment"]
        or names
        or bool(NEGATION.search(claim)) != bool(NEGATION.search(premise))
    ):
        [careful] = yield [("entailment", premise, claim)]
    if names and careful[0] < 0.5:  # only entailment can tell that "Britain" is the sources' "UK"
        return Check("unsupported", evidence, not_in_sources(names))
    features = _overlap(claim, sources, question) | {
        "unknown_name": float(bool(names)),
        "entailment": (logit(quick[0]) + logit(careful[0])) / 2,
        "contradiction": logit(quick[1]),
    }
    covered = share_found(claim, premise)
    # Either model alone cries contradiction at sentences that are merely about different things.
    if (
        min(logit(quick[1]), logit(careful[1])) > logit(limits["sure_contradiction"])
        and covered >= 0.66
    ):
        return Check("unsupported", evidence, "The sources contradict it.", True, features)
    if profile.chance("claim", features) >= 0.5:
        return Check("supported", evidence, "The sources imply it.", features=features)
    if names:
        return Check("unsupported", evidence, not_in_sources(names), features=features)
    if covered >= 0.5 and careful[1] < 0.5:
        return Check("partial", evidence, "The sources say only some of this.", features=features)
    return Check("unsupported", evidence, "The sources do not say this.", features=features)


def _overlap(claim: str, sources: Sources, question: str) -> dict[str, float]:
    """A claim may take its subject from the question, but not all that it asserts."""
    wanted = set(terms(claim))
    given = set() if restates(claim, question) else set(terms(question))
    pairs = list(pairwise(terms(claim)))
    return {
        "absent_words": len(wanted - sources.terms - given) / max(len(wanted), 1),
        "shared_pairs": sum(pair in sources.pairs for pair in pairs) / len(pairs) if pairs else 0.5,
    }
