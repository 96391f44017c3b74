"""Which chunks are useful for a reference answer."""

from __future__ import annotations

from statistics import fmean

from ragtriage.judges.kinds.claims import ClaimsQuestion
from ragtriage.judges.kinds.useful import UsefulQuestion, UsefulVerdict
from ragtriage.judges.local.claims import judge_claims
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.steps import Steps, together
from ragtriage.judges.protocol import CannotJudge, Verdict
from ragtriage.text.words import share_found


def judge_usefulness(asked: UsefulQuestion, profile: Profile) -> Steps[Verdict]:
    """A chunk is useful if it supports a claim alone, or with others one that none does alone."""
    question, reference, chunks = asked.question, asked.reference, asked.chunks
    jointly = (yield from judge_claims(ClaimsQuestion(question, reference, chunks), profile)).claims
    if all(claim.verdict in ("declines", "no_claim") for claim in jointly):
        return CannotJudge("The reference makes no claim.", "no_claims")
    supported = {n: claim for n, claim in enumerate(jointly) if claim.verdict == "supported"}
    likely = [
        index
        for index, chunk in enumerate(chunks)
        if any(share_found(claim.text, chunk) >= 0.4 for claim in supported.values())
    ]
    alone = yield from together(
        [judge_claims(ClaimsQuestion(question, reference, (chunks[i],)), profile) for i in likely]
    )
    useful: set[int | None] = set()
    for n, claim in supported.items():
        single = [
            i
            for i, found in zip(likely, alone, strict=True)
            if found.claims[n].verdict == "supported"
        ]
        useful.update(single or (span.chunk for span in claim.evidence))
    confidence = fmean(claim.confidence or 0.5 for claim in jointly)
    verdicts = tuple(index in useful for index in range(len(chunks)))
    return UsefulVerdict(verdicts, confidence=round(confidence, 2))
