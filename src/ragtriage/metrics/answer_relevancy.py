from __future__ import annotations

from statistics import fmean

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.round_trip import ROUND_TRIP, RoundTripQuestion
from ragtriage.metrics.base import Judged, Score, blank, built_in
from ragtriage.samples.sample import Sample


@built_in(
    needs=["answer"],
    asks=[ROUND_TRIP],
    gated=False,
    only_when_named="It needs an LLM judge and embeddings, so it runs only when named.",
)
def answer_relevancy(sample: Sample, scoring: Scoring) -> Judged:
    """The mean cosine, clipped at 0, between the question and questions written from the answer.

    It needs an LLM judge. An empty answer scores 0.
    """
    if not sample.answer or blank(sample.answer):
        return Score(0.0, "The answer is empty.", {"questions": [], "cosines": []})
    verdict = yield RoundTripQuestion(sample.question, sample.answer)
    return Score(
        min(1.0, max(0.0, fmean(verdict.cosines))),
        f"It reads as an answer to: {verdict.questions[0]}",
        {"questions": verdict.questions, "cosines": verdict.cosines},
    )
