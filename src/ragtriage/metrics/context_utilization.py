from __future__ import annotations

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.aspects import ASPECTS
from ragtriage.judges.kinds.chunks import CHUNKS
from ragtriage.judges.kinds.claims import CLAIMS
from ragtriage.metrics.base import Judged, Score, built_in
from ragtriage.metrics.questions import answer_of, claims_of_the_answer, judged_chunks
from ragtriage.samples.sample import Sample


@built_in(
    needs=["answer", "contexts"], asks=[ASPECTS, CHUNKS, CLAIMS], reads=["tau"], needs_search=True
)
def context_utilization(sample: Sample, scoring: Scoring) -> Judged:
    """The share of the relevant chunks that the answer draws on.

    It draws on a chunk that is evidence for a claim, in whole or in part. A refusal scores 0.
    """
    if not sample.contexts:
        return Score.not_applicable("no_relevant_chunk", "Nothing was retrieved.")
    _, rated = yield from judged_chunks(sample)
    relevant = [chunk for chunk, rating in enumerate(rated.relevance) if rating >= scoring.tau]
    if not relevant:
        return Score.not_applicable("no_relevant_chunk", "No chunk is relevant.")
    claims = (yield claims_of_the_answer(sample)).claims if answer_of(sample) else ()
    borne_out = [claim for claim in claims if claim.verdict in ("supported", "partial")]
    if not borne_out and any(claim.verdict == "unverifiable" for claim in claims):
        return Score.not_applicable("judge_cannot", "No claim could be verified.")
    drawn_on = {span.chunk for claim in borne_out for span in claim.evidence}
    used = [chunk for chunk in relevant if chunk in drawn_on]
    explanation = f"It draws on {len(used)} of {len(relevant)} relevant chunks."
    if unused := [str(chunk + 1) for chunk in relevant if chunk not in drawn_on]:
        explanation += f" Unused: chunk {', '.join(unused)}."
    return Score(len(used) / len(relevant), explanation, {"relevant": relevant, "used": used})
