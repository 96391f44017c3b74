from __future__ import annotations

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.aspects import ASPECTS
from ragtriage.judges.kinds.chunks import CHUNKS
from ragtriage.metrics.base import Judged, Score, built_in, share_of_aspects
from ragtriage.metrics.questions import judged_chunks
from ragtriage.samples.sample import Sample


@built_in(needs=["contexts"], asks=[ASPECTS, CHUNKS], needs_search=True)
def retrieval_coverage(sample: Sample, scoring: Scoring) -> Judged:
    """The share of the question's aspects that some chunk supports.

    Empty retrieval scores 0.
    """
    if not sample.contexts:
        return Score(0.0, "Nothing was retrieved.", {"aspects": []})
    aspects, verdict = yield from judged_chunks(sample)
    return share_of_aspects(aspects, verdict.support, "retrieved")
