"""A short run of benchmarks/simulate.py, on a seed that nothing was tuned on."""

import pytest

from benchmarks import simulate
from benchmarks.simulated import Setting

SEED, TRIALS = 7, 400


@pytest.mark.parametrize("setting", list(simulate.settings(SEED, how_many=10)), ids=str)
def test_intervals_cover_and_an_unchanged_system_is_seldom_stopped(setting):
    assert min(simulate.interval_coverage(setting, TRIALS, SEED).values()) >= 0.92
    assert simulate.gate_failures(setting, TRIALS, SEED) <= 0.07


def test_a_score_that_is_now_and_then_absent_raises_few_alarms():
    flickering = Setting(25, 0.9, steady=1.0, refusals=0, errors=0)
    assert 0 < simulate.gate_failures(flickering, TRIALS, SEED) <= 0.07


def test_an_unchanged_system_is_seldom_called_better_or_worse():
    assert 0 < max(simulate.comparisons_flagged(Setting(50, 0.8), TRIALS, SEED).values()) <= 0.07


def test_a_real_fall_is_caught():
    assert simulate.gate_failures(Setting(100, 0.9), 100, SEED, spoiled=0.2) > 0.9
