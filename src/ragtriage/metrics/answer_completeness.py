from __future__ import annotations

from dataclasses import replace

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.answer import ANSWER
from ragtriage.judges.kinds.aspects import ASPECTS
from ragtriage.metrics.base import Judged, Score, built_in, share_of_aspects
from ragtriage.metrics.questions import answer_of, judged_answer
from ragtriage.samples.sample import Sample


@built_in(needs=["answer"], asks=[ASPECTS, ANSWER], cause="incomplete")
def answer_completeness(sample: Sample, scoring: Scoring) -> Judged:
    """The share of the question's aspects that the answer explicitly addresses.

    A refusal or an empty answer scores 0. It does not apply to a question back.
    """
    if not answer_of(sample):
        return Score(0.0, "The answer is empty.", {"aspects": [], "stance": "empty"})
    aspects, verdict = yield from judged_answer(sample)
    if verdict.stance == "asks_back":
        return Score.not_applicable("asks_back", "It asks the user back.", stance=verdict.stance)
    spans = [None] * len(aspects) if verdict.stance == "declines" else verdict.addressed
    score = share_of_aspects(aspects, spans, "addressed")
    return replace(score, details={**score.details, "stance": verdict.stance})
