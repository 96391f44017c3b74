from __future__ import annotations

from ragtriage.config.settings import Scoring
from ragtriage.judges.protocol import ClarityQuestion
from ragtriage.metrics.base import Judged, Score, blank, metric
from ragtriage.samples.sample import Sample


@metric(needs=["answer"])
def clarity(sample: Sample, scoring: Scoring) -> Judged:
    """The answer's grammar, fluency, flow and concision.

    It does not apply to an empty answer.
    """
    if not sample.answer or blank(sample.answer):
        return Score.not_applicable("empty_answer", "The answer is empty.")
    verdict = yield ClarityQuestion(sample.answer)
    details = {"reason": verdict.reason, "suggestions": verdict.suggestions}
    return Score(verdict.clarity, verdict.reason, details)
