"""What people's labels add up to for one item, where they overrule the judge."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl

from ragtriage.base.characters import visible
from ragtriage.base.files import digest
from ragtriage.config.settings import Diagnosis
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.runs.labels import OUTCOME, REVIEW, overruling
from ragtriage.scoring.records import Records

OF_CLAIMS = strict_faithfulness.name  # the metric whose claims people can label
MEANINGLESS_FOR_A_REFUSAL = ("off_topic", "incomplete", "wrong_answer", "missing_keyword")
_CLAIM_KEY = re.compile(r"#[0-9a-f]{12}")


def claim_key(text: str) -> str:
    """A claim's name where the user's text must not be kept, as in a baseline."""
    return text if _CLAIM_KEY.fullmatch(text) else f"#{digest(visible(text).split())[:12]}"


class Judged(NamedTuple):
    """What a label's meaning depends on: the keys of the claims that the judge failed or doubted,
    and whether the answer declines or asks back."""

    open_claims: Sequence[str] = ()
    withholds: bool = False


@dataclass
class Ruling:
    """`is_right` is about the answer as a whole. `metrics` holds labels by metric, and `claims` says
    by their keys whether they are supported."""

    is_right: bool | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    claims: dict[str, bool] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict, compare=False)  # of the claims
    # The metrics that a review named as the reason for "wrong", and when.
    reasons: dict[str, datetime] = field(default_factory=dict, compare=False)
    note: str | None = field(default=None, compare=False)

    @property
    def wrong_claims(self) -> list[str]:
        return [self.texts[key] for key, is_right in self.claims.items() if not is_right]

    def label(self, metric: str, records: Records, judged: Judged) -> float | None:
        """Its own label, or the one that follows from the others. A right refusal is not complete."""
        if metric == OF_CLAIMS and self.wrong_claims:
            return 0.0
        if metric in self.metrics:
            return self.metrics[metric]
        cause = records[metric].traits.cause
        if (
            self.is_right
            and cause
            and not (judged.withholds and cause in MEANINGLESS_FOR_A_REFUSAL)
        ):
            return 1.0
        are_cleared = judged.open_claims and all(map(self.claims.get, judged.open_claims))
        return 1.0 if metric == OF_CLAIMS and are_cleared else None

    def add(self, label: Mapping[str, Any], marks: Mapping[str, float]) -> None:
        """It replaces what it contradicts. `marks` are those of the metrics that can fail an answer."""
        metric, value = label["metric"], label["label"]
        self.note = label["note"] or self.note
        if metric == OUTCOME:
            self._add_verdict(value >= 0.5, label["given"], marks)
            return
        if value < marks.get(metric, 0) and self.is_right:
            self.is_right = None
        if label["claim"] is not None:
            key = claim_key(label["claim"])
            self.claims[key], self.texts[key] = value == 1, label["claim"]
            return
        self.metrics[metric] = value
        if label["source"] == REVIEW:
            self.reasons[metric] = label["given"]
        elif self.reasons.pop(metric, None) and value >= marks.get(metric, 0):
            self.is_right = None  # the one reason for calling it wrong is denied
        if metric == OF_CLAIMS and value == 1:
            self._forget_wrong_claims()

    def _add_verdict(self, is_right: bool, given: datetime, marks: Mapping[str, float]) -> None:
        self.is_right = is_right
        for metric in [metric for metric, time in self.reasons.items() if time < given]:
            del self.reasons[metric], self.metrics[metric]
        if is_right:
            self.metrics = {m: v for m, v in self.metrics.items() if v >= marks.get(m, 0)}
            self.reasons.clear()
            self._forget_wrong_claims()

    def _forget_wrong_claims(self) -> None:
        self.claims = {key: is_right for key, is_right in self.claims.items() if is_right}


def deciding_marks(records: Records, limits: Diagnosis) -> dict[str, float]:
    """The pass mark of each metric that can make an item fail."""
    return {name: r.traits.pass_mark(limits) for name, r in records.items() if r.traits.cause}


def rulings_by_content(
    labels: pl.DataFrame, records: Records, limits: Diagnosis
) -> dict[str, Ruling]:
    """Of labels that were given together, that of the whole answer has the last word."""
    marks = deciding_marks(records, limits)
    in_order = overruling(labels).sort("given", pl.col("metric") == OUTCOME, maintain_order=True)
    found: dict[str, Ruling] = defaultdict(Ruling)
    for label in in_order.iter_rows(named=True):
        found[label["content"]].add(label, marks)
    return dict(found)


def corrected(score: float | None, label: float | None, mark: float) -> float | None:
    """A label of 0 or 1 says fail or pass, so a score on that side of the mark stands."""
    if label is None:
        return score
    agrees = score is not None and label in (0, 1) and (score >= mark) == (label == 1)
    return score if agrees else label


def keys_of(claims: Iterable[Mapping[str, Any]]) -> list[str]:
    return [claim_key(claim["claim"]) for claim in claims]
