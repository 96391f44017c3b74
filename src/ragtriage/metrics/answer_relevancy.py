from __future__ import annotations

from statistics import fmean

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.round_trip import ROUND_TRIP, RoundTripQuestion
from ragtriage.metrics.base import Judged, Score, built_in
from ragtriage.metrics.questions import answer_of
from ragtriage.samples.conversations import asked
from ragtriage.samples.sample import Sample


@built_in(
    needs=["answer"],
    asks=[ROUND_TRIP],
    gated=False,
    only_when_named="It needs an LLM judge and embeddings, so it runs only when named.",
)
def answer_relevancy(sample: Sample, scoring: Scoring) -> Judged:
    """RAGAS's alternative to answer_relevance: the question's similarity to ones written from the answer.

    That is the mean cosine of their embeddings, clipped at 0. It needs an LLM judge, and fails no
    item. An empty answer scores 0.
    """
    if not (answer := answer_of(sample)):
        return Score(0.0, "The answer is empty.", {"questions": [], "cosines": []})
    question, history = asked(sample.question, sample.history)
    verdict = yield RoundTripQuestion(question, answer.strip("\n"), history=history)
    return Score(
        min(1.0, max(0.0, fmean(verdict.cosines))),
        f"It reads as an answer to: {verdict.questions[0]}",
        {"questions": verdict.questions, "cosines": verdict.cosines},
    )
