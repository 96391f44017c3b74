"""One endpoint, shared by many threads. It retries what can pass, and stops on what cannot."""

from __future__ import annotations

import json
import os
import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import openai

from ragtriage.base.errors import UserError
from ragtriage.base.scrubbing import scrubbed, secrets_in_url
from ragtriage.config.settings import Endpoint
from ragtriage.llm import faults
from ragtriage.llm.dialect import Dialect
from ragtriage.llm.failures import RequestFailed
from ragtriage.llm.limits import Breaker, Pace

T = TypeVar("T")

_ATTEMPTS = 6
_ATTEMPTS_WHEN_BUSY = 10
_FIRST_BACKOFF = 0.2
_LONGEST_BACKOFF = 30
_LONGEST_PAUSE = 300
_CONNECT_SECONDS = 4
_ROW_REASONS = {"overflow": "context_overflow", "filter": "refused", "request": "request_failed"}


@dataclass
class Usage:
    """What the requests behind one verdict cost. Tokens stay None if the server reports none."""

    requests: int = 0
    seconds: float = 0.0
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None

    def add(self, reported: Any) -> None:
        if not isinstance(reported, dict):
            return
        details = reported.get("completion_tokens_details")
        counts = (details if isinstance(details, dict) else {}) | reported
        for name in ("prompt_tokens", "completion_tokens", "reasoning_tokens"):
            if isinstance(counts.get(name), int):
                setattr(self, name, (getattr(self, name) or 0) + counts[name])


@dataclass
class _Setback(Exception):
    """A failed attempt that the next may get past. It uses up so many of each kind of attempt."""

    trouble: str
    failures: int = 1
    refusals: int = 0
    pause: float | None = None
    unreachable: bool = False


