"""The error rates of the corrected mean, of compare and of the gate, on scores of known truth.

python -m benchmarks.simulate
"""

from __future__ import annotations

import numpy as np
import polars as pl

from ragtriage.analysis.agreement import corrected_mean
from ragtriage.analysis.comparison import paired_difference
from ragtriage.analysis.gating import Series, drops
from ragtriage.analysis.intervals import Floats
from ragtriage.config.settings import Stats


class System:
    """Questions of varied difficulty, whose metrics share part of their noise.

    Half the metrics are pass or fail, and half are shares of four. In each run, an item keeps its
    usual luck with chance `steady`.
    """

    def __init__(
        self, rng: np.random.Generator, questions: int, answers: int = 1, steady: float = 0.7
    ) -> None:
        self.rng, self.steady = rng, steady
        self.question = np.repeat(np.arange(questions), answers)
        self.quality = rng.beta(5, 2, questions)[self.question]
        self.usual = self._luck()

    def _luck(self) -> Floats:
        own = self.rng.random((6, 4, len(self.question)))
        return np.where(self.rng.random(own.shape) < 0.5, own[0], own)

    def run(self, drop: float = 0.0) -> Floats:
        """A row of scores for each of six metrics. `drop` lowers the first one's expected mean."""
        redrawn = self.rng.random(len(self.question)) >= self.steady
        met = np.where(redrawn, self._luck(), self.usual) < self.quality
        scores: Floats = np.concatenate([met[:3, 0], met[3:].mean(axis=1)], dtype=float)
        scores[0] *= self.rng.random(len(self.question)) >= drop / (5 / 7)
        return scores


def gate_failures(
    trials: int, questions: int, runs: int, drop: float = 0.0, steady: float = 0.7
) -> float:
    rng, failed = np.random.default_rng(0), 0
    for _ in range(trials):
        system = System(rng, questions, steady=steady)
        before, now = np.stack([system.run() for _ in range(runs)], axis=-1), system.run(drop)
        series = [Series(str(m), before[m], now[m], system.question) for m in range(6)]
        failed += not drops(series)["passed"].all()
    return failed / trials


def comparisons_flagged(trials: int, questions: int, answers: int, metric: int) -> float:
    rng, flagged = np.random.default_rng(0), 0
    for _ in range(trials):
        system = System(rng, questions, answers)
        a, b = system.run()[metric], system.run()[metric]
        pairs = pl.DataFrame(
            {"question_id": system.question, "score_a": a, "score_b": b, "difference": b - a}
        )
        flagged += (
            paired_difference(pairs, Stats(seed=0, resamples=2000))["verdict"] != "within noise"
        )
    return flagged / trials


def corrected_coverage(
    trials: int, labels: int, misses: float, answers: int = 1
) -> tuple[float, float, float]:
    """For 500 items, 70% good, and a judge that passes `misses` of the bad ones and fails 5% of the
    good: the interval's coverage, its width, and the width from the labels alone."""
    rng, found = np.random.default_rng(0), []
    question = np.repeat(np.arange(500 // answers), answers)
    for _ in range(trials):
        good = rng.random(500) < rng.beta(1.4, 0.6, 500)[question]
        score = (rng.random(500) < np.where(good, 0.95, misses)).astype(float)
        label = np.where(rng.permutation(500) < labels, good, np.nan)
        rows = pl.DataFrame({"question_id": question, "score": score, "label": label}).fill_nan(
            None
        )
        (low, high), (plain_low, plain_high) = (
            np.array(corrected_mean(table)[1], dtype=float)
            for table in (rows, rows.with_columns(score=0.0))
        )
        found.append((low <= 0.7 <= high, high - low, plain_high - plain_low))
    covered, width, plain_width = np.mean(found, axis=0)
    return float(covered), float(width), float(plain_width)


def main(trials: int = 1000) -> None:
    for labels in (20, 50, 150):
        for misses, answers in ((0.05, 1), (0.4, 1), (0.4, 5)):
            covered, width, plain = corrected_coverage(trials, labels, misses, answers)
            print(
                f"corrected mean, {labels=} {misses=} {answers=}: "
                f"covers {covered:.1%}, width {width:.2f} for {plain:.2f}"
            )
    for questions, answers in ((20, 1), (20, 5), (100, 1), (500, 1)):
        binary, graded = (
            comparisons_flagged(trials, questions, answers, metric) for metric in (0, 5)
        )
        print(
            f"compare, {questions=} {answers=}: flags {binary:.1%} pass-or-fail, {graded:.1%} graded"
        )
    for questions, runs in ((20, 2), (100, 2), (100, 5), (500, 2)):
        rates = [
            f"{drop}: {gate_failures(trials, questions, runs, drop):.1%}"
            for drop in (0, 0.05, 0.1, 0.2)
        ]
        print(f"gate, {questions=} {runs=}: fails at a drop of {', '.join(rates)}")


if __name__ == "__main__":
    main()
