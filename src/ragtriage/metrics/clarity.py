from __future__ import annotations

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.clarity import CLARITY, ClarityQuestion
from ragtriage.metrics.base import Judged, Score, built_in
from ragtriage.metrics.questions import answer_of
from ragtriage.samples.sample import Sample


@built_in(needs=["answer"], asks=[CLARITY], cause="unclear")
def clarity(sample: Sample, scoring: Scoring) -> Judged:
    """The answer's grammar, fluency, flow and concision.

    It does not apply to an empty answer.
    """
    if not (answer := answer_of(sample)):
        return Score.not_applicable("empty_answer", "The answer is empty.")
    verdict = yield ClarityQuestion(answer.strip("\n"))
    details = {"reason": verdict.reason, "suggestions": verdict.suggestions}
    return Score(verdict.clarity, verdict.reason, details)