class Transport:
    """`section` is the prefix of this endpoint's settings, for messages that say what to change."""

    def __init__(self, endpoint: Endpoint, section: str, api_key: str | None) -> None:
        for name in ("model", "base_url"):
            if not getattr(endpoint, name):
                raise UserError(f"This endpoint has no default {name}: set {section}.{name}.")
        self.breaker = Breaker()
        self._endpoint, self._section = endpoint, section
        self._key = (api_key or os.environ.get(endpoint.api_key_env or "", "")).strip()
        self._pace = Pace(endpoint.requests_per_minute)
        self._dialect = Dialect()
        self._openai = openai.OpenAI(
            base_url=endpoint.base_url,
            api_key=self._key or "none",  # given none, the client would send OPENAI_API_KEY
            max_retries=0,
            timeout=openai.Timeout(endpoint.timeout, connect=_CONNECT_SECONDS),
        )
        if endpoint.api_key_env != "OPENAI_API_KEY":
            self._openai.organization = self._openai.project = None

    def post(self, path: str, body: dict[str, Any], read: Callable[[Any], T], usage: Usage) -> T:
        """What `read` makes of the reply's JSON. If it raises, the reply counts as garbled."""
        self._check_key()
        failures = refusals = 0
        while True:
            self.breaker.wait(self._pace.reserve())
            try:
                return self._attempt(path, self._dialect.translated(body), read, usage)
            except _Setback as raised:
                setback = raised
            failures, refusals = failures + setback.failures, refusals + setback.refusals
            if failures >= _ATTEMPTS or refusals >= _ATTEMPTS_WHEN_BUSY:
                self.breaker.failed(self._unusable(setback.trouble), setback.unreachable)
                raise RequestFailed(
                    "request_failed", f"the request kept failing: {setback.trouble}"
                )
            self._back_off(failures + refusals, setback.pause)

    def without_key(self, text: str) -> str:
        # A short placeholder such as "x" is no secret, and replacing it would garble replies.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def _scrubbed(self, message: str) -> str:
        return scrubbed(message, [self._key, *secrets_in_url(self._endpoint.base_url)])

    def _attempt(
        self, path: str, sent: dict[str, Any], read: Callable[[Any], T], usage: Usage
    ) -> T:
        started = time.perf_counter()
        usage.requests += 1
        try:
            reply = json.loads(self._openai.post(path, body=sent, cast_to=bytes))
            result = read(reply)
        except openai.APIStatusError as error:
            raise self._refused(sent, error) from None
        except openai.APIConnectionError as error:
            raise self._unanswered(error, time.perf_counter() - started) from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise _Setback("the reply is not in the OpenAI format") from None
        usage.seconds += time.perf_counter() - started
        usage.add(reply.get("usage"))
        self.breaker.succeeded()
        return result

    def _refused(self, sent: dict[str, Any], error: openai.APIStatusError) -> Exception:
        """A refusal ends the run, the row or only the attempt."""
        fault, said = faults.classify(error), self._scrubbed(faults.message_of(error))[:300]
        if fault in ("request", "down") and self._dialect.learn(sent, error):
            return _Setback(said, failures=0, pause=0)
        if remedy := self._remedy(fault):
            where = self._endpoint.base_url
            return self.breaker.trip(f"{where} answered {said.rstrip('.')}. {remedy}")
        if fault == "request":
            self.breaker.failed(self._unusable(said))
        if fault in _ROW_REASONS:
            return RequestFailed(_ROW_REASONS[fault], said)
        busy = fault == "busy"
        return _Setback(said, failures=not busy, refusals=busy, pause=faults.retry_after(error))

    def _unanswered(self, error: openai.APIConnectionError, seconds: float) -> _Setback:
        if self._endpoint.timeout and seconds >= self._endpoint.timeout:
            return _Setback(f"no reply within {self._section}.timeout")
        trouble = self._scrubbed(str(error.__cause__ or error))[:200]
        no_connection = type(error.__cause__).__name__.startswith("Connect")
        # Where nothing has ever answered, one more try is enough.
        failures = _ATTEMPTS // 2 if no_connection and not self.breaker.has_worked else 1
        return _Setback(trouble, failures, unreachable=True)

    def _back_off(self, attempts: int, pause: float | None) -> None:
        if pause is None:
            longest = min(_LONGEST_BACKOFF, _FIRST_BACKOFF * 2 ** (attempts - 1))
            self.breaker.wait(longest * random.uniform(0.5, 1))
        elif pause <= _LONGEST_PAUSE:
            self._pace.pause(pause)
        else:
            raise self.breaker.trip(
                f"{self._endpoint.base_url} asks for a pause of {pause:.0f} s. Run again after "
                f"it, with a lower {self._section}.requests_per_minute; finished work is kept."
            )

    def _check_key(self) -> None:
        variable = self._endpoint.api_key_env
        if variable and not self._key:
            raise self.breaker.trip(
                f"{variable} is not set. Export your key in it, or set "
                f"{self._section}.api_key_env to another variable (null if the server needs no key)."
            )
        if not re.fullmatch(r"[!-~]*", self._key):
            raise self.breaker.trip("The API key holds a space or an odd character: copy it again.")

    def _remedy(self, fault: faults.Fault) -> str | None:
        """What to do about a fault that no retry can get past."""
        section, variable = self._section, self._endpoint.api_key_env
        match fault:
            case "billing":
                return "Add credit to the account and run again; finished work is kept."
            case "key" if variable:
                return f"Check the key in {variable}."
            case "key":
                return f"Set {section}.api_key_env to the variable that holds its key."
            case "model":
                return f"Check {section}.model, which is {self._endpoint.model!r}."
            case "address":
                return f"Check {section}.base_url, which usually ends in /v1, and {section}.model."
        return None

    def _unusable(self, trouble: str) -> str:
        return (
            f"Cannot get answers from {self._endpoint.base_url}: {trouble.rstrip('.')}. Check that "
            f"the server is up and {self._section}.base_url is right; finished work is kept."
        )
