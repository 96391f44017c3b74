"""Whether sources bear out one claim."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise

from ragtriage.judges.local.evidence import Sources, joined
from ragtriage.judges.local.steps import Steps
from ragtriage.judges.local.values import disagreements, unknown_names
from ragtriage.judges.local.weights import chance, logit
from ragtriage.judges.local.words import terms
from ragtriage.judges.protocol import Support
from ragtriage.text import Span


@dataclass(frozen=True)
class Check:
    verdict: Support
    evidence: tuple[Span, ...]
    reason: str
    contradicted: bool = False


NO_SOURCES = Check("unsupported", (), "There are no sources.")


def verbatim(claim: str, sources: Sources) -> Check | None:
    same = sources.verbatim(claim)
    return Check("supported", (same,), "A source says this word for word.") if same else None


def lacking(claim: str, sources: Sources, question: str) -> list[str]:
    """The numbers, dates and names of the claim that the sources do not have."""
    wrong = disagreements(claim, sources.text, question)
    return wrong or unknown_names(claim, f"{sources.text}\n{question}")


def check_claim(claim: str, sources: Sources, question: str) -> Steps[Check]:
    if not sources.spans:
        return NO_SOURCES
    if same := verbatim(claim, sources):
        return same
    evidence, _ = yield from sources.premise(claim)
    features = overlap(claim, joined(evidence), sources, question)
    if wrong := lacking(claim, sources, question):
        return Check("unsupported", evidence, f"The sources do not have: {', '.join(wrong)}.")
    [(entailed, contradicted)] = yield [("entailment", joined(evidence), claim)]
    if contradicted > 0.95:
        return Check("unsupported", evidence, "The sources contradict it.", contradicted=True)
    if chance("claim", features | {"entailment": logit(entailed)}) >= 0.5:
        return Check("supported", evidence, "The sources imply it.")
    return Check("unsupported", evidence, "The sources do not say this.")


def overlap(claim: str, premise: str, sources: Sources, question: str) -> dict[str, float]:
    wanted = set(terms(claim))
    absent = wanted - sources.terms - set(terms(question))
    pairs = list(pairwise(terms(claim)))
    return {
        "absent_share": len(absent) / max(len(wanted), 1),
        "absent_count": math.log1p(len(absent)),
        "uncovered_share": len(wanted - set(terms(premise))) / max(len(wanted), 1),
        "pairs_share": sum(pair in sources.pairs for pair in pairs) / len(pairs) if pairs else 0.5,
    }
