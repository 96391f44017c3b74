"""When a request may go: by the limits that the user gave, and by those that the server shows."""

from __future__ import annotations

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

_MINUTE = 60.2  # a request reaches the server a little after its turn
_REMEMBERED_SECONDS = 150
_LONGEST_PROBE = 1.0  # seconds for which one request tries alone, after a refusal
_GROWTH = 0.0002
_MOST_GROWTH = 10.0  # as a logarithm
_LEAST_RATE = 20.0  # tokens a second


@dataclass
class Turn:
    at: float
    tokens: int
    was_refused: bool = False


class Pace:
    """All threads share one, so a 429 slows the run as a whole.

    The server's allowance is used up at each spell of refusals. So what it took between two spells
    is its limit, whether or not it states one. The pace starts there, and rises until the next.
    """

    def __init__(
        self,
        requests_per_minute: float | None,
        tokens_per_minute: float | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.refusals_in_a_row = 0
        self._gap = 60 / requests_per_minute if requests_per_minute else 0.0
        self._tokens_per_minute, self._clock = tokens_per_minute, clock
        self._turns: deque[Turn] = deque()
        self._spells: deque[float] = deque()  # when each began
        self._rate, self._answered_since = math.inf, 0
        self._pause = 0.0
        self._resume = self._last_refusal = -math.inf
        self._queue, self._lock = threading.Lock(), threading.Lock()

    def turn(self, tokens: int, wait: Callable[[float], None]) -> Turn:
        """Wait for it. One thread waits at a time, so that small requests cannot starve a large one."""
        with self._queue:
            wait(0)
            while (delay := self._due(tokens) - self._clock()) > 0:
                wait(delay)
            with self._lock:
                self._turns.append(turn := Turn(self._clock(), tokens))
                while self._turns[0].at < turn.at - _REMEMBERED_SECONDS:
                    self._turns.popleft()
            return turn

    def answered(self, turn: Turn) -> None:
        with self._lock:
            if turn.at > self._last_refusal:
                self.refusals_in_a_row = 0
                self._answered_since += 1

    def refused(self, turn: Turn, pause: float) -> None:
        """Requests that were in flight together are one piece of news."""
        with self._lock:
            now, turn.was_refused = self._clock(), True
            self._resume = max(self._resume, now + pause)
            if turn.at > self._last_refusal:
                self._last_refusal, self._pause = now, pause
                self.refusals_in_a_row += 1
                if self.refusals_in_a_row == 1:
                    self._rate, self._answered_since = self._measured_rate(now), 0
                    self._spells.append(now)

    def _measured_rate(self, now: float) -> float:
        """The first spell shows no limit, since it ends a burst on a saved-up allowance."""
        while self._spells and self._spells[0] < now - _REMEMBERED_SECONDS:
            self._spells.popleft()
        since = self._spells[0] if self._spells else self._turns[0].at
        taken = sum(t.tokens for t in self._turns if t.at >= since and not t.was_refused)
        return max(taken / (now - since), _LEAST_RATE) if taken and now > since else math.inf

    def _due(self, tokens: int) -> float:
        with self._lock:
            if not self._turns:
                return self._resume
            rate = self._rate * math.exp(min(_GROWTH * self._answered_since**2, _MOST_GROWTH))
            probing = min(self._pause, _LONGEST_PROBE) if self.refusals_in_a_row else 0.0
            spaced = self._turns[-1].at + max(self._gap, tokens / rate, probing)
            return max(self._resume, spaced, self._room_at(tokens))

    def _room_at(self, tokens: int) -> float:
        """When the last minute's tokens leave room for these. A larger request gets a minute alone."""
        if self._tokens_per_minute:
            for turn in reversed(self._turns):
                tokens += 0 if turn.was_refused else turn.tokens
                if tokens > self._tokens_per_minute:
                    return turn.at + _MINUTE
        return -math.inf
