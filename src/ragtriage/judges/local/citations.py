"""Each part of an answer against the chunks that it cites."""

from __future__ import annotations

from dataclasses import replace

from ragtriage.judges.kinds.citations import Check, CitationsQuestion, CitationsVerdict
from ragtriage.judges.kinds.claims import Claim, ClaimsQuestion, Support
from ragtriage.judges.local import support
from ragtriage.judges.local.claims import check_statements, confidence_in
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.steps import Steps, together
from ragtriage.judges.protocol import Verdict
from ragtriage.text.units import Unit


def judge_citations(question: CitationsQuestion, profile: Profile) -> Steps[Verdict]:
    """Its confidence is that in the joint checks: a part need not follow from each citation alone."""
    found = yield from together([_judged(check, question, profile) for check in question.checks])
    widest: dict[Unit, list[support.Check]] = {}
    for check, (_, checks) in sorted(
        zip(question.checks, found, strict=True), key=lambda pair: len(pair[0].chunks)
    ):
        widest[check.part] = checks if check.chunks else []
    confidence = confidence_in([check for checks in widest.values() for check in checks])
    return CitationsVerdict(tuple(claim for claim, _ in found), confidence=confidence)


def _judged(
    check: Check, asked: CitationsQuestion, profile: Profile
) -> Steps[tuple[Claim, list[support.Check]]]:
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
    if claim.verdict == "supported" and not check.chunks:
        claim = replace(claim, verdict="no_claim")
    return claim, [found for _, found in checked]


def _together(verdicts: set[Support]) -> Support:
    if not (decided := verdicts - {"unverifiable"}):
        return "unverifiable" if verdicts else "no_claim"
    return decided.pop() if len(decided) == 1 else "partial"
