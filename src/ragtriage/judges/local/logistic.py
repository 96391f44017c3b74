"""Fitting the weights of one of the local judge's decisions, for training and for a user's profile."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ragtriage.judges.local.retrieval import LEAST_TO_CONTEND

Floats = NDArray[np.float64]
Part = Sequence[Mapping[str, float]]  # a claim's features, or those of each chunk for one need
_SUREST = 14.0  # log-odds


class Case(NamedTuple):
    """It passes if at least `needed` of its parts do. That is 1 or more, and no more than it has."""

    parts: Sequence[Part]
    needed: int


class Cases:
    """As arrays, so that trying some weights on them all is quick."""

    def __init__(self, cases: Sequence[Case], names: Sequence[str]) -> None:
        parts = [part for case in cases for part in case.parts]
        rows = [{"bias": 1.0, **features} for part in parts for features in part]
        self._features = np.array([[row[name] for name in names] for row in rows])
        self._first_rows = np.cumsum([0, *map(len, parts[:-1])])
        sizes = [len(case.parts) for case in cases]
        self._case_of_part = np.repeat(np.arange(len(cases)), sizes)
        self._deciding = np.cumsum(sizes) - [case.needed for case in cases]

    def log_odds(self, weights: Floats) -> Floats:
        """Those of each case's deciding part. A part's are as in `chance_that_one_meets`."""
        odds = np.exp((self._features @ weights).clip(-_SUREST, _SUREST))
        contends = odds >= LEAST_TO_CONTEND / (1 - LEAST_TO_CONTEND)
        total, count = (
            np.add.reduceat(one, self._first_rows) for one in (odds * contends, 1.0 * contends)
        )
        best = np.maximum.reduceat(odds, self._first_rows)
        of_parts = np.log(np.where(count > 0, total / np.maximum(count, 1), best))
        deciding: Floats = of_parts[np.lexsort((of_parts, self._case_of_part))][self._deciding]
        return deciding

    def fitted(
        self, is_good: Sequence[bool], counts: Floats, prior: Floats, spread: Floats | float
    ) -> Floats:
        """The likeliest weights, if each lies about `spread` from its `prior`, and each case is
        seen `counts` times."""
        from scipy.optimize import minimize

        signs = np.where(is_good, 1.0, -1.0)

        def loss(steps: Floats) -> float:
            surprises = np.logaddexp(0, -signs * self.log_odds(prior + spread * steps))
            return float(counts @ surprises + steps @ steps / 2)

        # The loss has corners and small jumps, so no gradient is used.
        steps = minimize(loss, np.zeros(len(prior)), method="Powell", options={"ftol": 1e-5}).x
        weights: Floats = np.round(prior + spread * steps, 3)
        return weights
