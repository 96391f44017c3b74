from __future__ import annotations

from dataclasses import replace
from statistics import harmonic_mean

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.claims import CLAIMS, ClaimsQuestion
from ragtriage.metrics.base import Judged, Score, blank, built_in
from ragtriage.metrics.claims import share_supported
from ragtriage.metrics.questions import answer_of
from ragtriage.samples.conversations import asked
from ragtriage.samples.sample import Sample


@built_in(
    needs=["reference", "answer"], asks=[CLAIMS], reads=["factual_mode"], cause="wrong_answer"
)
def factual_correctness(sample: Sample, scoring: Scoring) -> Judged:
    """The reference's claims that the answer covers (recall), the reverse (precision), or their F1.

    An answer that makes no claim has a recall and an F1 of 0, and no precision.
    """
    mode, answer, reference = scoring.factual_mode, answer_of(sample), sample.reference or ""
    question, history = asked(sample.question, sample.history)
    ways = {"recall": (reference, answer), "precision": (answer, reference)}
    parts: dict[str, Score] = {}
    for name, (text, source) in ways.items():
        if mode not in (name, "f1"):
            continue
        if blank(text):
            parts[name] = Score.not_applicable("no_claims", "There is no claim to compare.")
        else:
            sources = () if blank(source) else (source,)
            parts[name] = share_supported(
                (yield ClaimsQuestion(question, text, sources, True, history=history))
            )
    details = {
        "mode": mode,
        **{n: {"score": part.value, **part.details} for n, part in parts.items()},
    }
    deciding = next((part for part in parts.values() if not part.value), None)
    if deciding or mode != "f1":
        return replace(deciding or parts[mode], details=details)
    recall, precision = (part.value or 0.0 for part in parts.values())
    explanation = f"Recall {recall:.2f}, precision {precision:.2f}."
    return Score(harmonic_mean([recall, precision]), explanation, details)
