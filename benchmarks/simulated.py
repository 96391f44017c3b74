"""A RAG system whose scores are drawn at random, so that their truth is known."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ragtriage.analysis.intervals import Floats

METRICS = (
    "strict_faithfulness",
    "answer_relevance",
    "answer_completeness",
    "clarity",
    "retrieval_coverage",
    "retrieval_relevance",
)
ANSWER_METRICS = METRICS[:4]


@dataclass(frozen=True)
class Setting:
    """In each run, an item keeps its usual luck with the chance `steady`."""

    items: int
    mean: float  # of each metric, over the items that answer
    steady: float = 0.7
    answers: int = 1  # to each question
    refusals: float = 0.1
    not_applicable: float = 0.02  # of one metric, anew in each run
    errors: float = 0.01  # of an item, in a run that is not part of the baseline
    runs: int = 2  # in the baseline
    lapses: float = 0.0  # the chance that a refusal is an invention instead, anew in each run


@dataclass(frozen=True)
class Scores:
    """NaN is no score."""

    by_metric: dict[str, Floats]
    passes: Floats
    errored: np.ndarray


class System:
    """Questions of varied difficulty. Half the metrics are pass or fail, and half are shares of
    four. All of an item's metrics share part of their luck."""

    def __init__(self, rng: np.random.Generator, setting: Setting) -> None:
        self.rng, self.setting = rng, setting
        self.question = np.arange(setting.items) // setting.answers
        quality = rng.beta(7 * setting.mean, 7 * (1 - setting.mean), setting.items)
        self.quality = quality[self.question]
        self.usual = self._luck()

    def run(self, spoiled: float = 0.0, in_baseline: bool = False) -> Scores:
        """`spoiled` is the chance that an answer is replaced by an invention."""
        setting = self.setting
        luck = np.where(self._happens(setting.steady), self.usual, self._luck())
        met = luck[:-1] < self.quality
        scores = np.where(np.arange(6)[:, None] % 2, met.mean(axis=1), met[:, 0])
        faithful, relevant, complete, clear, covered, _ = scores
        refuses = luck[-1, 0] < setting.refusals
        faithful[refuses], relevant[refuses], complete[refuses] = np.nan, 0, 0
        clear[self._happens(setting.not_applicable)] = np.nan
        invents = self._happens(spoiled) | (refuses & self._happens(setting.lapses))
        faithful[invents], relevant[invents], complete[invents] = 0, 1, 1
        errored = self._happens(0 if in_baseline else setting.errors)
        scores[:, errored] = np.nan
        answers_well = (faithful == 1) & (relevant >= 0.5) & (complete == 1)
        passes = np.where(refuses & ~invents, covered == 0, answers_well) & (clear >= 0.5)
        return Scores(dict(zip(METRICS, scores, strict=True)), passes.astype(float), errored)

    def _happens(self, chance: float) -> np.ndarray:
        return self.rng.random(self.setting.items) < chance

    def _luck(self) -> Floats:
        """Four draws for each metric and item, and then those that decide on refusing."""
        own = self.rng.random((7, 4, self.setting.items))
        own[:-1] = np.where(self.rng.random(own[:-1].shape) < 0.5, own[0], own[:-1])
        return own
