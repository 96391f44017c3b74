from __future__ import annotations

from ragtriage.config.settings import Scoring
from ragtriage.judges.protocol import ClaimsQuestion
from ragtriage.metrics.base import Judged, metric
from ragtriage.metrics.claims import share_supported
from ragtriage.samples.sample import Sample


@metric(needs=["reference", "contexts"])
def context_recall(sample: Sample, scoring: Scoring) -> Judged:
    """The share of the reference's claims that the chunks support.

    It does not apply to a reference that makes no claim, such as "The documents do not say".
    """
    verdict = yield ClaimsQuestion(sample.question, sample.reference or "", sample.contexts or ())
    return share_supported(verdict)
