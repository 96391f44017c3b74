"""The error rates of the intervals, compare, the gate and the corrected mean, on scores of known truth.

python -m benchmarks.simulate [SEED [TRIALS]]

The seed draws the settings as well as the scores. The gate's constants were chosen on seed 0.
"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import count, repeat
from multiprocessing import get_context

import numpy as np
import polars as pl

from benchmarks.simulated import ANSWER_METRICS, METRICS, Scores, Setting, System
from ragtriage.analysis.agreement import corrected_mean
from ragtriage.analysis.comparison import BETTER, WORSE, paired_difference
from ragtriage.analysis.falls import Series, falls
from ragtriage.analysis.intervals import mean_interval, share_interval


def settings(seed: int, how_many: int = 48) -> Iterator[Setting]:
    """The four corners of size and mean, and then settings from all over the range."""
    rng = np.random.default_rng(seed)
    corners = [(items, mean) for items in (12, 500) for mean in (0.5, 0.99)]
    for number in range(how_many):
        drawn = round(12 * (500 / 12) ** rng.random()), round(1 - 0.5 / 50 ** rng.random(), 3)
        items, mean = corners[number] if number < len(corners) else drawn
        yield Setting(
            items,
            mean,
            steady=float(rng.choice([1.0, 0.98, 0.9, 0.7, 0.0])),
            answers=int(rng.choice([1, 1, 5])) if items >= 60 else 1,
            refusals=float(rng.choice([0, 0.05, 0.2])),
            not_applicable=float(rng.choice([0, 0.02, 0.1])),
            errors=float(rng.choice([0, 0.02])),
            runs=int(rng.choice([2, 2, 3, 5])),
            lapses=float(rng.choice([0, 0.05])),
        )


def gate_failures(setting: Setting, trials: int, seed: int, spoiled: float = 0.0) -> float:
    """How often the gate fails. It allows the errors, as with a high --max-errors."""
    rng, failed = np.random.default_rng(seed), 0
    for _ in range(trials):
        system = System(rng, setting)
        before = [system.run(in_baseline=True) for _ in range(setting.runs)]
        now = system.run(spoiled)
        series = [
            Series(
                name,
                np.stack([run.by_metric[name] for run in before], axis=1),
                now.by_metric[name],
                now.errored,
                loses_credit=name in ANSWER_METRICS[1:],
            )
            for name in METRICS
        ]
        passed = np.stack([run.passes for run in before], axis=1)
        passes = Series("pass_rate", passed, now.passes, now.errored)
        failed += not falls(series, passes, system.question)["passed"].all()
    return failed / trials


def interval_coverage(setting: Setting, trials: int, seed: int) -> dict[str, float]:
    """For the pass rate and each mean: how often its interval, where it has one, holds the truth."""
    rng = np.random.default_rng(seed)
    everyone = _figures(System(rng, replace(setting, items=200_000, answers=1)).run())
    truth = {name: np.nanmean(values) for name, values in everyone.items()}
    given: Counter[str] = Counter()
    covered: Counter[str] = Counter()
    for _ in range(trials):
        system = System(rng, setting)
        for name, values in _figures(system.run()).items():
            scored = ~np.isnan(values)
            interval = share_interval if name == "pass_rate" else mean_interval
            low, high = interval(pl.Series(values[scored]), pl.Series(system.question[scored]))
            if low is not None and high is not None:
                given[name] += 1
                covered[name] += low <= truth[name] <= high
    return {name: covered[name] / given[name] for name in given if given[name] >= trials / 2}


def comparisons_flagged(setting: Setting, trials: int, seed: int) -> dict[str, float]:
    """How often each figure of an unchanged system is called better or worse."""
    rng = np.random.default_rng(seed)
    flagged: Counter[str] = Counter()
    for _ in range(trials):
        system = System(rng, setting)
        a, b = _figures(system.run()), _figures(system.run())
        for name in ("pass_rate", *METRICS[:2]):
            columns = {"group": system.question, "score_a": a[name], "score_b": b[name]}
            verdict = paired_difference(pl.DataFrame(columns, nan_to_null=True))["verdict"]
            flagged[name] += verdict in (BETTER, WORSE)
    return {name: count / trials for name, count in flagged.items()}


def _figures(scores: Scores) -> dict[str, np.ndarray]:
    return {"pass_rate": scores.passes, **scores.by_metric}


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
        rows = pl.DataFrame({"group": question, "score": score, "label": label}).fill_nan(None)
        (low, high), (plain_low, plain_high) = (
            np.array(corrected_mean(table)[1], dtype=float)
            for table in (rows, rows.with_columns(score=0.0))
        )
        found.append((low <= 0.7 <= high, high - low, plain_high - plain_low))
    covered, width, plain_width = np.mean(found, axis=0)
    return float(covered), float(width), float(plain_width)


def rates_in(setting: Setting, trials: int, seed: int) -> tuple[list[float], list[float], float]:
    return (
        list(interval_coverage(setting, trials, seed).values()),
        list(comparisons_flagged(setting, trials, seed).values()),
        gate_failures(setting, trials, seed),
    )


def main(seed: int = 1, trials: int = 1000) -> None:
    coverage, flagged, alarms = [], [], []
    chosen = list(settings(seed))
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        found = pool.map(rates_in, chosen, repeat(trials), count(1000 * seed))
        for setting, (covers, flags, alarm) in zip(chosen, found, strict=True):
            coverage += covers
            flagged += flags
            alarms.append(alarm)
            print(
                f"{setting}: covers {min(covers):.1%}, flags {max(flags):.1%}, alarms {alarm:.1%}"
            )
    for what, rates in (
        ("coverage", coverage),
        ("compare flags", flagged),
        ("false alarms", alarms),
    ):
        print(
            f"{what}: lowest {min(rates):.1%}, mean {np.mean(rates):.1%}, highest {max(rates):.1%}"
        )
    flickering = Setting(25, 0.9, steady=1.0, refusals=0, errors=0)
    print(
        f"25 steady items, one metric n/a at random: {gate_failures(flickering, trials, seed):.1%}"
    )
    for items, steady, runs in (
        (20, 0.7, 2),
        (100, 0.7, 2),
        (100, 0.7, 5),
        (500, 0.7, 2),
        (100, 1, 2),
    ):
        setting = Setting(items, 0.9, steady, runs=runs)
        caught = [
            f"{gate_failures(setting, trials, seed, share):.1%}" for share in (0, 0.05, 0.1, 0.2)
        ]
        print(f"gate, {items=} {steady=} {runs=}: with 0, 5, 10 and 20% inventions, fails {caught}")
    for labels in (20, 50, 150):
        for misses, answers in ((0.05, 1), (0.4, 1), (0.4, 5)):
            covered, width, plain = corrected_coverage(trials, labels, misses, answers)
            print(
                f"corrected mean, {labels=} {misses=} {answers=}: "
                f"covers {covered:.1%}, width {width:.2f} for {plain:.2f}"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
