"""Figures beside the targets that they are meant to reach."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Result(NamedTuple):
    """A figure with neither bound is only reported."""

    measure: str
    value: float
    at_least: float | None = None
    at_most: float | None = None

    @property
    def target(self) -> str:
        if self.at_least is not None:
            return f"{self.at_least:.2f} or more, {_outcome(self.value >= self.at_least)}"
        if self.at_most is not None:
            return f"{self.at_most:.2f} or less, {_outcome(self.value <= self.at_most)}"
        return ""


def as_table(results: Sequence[Result]) -> str:
    rows = (f"| {one.measure} | {one.value:.3f} | {one.target} |" for one in results)
    return "\n".join(["| measure | result | target |", "|---|--:|---|", *rows])


def _outcome(is_met: bool) -> str:
    return "met" if is_met else "missed"
