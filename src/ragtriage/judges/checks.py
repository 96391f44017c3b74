"""A verdict must fit its question, whichever judge gave it: a short list could raise a score."""

from __future__ import annotations

from typing import get_args

from ragtriage.judges import protocol as p


def checked(question: p.Question, verdict: object) -> p.Verdict:
    if isinstance(verdict, p.Verdict) and _fits(question, verdict):
        return verdict
    said = f"The judge's verdict does not fit its {type(question).__name__}: {verdict!r:.200}"
    return p.Failed(said, calls=getattr(verdict, "calls", ()))


def _fits(question: p.Question, verdict: p.Verdict) -> bool:
    match question, verdict:
        case _, p.CannotJudge() | p.Failed():
            return True
        case p.AspectsQuestion(), p.AspectsVerdict(aspects=aspects):
            return isinstance(aspects, tuple) and len(aspects) > 0
        case p.ChunksQuestion(aspects=aspects, chunks=chunks), p.ChunksVerdict() as found:
            counts = len(found.relevance), len(found.support)
            return counts == (len(chunks), len(aspects)) and all(
                0 <= r <= 1 for r in found.relevance
            )
        case p.AnswerQuestion(aspects=aspects), p.AnswerVerdict() as found:
            return len(found.addressed) == len(aspects) and 0 <= found.relevance <= 1
        case p.ClarityQuestion(), p.ClarityVerdict(clarity=clarity):
            return 0 <= clarity <= 1
        case p.ClaimsQuestion(), p.ClaimsVerdict(claims=claims):
            return all(claim.verdict in get_args(p.Support) for claim in claims)
        case p.UsefulQuestion(chunks=chunks), p.UsefulVerdict(useful=useful):
            return len(useful) == len(chunks)
        case p.RoundTripQuestion(), p.RoundTripVerdict(questions=written, cosines=cosines):
            return len(written) == len(cosines) > 0 and all(abs(c) <= 1.001 for c in cosines)
    return type(question).__module__ != p.__name__  # a user's own kind of question
