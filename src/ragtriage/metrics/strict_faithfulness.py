from __future__ import annotations

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.claims import CLAIMS
from ragtriage.metrics.base import Judged, Score, built_in
from ragtriage.metrics.claims import share_supported
from ragtriage.metrics.questions import answer_of, claims_of_the_answer
from ragtriage.samples.sample import Sample


@built_in(needs=["answer", "contexts"], asks=[CLAIMS], fails_below=1, cause="unsupported")
def strict_faithfulness(sample: Sample, scoring: Scoring) -> Judged:
    """The share of the answer's claims that the chunks fully support.

    What the user stated in earlier turns counts as a source too.
    It does not apply to a refusal or an empty answer, which make no claim.
    """
    if not answer_of(sample):
        return Score.not_applicable("no_claims", "The answer is empty.")
    verdict = yield claims_of_the_answer(sample)
    return share_supported(verdict)
