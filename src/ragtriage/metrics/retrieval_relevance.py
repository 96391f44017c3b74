from __future__ import annotations

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.aspects import ASPECTS
from ragtriage.judges.kinds.chunks import CHUNKS
from ragtriage.metrics.base import Judged, Score, built_in
from ragtriage.metrics.questions import judged_chunks
from ragtriage.samples.sample import Sample


@built_in(needs=["contexts"], asks=[ASPECTS, CHUNKS], reads=["tau"], needs_search=True)
def retrieval_relevance(sample: Sample, scoring: Scoring) -> Judged:
    """The share of chunks whose relevance to the question is at least τ.

    Empty retrieval scores 0.
    """
    if not sample.contexts:
        return Score(0.0, "Nothing was retrieved.", {"relevance": [], "tau": scoring.tau})
    _, verdict = yield from judged_chunks(sample)
    relevance = verdict.relevance
    relevant = sum(r >= scoring.tau for r in relevance)
    return Score(
        relevant / len(relevance),
        f"{relevant} of {len(relevance)} chunks have a relevance of at least {scoring.tau}.",
        {"relevance": relevance, "tau": scoring.tau},
    )
