from __future__ import annotations

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.answer import ANSWER
from ragtriage.judges.kinds.aspects import ASPECTS
from ragtriage.metrics.base import Judged, Score, built_in, cited
from ragtriage.metrics.questions import answer_of, judged_answer
from ragtriage.samples.sample import Sample


@built_in(needs=["answer"], asks=[ASPECTS, ANSWER], cause="off_topic")
def answer_relevance(sample: Sample, scoring: Scoring) -> Judged:
    """The judge's own rating of how well the answer meets the question's intent, whatever its truth or style.

    Unlike answer_relevancy, it works with any judge, and a low score fails the item. An empty
    answer scores 0.
    """
    if not answer_of(sample):
        return Score(
            0.0, "The answer is empty.", {"stance": "empty", "missing": [], "off_topic": []}
        )
    aspects, verdict = yield from judged_answer(sample)
    details = {
        "stance": verdict.stance,
        "missing": [a for a, span in zip(aspects, verdict.addressed, strict=True) if span is None],
        "off_topic": [cited(span) for span in verdict.off_topic],
    }
    return Score(verdict.relevance, verdict.reason, details)
