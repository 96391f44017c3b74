from __future__ import annotations

from dataclasses import replace

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.answer import ANSWER, AnswerQuestion
from ragtriage.judges.kinds.aspects import ASPECTS, AspectsQuestion
from ragtriage.metrics.base import Judged, Score, blank, built_in, share_of_aspects
from ragtriage.samples.sample import Sample


@built_in(needs=["answer"], asks=[ASPECTS, ANSWER], cause="incomplete")
def answer_completeness(sample: Sample, scoring: Scoring) -> Judged:
    """The share of the question's aspects that the answer explicitly addresses.

    A refusal or an empty answer scores 0.
    """
    if not sample.answer or blank(sample.answer):
        return Score(0.0, "The answer is empty.", {"aspects": [], "stance": "empty"})
    aspects = (yield AspectsQuestion(sample.question)).aspects
    verdict = yield AnswerQuestion(sample.question, aspects, sample.answer)
    spans = [None] * len(aspects) if verdict.stance == "declines" else verdict.addressed
    score = share_of_aspects(aspects, spans, "addressed")
    return replace(score, details={**score.details, "stance": verdict.stance})
