from __future__ import annotations

from ragtriage.config.settings import Scoring
from ragtriage.judges.protocol import AspectsQuestion, ChunksQuestion
from ragtriage.metrics.base import Judged, Score, metric, share_of_aspects
from ragtriage.samples.sample import Sample


@metric(needs=["contexts"])
def retrieval_coverage(sample: Sample, scoring: Scoring) -> Judged:
    """The share of the question's aspects that some chunk supports.

    Empty retrieval scores 0.
    """
    if not sample.contexts:
        return Score(0.0, "Nothing was retrieved.", {"aspects": []})
    aspects = (yield AspectsQuestion(sample.question)).aspects
    verdict = yield ChunksQuestion(sample.question, aspects, sample.contexts)
    return share_of_aspects(aspects, verdict.support, "retrieved")
