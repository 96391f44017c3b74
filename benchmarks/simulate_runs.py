"""How often `compare` and `history` are wrong across many runs, on scores whose truth is known.

python -m benchmarks.simulate_runs [TRIALS]
"""

from __future__ import annotations

import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import product

import numpy as np
import polars as pl

from benchmarks.simulated import METRICS, Setting, System
from ragtriage.analysis.history import Point, history_of
from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.analysis.pairing import Marks
from ragtriage.analysis.standings import TIED, WORSE, places
from ragtriage.config.composing import load_settings
from ragtriage.judges.factory import set_up
from ragtriage.metrics.registry import resolve
from ragtriage.scoring.records import records_of

CONFIGURATIONS, RUNS = 8, 20


def sweep(rng: np.random.Generator, setting: Setting, spoiled: list[float]) -> pl.DataFrame:
    """The places of configurations that share their questions, and are equal but for `spoiled`."""
    system = System(rng, setting)
    passes = {str(number): system.run(share).passes for number, share in enumerate(spoiled)}
    return places(pl.DataFrame(passes), pl.Series(system.question))


def of_equal_runs(rng: np.random.Generator, setting: Setting, trials: int) -> dict[str, float]:
    found = [sweep(rng, setting, [0.0] * CONFIGURATIONS)["standing"] for _ in range(trials)]
    return {
        "sole winner": float(np.mean([TIED not in standing for standing in found])),
        "some run called worse": float(np.mean([WORSE in standing for standing in found])),
    }


def finds_the_best(rng: np.random.Generator, setting: Setting, trials: int) -> float:
    """A fifth of the other configurations' answers are invented."""
    spoiled = [0.0] + [0.2] * (CONFIGURATIONS - 1)
    found = (sweep(rng, setting, spoiled)["standing"] for _ in range(trials))
    return float(np.mean([(standing[1:] == WORSE).all() for standing in found]))


def settles(rng: np.random.Generator, setting: Setting, trials: int) -> float:
    """How often a tie of two runs is settled by as many questions as `compare` asked for. They are
    drawn anew from the first ones, so that the gap is as large as it looked."""
    settled: list[bool] = []
    while len(settled) < trials:
        system = System(rng, setting)
        scores = pl.DataFrame({"a": system.run().passes, "b": system.run(0.1).passes})
        if more := places(scores, pl.Series(system.question))["more_questions"].sum():
            drawn = scores[rng.integers(setting.items, size=setting.items + int(more))]
            settled.append(WORSE in places(drawn, pl.Series(range(drawn.height)))["standing"])
    return float(np.mean(settled))


def drops(rng: np.random.Generator, setting: Setting, spoiled: float, is_paired: bool) -> list[int]:
    """The runs that are marked, where the system is `spoiled` from the eleventh on."""
    settings = load_settings()
    records = records_of(resolve(METRICS), settings.scoring, set_up(settings.judge))
    system, points = System(rng, setting), []
    for number in range(RUNS):
        system = system if is_paired else System(rng, setting)
        scores = system.run(spoiled * (number >= RUNS // 2))
        ids = [f"{0 if is_paired else number}-{item}" for item in range(setting.items)]
        columns = {"id": ids, "group": system.question, PASS_RATE: scores.passes}
        measures = pl.DataFrame(columns | scores.by_metric).fill_nan(None)
        time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)
        marks = {id: Marks(id, [id]) for id in ids}
        point = Point(
            name=str(number),
            scored=time,
            answered=None,
            setup={},
            records=records,
            titles={},
            limits=settings.diagnosis,
            measures=measures,
            diagnoses=pl.DataFrame(),
            errors=0,
            marks=marks,
            made=set(),
        )
        points.append(point)
    return history_of(points).drops["run"].to_list()


def main(trials: int = 1000) -> None:
    rng = np.random.default_rng(0)
    rows = [
        {"items": items, "mean": mean, "steady": steady, "answers": answers}
        | of_equal_runs(rng, Setting(items, mean, steady, answers), trials)
        for items, mean, steady, answers in product((20, 100, 500), (0.7, 0.95), (0.0, 0.8), (1, 2))
    ]
    pl.Config(tbl_rows=-1, tbl_cols=-1)
    print(pl.DataFrame(rows))
    usual = Setting(100, 0.95)
    for items in (100, 300, 1000):
        found = finds_the_best(rng, replace(usual, items=items), trials)
        print(f"{items} items: the best of {CONFIGURATIONS} is the sole winner in {found:.1%}")
    two_best = (sweep(rng, replace(usual, items=500), [0, 0, *[0.3] * 6]) for _ in range(trials))
    alone = np.mean([TIED not in found["standing"] for found in two_best])
    print(
        f"Of two equal configurations far above six others, one is the sole winner in {alone:.1%}"
    )
    print(f"The questions asked for settle a tie in {settles(rng, usual, trials):.1%}")
    for is_paired in (True, False):
        same, fallen = (
            [drops(rng, usual, spoiled, is_paired) for _ in range(trials // 5)]
            for spoiled in (0, 0.25)
        )
        print(
            f"History of {RUNS} runs on {'the same' if is_paired else 'new'} questions: a false drop "
            f"in {np.mean(list(map(bool, same))):.1%}; a quarter invented is marked at once in "
            f"{np.mean([RUNS // 2 + 1 in runs for runs in fallen]):.1%}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
