"""The pace of requests, on a clock that the test moves."""

from random import Random

import pytest

from benchmarks.limits import Bucket, Window
from ragtriage.llm import connection
from ragtriage.llm.pace import Pace

LIMIT = 90_000
SIZES = Random(0).choices([300, 450, 600, 900, 1300], k=400)


def sent(limit, stated=None):
    """The seconds that all the requests take, and how many were refused."""
    now, refused = [0.0], 0
    pace = Pace(None, stated, lambda: now[0])

    def wait(seconds):
        now[0] += seconds + 0.01

    for tokens in SIZES:
        while limit.wait_for(tokens, (turn := pace.turn(tokens, wait)).at):
            wait(0)
            pace.refused(turn, min(0.2 * 2**pace.refusals_in_a_row, 10))
            refused += 1
        pace.answered(turn)
    return now[0], refused


@pytest.mark.parametrize("stated", [None, LIMIT])
@pytest.mark.parametrize(
    "limit", [lambda: Bucket(LIMIT), lambda: Bucket(LIMIT, 5), lambda: Window(LIMIT)]
)
def test_the_pace_settles_at_a_limit(limit, stated):
    seconds, refused = sent(limit(), stated)
    assert refused < 0.1 * len(SIZES)
    assert seconds < 1.2 * 60 * sum(SIZES) / LIMIT


def test_a_stated_limit_is_never_passed():
    assert sent(Window(LIMIT), LIMIT)[1] == 0


def test_the_waits_of_an_outage_last_two_minutes(monkeypatch):
    monkeypatch.setattr(connection.random, "uniform", min)
    assert sum(connection._backoff(n, None) for n in range(connection._PATIENT_ATTEMPTS - 1)) > 120
