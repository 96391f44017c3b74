"""The logistic models that turn the networks' outputs into calibrated chances."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from ragtriage.judges.local.answers import in_answer
from ragtriage.judges.local.claims import check_statements
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.retrieval import coverage
from ragtriage.judges.local.statements import VERDICTS, statements
from ragtriage.judges.local.steps import Steps
from training.rows import UNRELATED, Row

Weights = dict[str, dict[str, float]]
_BY_THE_BEST_PART = ("passage",)
_SHRINKAGE = 1e-3


class Case(NamedTuple):
    """A row as one decision saw it, through networks that were not trained on it.

    It is as good as its worst claim, or as its best chunk.
    """

    decision: str
    set: str
    group: str
    is_good: bool
    parts: list[dict[str, float]]


def claim_cases(row: Row, profile: Profile) -> Steps[list[Case]]:
    """A row that failed an exact check says nothing about the networks."""
    checked = yield from check_statements(row.as_claims(), profile)
    if any(check.verdict == "unsupported" and not check.features for _, check in checked):
        return []
    verdicts = [
        check.features for part, check in checked if check.features and part.role in VERDICTS
    ]
    claims = [
        check.features for part, check in checked if check.features and part.role not in VERDICTS
    ]
    decision = "reference" if row.is_a_reference else "claim"
    return _cases(decision, row, claims) or _cases("verdict", row, verdicts)


def passage_cases(row: Row, profile: Profile) -> Steps[list[Case]]:
    covered = yield from coverage(row.need, row.contexts, profile)
    return _cases("passage", row, [finding.features for finding in covered.findings])


def answer_cases(row: Row, profile: Profile) -> Steps[list[Case]]:
    parts = yield from statements(row.text)
    found = yield from in_answer(row.need, parts, profile)
    if not found.window or any(part.role in ("declines", "asks") for part in parts):
        return []
    unrelated = Case("unrelated", row.set, row.group, row.labels == UNRELATED, [found.features])
    return [*_cases("answer", row, [found.features]), unrelated]


def fitted(cases: Sequence[Case], profile: Profile) -> Profile:
    """A decision that has no cases keeps its weights."""
    weights = dict(profile.weights)
    for decision in {case.decision for case in cases}:
        own = [case for case in cases if case.decision == decision]
        weights[decision] = _fit(own, list(weights[decision]), decision in _BY_THE_BEST_PART)
    return profile.model_copy(update={"weights": weights})


def _cases(decision: str, row: Row, parts: list[dict[str, float]]) -> list[Case]:
    return [Case(decision, row.set, row.group, row.is_good, parts)] if parts else []


def _fit(cases: Sequence[Case], names: list[str], by_the_best: bool) -> dict[str, float]:
    """Each set weighs the same, and so do its good and its bad rows."""
    parts = [{"bias": 1.0, **part} for case in cases for part in case.parts]
    features = np.array([[part[name] for name in names] for part in parts])
    starts = np.cumsum([0, *(len(case.parts) for case in cases[:-1])])
    sizes = Counter((case.set, case.is_good) for case in cases)
    shares = np.array([1 / sizes[case.set, case.is_good] / len(sizes) for case in cases])
    signs = np.array([1.0 if case.is_good else -1.0 for case in cases])
    extreme = np.maximum if by_the_best else np.minimum

    def loss(weights: Any) -> float:
        margins = signs * extreme.reduceat(features @ weights, starts)
        return float(shares @ np.logaddexp(0, -margins) + _SHRINKAGE * weights @ weights)

    best = minimize(loss, np.full(len(names), 0.1), method="Powell").x
    return {name: round(float(weight), 3) for name, weight in zip(names, best, strict=True)}
