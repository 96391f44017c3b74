"""The parts of the local judge, each of which can be trained and measured without the rest."""

from __future__ import annotations

from typing import NamedTuple

from ragtriage.judges.local.profile import OF_A_CLAIM, OF_A_NEED, TAGGERS


class Part(NamedTuple):
    """Its heads, the decisions that weigh their outputs, and the metrics that rest on those."""

    tasks: tuple[str, ...]
    decisions: tuple[str, ...]
    metrics: tuple[str, ...]


_CHECKING = Part(
    OF_A_CLAIM,
    ("claim", "reference", "verdict"),
    ("strict_faithfulness", "citation_precision", "factual_correctness"),
)
_CLAIMS = _CHECKING._replace(tasks=("roles", *_CHECKING.tasks))
_NEEDS = Part(
    ("asking", "lists", *OF_A_NEED),
    ("passage", "answer", "unrelated"),
    ("retrieval_coverage", "retrieval_relevance", "answer_completeness", "answer_relevance"),
)
_CLARITY = Part(("word_order",), (), ("clarity",))
PARTS = {"claims": _CLAIMS, "support": _CHECKING, "needs": _NEEDS, "clarity": _CLARITY}
WHOLE = Part(*(sum(each, ()) for each in zip(_CLAIMS, _NEEDS, _CLARITY, strict=True)))
WITHOUT_FOLDS = (*TAGGERS, "word_order")  # they learn from no label that a figure is held against
