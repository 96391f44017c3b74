from __future__ import annotations

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.claims import CLAIMS, ClaimsQuestion
from ragtriage.metrics.base import Judged, Score, blank, built_in
from ragtriage.metrics.claims import share_supported
from ragtriage.samples.sample import Sample


@built_in(needs=["answer", "contexts"], asks=[CLAIMS], fails_below=1, cause="unsupported")
def strict_faithfulness(sample: Sample, scoring: Scoring) -> Judged:
    """The share of the answer's claims that the chunks fully support.

    It does not apply to a refusal or an empty answer, which make no claim.
    """
    if not sample.answer or blank(sample.answer):
        return Score.not_applicable("no_claims", "The answer is empty.")
    verdict = yield ClaimsQuestion(sample.question, sample.answer, sample.contexts or ())
    return share_supported(verdict)
