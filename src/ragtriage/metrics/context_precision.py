from __future__ import annotations

from statistics import fmean

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.useful import USEFUL, UsefulQuestion
from ragtriage.metrics.base import Judged, Score, built_in
from ragtriage.samples.conversations import asked
from ragtriage.samples.sample import Sample


@built_in(needs=["reference", "contexts"], asks=[USEFUL])
def context_precision(sample: Sample, scoring: Scoring) -> Judged:
    """The average precision over the ranks of the chunks that are useful for the reference.

    With no useful chunk, or none at all, it is 0.
    """
    if not sample.contexts:
        return Score(0.0, "Nothing was retrieved.", {"useful": []})
    question, history = asked(sample.question, sample.history)
    verdict = yield UsefulQuestion(
        question, sample.reference or "", sample.contexts, history=history
    )
    useful = verdict.useful
    ranks = [rank for rank, is_useful in enumerate(useful, 1) if is_useful]
    if not ranks:
        return Score(0.0, "No chunk is useful for the reference.", {"useful": useful})
    precision = fmean(hits / rank for hits, rank in enumerate(ranks, 1))
    return Score(precision, f"Useful chunks are at ranks {ranks}.", {"useful": useful})
