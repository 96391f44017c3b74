"""Each part of an answer against the chunks that it cites."""

from __future__ import annotations

from dataclasses import replace

from ragtriage.judges.kinds.citations import Check, CitationsQuestion, CitationsVerdict
from ragtriage.judges.kinds.claims import Claim, ClaimsQuestion, Support
from ragtriage.judges.local.claims import check_statements
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.steps import Steps, together
from ragtriage.judges.protocol import Verdict


def judge_citations(question: CitationsQuestion, profile: Profile) -> Steps[Verdict]:
    claims = yield from together([_judged(check, question, profile) for check in question.checks])
    return CitationsVerdict(tuple(claims))


def _judged(check: Check, asked: CitationsQuestion, profile: Profile) -> Steps[Claim]:
    """What only repeats the user needs no citation."""
    cited = tuple(text if index in check.chunks else "" for index, text in enumerate(asked.chunks))
    question = ClaimsQuestion(
        asked.question,
        asked.answer,
        cited,
        history=asked.history,
        user_is_a_source=not check.chunks,
        source_ids=asked.chunk_ids,
    )
    checked = yield from check_statements(question, profile, within=check.part)
    verdicts = {found.verdict for _, found in checked} - {"no_claim", "declines"}
    evidence = tuple(dict.fromkeys(span for _, found in checked for span in found.evidence))
    claim = Claim(check.part.said, _together(verdicts), check.part, evidence)
    return (
        replace(claim, verdict="no_claim")
        if claim.verdict == "supported" and not check.chunks
        else claim
    )


def _together(verdicts: set[Support]) -> Support:
    if not (decided := verdicts - {"unverifiable"}):
        return "unverifiable" if verdicts else "no_claim"
    return decided.pop() if len(decided) == 1 else "partial"
