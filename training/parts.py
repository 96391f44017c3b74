"""The two parts of the local judge, each of which can be trained and measured without the other."""

from __future__ import annotations

from typing import NamedTuple


class Part(NamedTuple):
    """Its heads, the decisions that weigh their outputs, and the metrics that rest on those."""

    tasks: tuple[str, ...]
    decisions: tuple[str, ...]
    metrics: tuple[str, ...]


PARTS = {
    "claims": Part(
        ("roles", "support"),
        ("claim", "reference", "verdict"),
        ("strict_faithfulness", "citation_precision", "factual_correctness"),
    ),
    "needs": Part(
        ("meeting", "rereading"),
        ("passage", "answer", "unrelated"),
        ("retrieval_coverage", "retrieval_relevance", "answer_completeness", "answer_relevance"),
    ),
}
WHOLE = Part(*(first + second for first, second in zip(*PARTS.values(), strict=True)))
