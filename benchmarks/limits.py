"""The LLM judge against a rate limit and through an outage, on a scripted server in real time.

python -m benchmarks.limits

The cases mostly wait, so they run side by side.
"""

from __future__ import annotations

import json
import math
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ragtriage
from benchmarks.harness import benchmark_items
from tests.scripted import Server, error

TOKENS_A_MINUTE, OUTAGE_SECONDS, DELAY = 90_000, 90, 0.25


class Bucket:
    """An allowance that refills steadily, and holds so many seconds' worth."""

    def __init__(self, tokens_a_minute: int, seconds: float = 60) -> None:
        self._rate = tokens_a_minute / 60
        self.saved = self._level = self._rate * seconds
        self._at = -math.inf

    def wait_for(self, tokens: int, now: float) -> float:
        """The seconds until there is room. If that is 0, the tokens are taken."""
        self._level, self._at = min(self.saved, self._level + (now - self._at) * self._rate), now
        if tokens > self._level:
            return (tokens - self._level) / self._rate
        self._level -= tokens
        return 0


class Window:
    """So many tokens in any 60 seconds."""

    saved = 0

    def __init__(self, tokens_a_minute: int) -> None:
        self._limit = tokens_a_minute
        self._taken: list[tuple[float, int]] = []

    def wait_for(self, tokens: int, now: float) -> float:
        total = tokens
        for at, earlier in reversed(self._taken):
            if (total := total + earlier) > self._limit and at + 60 > now:
                return at + 60 - now
        self._taken.append((now, tokens))
        return 0


def charged(request: Any) -> int:
    """The larger of the prompt, at four characters a token, and the cap."""
    prompt = [request.body["messages"], request.body.get("response_format")]
    return max(len(json.dumps(prompt)) // 4, int(request.body["max_tokens"]))


def limited(items: Path, limit: Bucket | Window, says_when: bool, stated: int | None) -> str:
    taken = []
    with Server(DELAY) as server:

        def script(request: Any) -> Any:
            with server.lock:
                wait = limit.wait_for(charged(request), time.monotonic())
            if not wait:
                return taken.append(charged(request))
            return error(
                429, "Slow down.", {"Retry-After": str(math.ceil(wait))} if says_when else {}
            )

        server.script = script
        errors, seconds = _scored(items, server, tokens_per_minute=stated)
    allowed = 60 * (sum(taken) - (0 if stated else limit.saved)) / TOKENS_A_MINUTE
    refused = 1 - len(taken) / len(server.requests)
    case = f"{type(limit).__name__}, Retry-After {says_when}, tokens_per_minute {stated}"
    return f"{case}: {errors} errors, {refused:.1%} refused, {seconds / allowed:.2f} of {allowed:.0f} s"


def through_an_outage(items: Path, begins_at: int) -> str:
    with Server(DELAY) as server:

        def script(request: Any) -> Any:
            since = [one.at for one in server.requests[begins_at : begins_at + 1]]
            is_down = since and 0 <= request.at - since[0] < OUTAGE_SECONDS
            return error(503, "Unavailable.") if is_down else None

        server.script = script
        errors, seconds = _scored(items, server)
    return (
        f"{OUTAGE_SECONDS} s of 503 after {begins_at} requests: {errors} errors in {seconds:.0f} s"
    )


def _scored(items: Path, server: Any, **settings: Any) -> tuple[int, float]:
    with tempfile.TemporaryDirectory() as cache:
        run = ragtriage.evaluate(
            items, overrides=server.overrides(**settings) | {"cache.dir": cache}
        )
    seconds = server.requests[-1].at + DELAY - server.requests[0].at
    return run.scores.filter(status="error").height, seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(8) as pool:
        items = benchmark_items(100, Path(folder, "benchmark.jsonl"))
        cases = [
            pool.submit(limited, items, kind(TOKENS_A_MINUTE), says_when, stated)
            for kind in (Bucket, Window)
            for says_when, stated in ((True, None), (False, None), (True, TOKENS_A_MINUTE))
        ]
        cases += [pool.submit(through_an_outage, items, begins_at) for begins_at in (0, 100)]
        for case in cases:
            print(case.result(), flush=True)


if __name__ == "__main__":
    main()
