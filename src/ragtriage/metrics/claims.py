"""The arithmetic that every claim-based metric shares."""

from __future__ import annotations

from collections import Counter

from ragtriage.judges.kinds.claims import Claim, ClaimsVerdict
from ragtriage.metrics.base import Score, cited

_SET_ASIDE = ("declines", "no_claim")


def share_supported(verdict: ClaimsVerdict) -> Score:
    """supported / (supported + partial + unsupported). Unverifiable claims are shown, not counted."""
    counts = Counter(claim.verdict for claim in verdict.claims)
    details = {
        "claims": [_shown(claim) for claim in verdict.claims if claim.verdict not in _SET_ASIDE],
        "set_aside": [_shown(claim) for claim in verdict.claims if claim.verdict in _SET_ASIDE],
        "unverifiable": counts["unverifiable"],
    }
    counted = counts["supported"] + counts["partial"] + counts["unsupported"]
    if not counted and counts["unverifiable"]:
        return Score.not_applicable("judge_cannot", "No claim could be verified.", **details)
    if not counted:
        why = "It declines, and makes no claim." if counts["declines"] else "It makes no claim."
        return Score.not_applicable("no_claims", why, **details)
    explanation = f"{counts['supported']} of {counted} claims supported."
    if counts["unverifiable"]:
        explanation += f" {counts['unverifiable']} more could not be verified."
    if failed := [claim for claim in verdict.claims if claim.verdict in ("partial", "unsupported")]:
        explanation += f" Not supported: “{failed[0].text}” {failed[0].reason}".rstrip()
    return Score(counts["supported"] / counted, explanation, details)


def _shown(claim: Claim) -> dict[str, object]:
    return {
        "claim": claim.text,
        "verdict": claim.verdict,
        "contradicted": claim.contradicted,
        "span": cited(claim.span),
        "evidence": [cited(span) for span in claim.evidence],
        "reason": claim.reason,
        **({} if claim.confidence is None else {"confidence": claim.confidence}),
    }
