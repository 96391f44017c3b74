"""Every kind of question, and the check of a verdict against its own."""

from __future__ import annotations

from ragtriage.judges.kinds.answer import ANSWER
from ragtriage.judges.kinds.aspects import ASPECTS
from ragtriage.judges.kinds.chunks import CHUNKS
from ragtriage.judges.kinds.citations import CITATIONS
from ragtriage.judges.kinds.claims import CLAIMS
from ragtriage.judges.kinds.clarity import CLARITY
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.round_trip import ROUND_TRIP
from ragtriage.judges.kinds.rules import RULES
from ragtriage.judges.kinds.useful import USEFUL
from ragtriage.judges.protocol import CannotJudge, Failed, Question, Verdict

KINDS = (
    ASPECTS,
    CHUNKS,
    ANSWER,
    CLARITY,
    CLAIMS,
    USEFUL,
    ROUND_TRIP,
    CITATIONS,
    RULES,
)
_BY_QUESTION = {kind.question: kind for kind in KINDS}


def kind_of(question: Question) -> Kind | None:
    """None for a user's own kind of question."""
    return _BY_QUESTION.get(type(question))


def checked(question: Question, verdict: object) -> Verdict:
    """A verdict must fit its question, whichever judge gave it: a short list could raise a score."""
    if isinstance(verdict, Verdict) and _fits(question, verdict):
        return verdict
    said = f"The judge's verdict does not fit its {type(question).__name__}: {verdict!r:.200}"
    return Failed(said, calls=getattr(verdict, "calls", ()))


def _fits(question: Question, verdict: Verdict) -> bool:
    if verdict.confidence is not None and not 0 <= verdict.confidence <= 1:
        return False
    if isinstance(verdict, CannotJudge | Failed) or (kind := kind_of(question)) is None:
        return True
    return isinstance(verdict, kind.verdict) and kind.fits(question, verdict)
