"""How often a cascade's interval holds what its LLM would have said of all the items.

python -m benchmarks.simulate_cascade [SEED [TRIALS]]

The scores are simulated. The choice of rows and the estimate are the product's own.
"""

from __future__ import annotations

import sys
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

from ragtriage.analysis.cascade import estimate
from ragtriage.config.composing import load_settings
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.scoring.cascade import SAMPLE, chosen
from ragtriage.scoring.tables import Scored

_DEFAULT = load_settings({"judge": "cascade"}).judge


class Setting(NamedTuple):
    """The LLM passes the share `good`. With the chance `overconfidence`, the local judge is sure
    that a bad answer is good. Each question has that many `answers`, which tend to be alike."""

    items: int
    good: float
    overconfidence: float
    answers: int


def coverage(setting: Setting, trials: int, seed: int) -> tuple[float, float]:
    """The share of intervals that hold the truth, and their mean width."""
    rng = np.random.default_rng(seed)
    found = [one for _ in range(trials) if (one := _trial(setting, rng))]
    covered, width = np.mean(found, axis=0)
    return float(covered), float(width)


def _trial(setting: Setting, rng: np.random.Generator) -> tuple[bool, float] | None:
    """None if the sample has too few questions for an interval."""
    count = setting.items
    question = np.arange(count) // setting.answers
    llm = rng.random(count) < rng.beta(2 * setting.good, 2 * (1 - setting.good), count)[question]
    odds = rng.normal(np.where(llm, 0.8, -0.8), 1.25)
    odds[~llm & (rng.random(count) < setting.overconfidence)] = 3
    ids = [f"{name:x}" for name in rng.integers(1 << 62, size=count)]
    local = pl.DataFrame({"id": ids, "score": 1.0 * (odds > 0), "confidence": expit(abs(odds))})
    local = local.with_columns(
        metric=pl.lit(strict_faithfulness.name),
        reason=pl.lit(None, pl.String),
        details=pl.lit("{}"),
        call_ids=pl.concat_list("id"),
    )
    asked = Scored(local, local.select("id"))
    sent, drawn = chosen(local, asked, [strict_faithfulness], _DEFAULT.share, _DEFAULT.sample)
    why = np.array([sent.get((id, strict_faithfulness.name), "") for id in ids])
    rows = {
        "group": question,
        "drawn": [id in drawn for id in ids],
        "said": np.where(why != "", llm, local["score"]),
        "unsampled": np.where((why != "") & (why != SAMPLE), llm, local["score"]),
    }
    found = estimate(pl.DataFrame(rows))
    low, high = found["ci_low"], found["ci_high"]
    return None if low is None else (low <= llm.mean() <= high, high - low)


def main(seed: int = 1, trials: int = 500) -> None:
    shares = []
    for values in product((100, 1000), (0.5, 0.8, 0.95), (0, 0.3), (1, 5)):
        covered, width = coverage(Setting(*values), trials, seed)
        shares.append(covered)
        print(f"{Setting(*values)}: covers {covered:.1%}, width {width:.2f}", flush=True)
    print(f"lowest {min(shares):.1%}, mean {np.mean(shares):.1%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
