"""Sending requests as they come, from many threads: at a pace, with retries, and through outages."""

from __future__ import annotations

import json
import logging
import math
import random
import time
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from ragtriage.base.messages import Message
from ragtriage.llm.account import Account
from ragtriage.llm.breaker import Breaker
from ragtriage.llm.dialect import Dropped, Wanted
from ragtriage.llm.failures import RequestFailed
from ragtriage.llm.faults import Refusal
from ragtriage.llm.pace import Pace
from ragtriage.llm.sender import Answer, Garbled, Reader, answer_in

if TYPE_CHECKING:
    import openai

log = logging.getLogger(__name__)

_ATTEMPTS = 6
_PATIENT_ATTEMPTS = 22  # the waits between them add up to over two minutes
_ATTEMPTS_BEFORE_SAYING = 4
_FIRST_BACKOFF = 0.2
_LONGEST_BACKOFF = 50  # times the first
_LONGEST_PAUSE = 300
_UNAVAILABLE = (502, 503, 504, 529)


@dataclass
class _Setback(Exception):
    """A failed attempt that the next may get past. It uses up so many `attempts`."""

    trouble: str
    attempts: int = 1
    pause: float | None = None
    is_busy: bool = False
    is_error: bool = False
    is_unavailable: bool = False
    is_unreachable: bool = False


class Connection:
    def __init__(self, account: Account, breaker: Breaker) -> None:
        self._account, self._breaker = account, breaker
        endpoint = account.endpoint
        limits = (endpoint.requests_per_minute, endpoint.tokens_per_minute)
        is_shared = endpoint.tokens_per_minute is not None
        self._pace = (
            _shared_pace(endpoint.base_url, endpoint.model, *limits) if is_shared else Pace(*limits)
        )
        self._last_answered = -math.inf  # when the latest request to be answered was sent
        self._is_given_up = False
        self._said: set[str] = set()

    def send(self, wanted: Wanted, dropped: Dropped, read: Reader) -> Answer:
        """While no other request gets through either, a failure is the server's and not this one's.

        An error such as a 500 may be this one's, so one other that gets through settles it.
        """
        # Making it takes a second, in which the turns of several threads would come due together.
        client = self._account.openai
        own_failures, waits, failing_since = 0, 0, math.inf
        while True:
            turn = self._pace.turn(wanted.tokens(), self._breaker.wait)
            try:
                answer = self._attempt(client, wanted, dropped, read)
            except _Setback as raised:
                setback = raised
            else:
                self._pace.answered(turn)
                self._last_answered, self._is_given_up = max(self._last_answered, turn.at), False
                self._said.discard("outage")
                return answer
            self._check_pause(setback.pause)
            may_be_an_outage = setback.is_unavailable or (self._has_answered and setback.is_error)
            is_outage = may_be_an_outage and self._last_answered < failing_since
            now = time.monotonic()
            failing_since = now if setback.is_unavailable else min(failing_since, now)
            if (setback.is_busy or is_outage) and not self._is_given_up:
                waits += 1
            else:
                own_failures += setback.attempts
            if max(waits, self._pace.refusals_in_a_row) >= _PATIENT_ATTEMPTS:
                self._is_given_up = True
            if own_failures >= _ATTEMPTS or waits >= _PATIENT_ATTEMPTS:
                raise self._given_up(setback, has_waited=waits >= _PATIENT_ATTEMPTS)
            if setback.is_busy:
                self._say("limit", "is at its rate limit, so the run slows down.")
                self._pace.refused(turn, _backoff(self._pace.refusals_in_a_row, setback.pause))
                continue
            if waits >= _ATTEMPTS_BEFORE_SAYING:
                waiting = "The run waits for it, for two minutes at least."
                self._say("outage", Message("is not answering (", setback.trouble, f"). {waiting}"))
            self._breaker.wait(_backoff(waits + own_failures - 1, setback.pause))

    def _attempt(
        self, client: openai.OpenAI, wanted: Wanted, dropped: Dropped, read: Reader
    ) -> Answer:
        import openai

        started = time.perf_counter()
        try:
            content = client.post(wanted.path, body=wanted.without(dropped), cast_to=bytes)
            answer = answer_in(json.loads(content), wanted, dropped, read)
            return answer._replace(seconds=time.perf_counter() - started)
        except openai.APIStatusError as error:
            refusal = refusal_of(error, wanted.prompt)
        except openai.APIConnectionError as error:
            raise self._unanswered(error, time.perf_counter() - started) from None
        except (ValueError, RecursionError):
            refusal = Garbled()
        except Refusal as inside:
            refusal = inside
        if refusal.fault not in ("busy", "down") or refusal.blames_a_parameter:
            raise refusal
        raise _Setback(
            self._account.quoted(refusal),
            pause=refusal.pause,
            is_busy=refusal.fault == "busy",
            is_error=refusal.fault == "down",
            is_unavailable=refusal.status in _UNAVAILABLE,
        )

    def _unanswered(self, error: openai.APIConnectionError, seconds: float) -> _Setback:
        timeout = self._account.endpoint.timeout
        if timeout and seconds >= timeout:
            return _Setback(Message("no reply within ", self._account.setting("timeout")))
        trouble = self._account.quoted(error.__cause__ or error)
        if type(error.__cause__).__name__.startswith("Connect") and not self._has_answered:
            # Nothing listens there, and nothing did. One more try is enough.
            return _Setback(trouble, _ATTEMPTS // 2, is_unreachable=True)
        return _Setback(trouble, is_unavailable=True, is_unreachable=True)

    @property
    def _has_answered(self) -> bool:
        return self._last_answered > -math.inf

    def _given_up(self, setback: _Setback, has_waited: bool) -> RequestFailed:
        url, address = self._account.endpoint.base_url, self._account.setting("base_url")
        remedy = (". Check that the server is up and ", address, " is right.")
        self._breaker.failed(
            Message(f"Cannot get answers from {url}: ", setback.trouble, remedy),
            setback.is_unreachable or has_waited or self._is_given_up,
        )
        return RequestFailed("request_failed", f"the request kept failing: {setback.trouble}")

    def _check_pause(self, pause: float | None) -> None:
        if pause is not None and pause > _LONGEST_PAUSE:
            raise self._breaker.trip(
                Message(
                    f"{self._account.endpoint.base_url} asks for a pause of {pause:.0f} s. Wait it "
                    "out, and set a lower ",
                    self._account.setting("requests_per_minute"),
                    ".",
                )
            )

    def _say(self, topic: str, text: str) -> None:
        if topic not in self._said:
            self._said.add(topic)
            log.warning(Message(self._account.quoted(self._account.endpoint.base_url), " ", text))


def refusal_of(error: openai.APIStatusError, prompt: str = "") -> Refusal:
    retry_after = error.response.headers.get("retry-after", "")
    return Refusal(error.status_code, error.body or error.response.text, prompt, retry_after)


def _backoff(earlier: int, asked_for: float | None) -> float:
    ours = _FIRST_BACKOFF * min(2.0**earlier, _LONGEST_BACKOFF) * random.uniform(0.8, 1)
    return max(ours, asked_for or 0.0)


@cache
def _shared_pace(
    base_url: str, model: str, requests_per_minute: float | None, tokens_per_minute: float
) -> Pace:
    """A minute's tokens outlast one client, as when a worker goes on to its next partition."""
    return Pace(requests_per_minute, tokens_per_minute)
