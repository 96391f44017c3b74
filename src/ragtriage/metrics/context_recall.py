from __future__ import annotations

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.claims import CLAIMS, ClaimsQuestion
from ragtriage.metrics.base import Judged, built_in
from ragtriage.metrics.claims import share_supported
from ragtriage.samples.conversations import asked
from ragtriage.samples.sample import Sample


@built_in(needs=["reference", "contexts"], asks=[CLAIMS])
def context_recall(sample: Sample, scoring: Scoring) -> Judged:
    """The share of the reference's claims that the chunks support.

    It does not apply to a reference that makes no claim, such as "The documents do not say".
    """
    question, history = asked(sample.question, sample.history)
    verdict = yield ClaimsQuestion(
        question, sample.reference or "", sample.contexts or (), history=history
    )
    return share_supported(verdict)
