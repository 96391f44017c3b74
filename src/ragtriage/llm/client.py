"""One endpoint, shared by many threads. It retries what can pass, and stops on what cannot."""

from __future__ import annotations

import json
import logging
import math
import os
import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import openai

from ragtriage.errors import UserError
from ragtriage.llm import faults
from ragtriage.llm.limits import Breaker, Pace
from ragtriage.llm.replies import RequestFailed
from ragtriage.settings import Endpoint

log = logging.getLogger(__name__)

_ATTEMPTS = 6
_ATTEMPTS_WHEN_BUSY = 10
_FIRST_BACKOFF = 0.2
_LONGEST_PAUSE = 300
_CONNECT_SECONDS = 4
# Parameters that some servers reject, and what to send in their place.
_FALLBACKS: dict[str, str | None] = {
    "max_tokens": "max_completion_tokens",
    "temperature": None,
    "json_schema": "json_object",
    "json_object": None,
}


@dataclass
class Usage:
    """What the requests behind one verdict cost. Tokens stay None if the server reports none."""

    requests: int = 0
    seconds: float = 0.0
    prompt_tokens: int | None = None
    completion_tokens: int | None = None

    def add(self, reported: Any) -> None:
        for name in ("prompt_tokens", "completion_tokens"):
            if isinstance(reported, dict) and isinstance(reported.get(name), int):
                setattr(self, name, (getattr(self, name) or 0) + reported[name])


class Client:
    """`section` is the prefix of this endpoint's settings, for messages that say what to change."""

    def __init__(self, endpoint: Endpoint, section: str, api_key: str | None = None) -> None:
        for name in ("model", "base_url"):
            if not getattr(endpoint, name):
                raise UserError(f"This endpoint has no default {name}: set {section}.{name}.")
        self.breaker = Breaker()
        self._endpoint, self._section = endpoint, section
        self._key = (api_key or os.environ.get(endpoint.api_key_env or "", "")).strip()
        self._pace = Pace(endpoint.requests_per_minute)
        self._rejected: set[str] = set()
        self._openai = openai.OpenAI(
            base_url=endpoint.base_url,
            api_key=self._key or "none",  # given none, the client would send OPENAI_API_KEY
            max_retries=0,
            timeout=openai.Timeout(endpoint.timeout, connect=_CONNECT_SECONDS),
        )
        if endpoint.api_key_env != "OPENAI_API_KEY":
            self._openai.organization = self._openai.project = None

    def chat(self, system: str, user: str, schema: dict[str, Any] | None, usage: Usage) -> str:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        strict = {
            "type": "json_schema",
            "json_schema": {"name": "verdict", "strict": True, "schema": schema},
        }
        return self.complete(messages, strict if schema else None, usage)

    def complete(
        self, messages: list[dict[str, str]], form: dict[str, Any] | None, usage: Usage
    ) -> str:
        """The text of the reply. `form` is the response_format, which is weakened if it is refused."""
        choice = self._send("/chat/completions", lambda: self._body(messages, form), _choice, usage)
        message, finish = choice["message"], choice.get("finish_reason")
        if finish == "content_filter" or message.get("refusal"):
            why = self._scrubbed(str(message.get("refusal") or "content filter"))[:200]
            raise RequestFailed("refused", f"the model would not answer: {why}")
        if finish == "length":
            cap = f"{self._section}.max_tokens ({self._endpoint.max_tokens})"
            raise RequestFailed("token_cap", f"the reply was cut at the token cap, {cap}")
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(str(p.get("text", "")) for p in content if isinstance(p, dict))
        return self._scrubbed(str(content))

    def embed(self, texts: list[str], usage: Usage) -> list[list[float]]:
        def read(reply: Any) -> list[list[float]]:
            ordered = sorted(reply["data"], key=lambda entry: entry.get("index") or 0)
            vectors = [[float(number) for number in entry["embedding"]] for entry in ordered]
            sound = all(0 < math.hypot(*vector) < math.inf for vector in vectors)
            if not sound or len(vectors) != len(texts) or len(set(map(len, vectors))) != 1:
                raise ValueError
            return vectors

        body = {"model": self._endpoint.model, "input": texts}
        return list(self._send("/embeddings", lambda: body, read, usage))

    def _body(self, messages: list[dict[str, str]], form: dict[str, Any] | None) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._endpoint.model, "messages": messages}
        for parameter in ("max_tokens", "temperature"):
            value, name = getattr(self._endpoint, parameter), self._accepted(parameter)
            if name and value is not None:
                body[name] = value
        if form and (kind := self._accepted(form["type"])):
            body["response_format"] = form if kind == form["type"] else {"type": kind}
        return body

    def _accepted(self, name: str | None) -> str | None:
        while name is not None and name in self._rejected:
            name = _FALLBACKS[name]
        return name

    def _send(
        self,
        path: str,
        body: Callable[[], dict[str, Any]],
        read: Callable[[Any], Any],
        usage: Usage,
    ) -> Any:
        self._check_key()
        failures = refusals = 0
        while True:
            self.breaker.wait(self._pace.reserve())
            sent, started, pause = body(), time.perf_counter(), None
            usage.requests += 1
            try:
                reply = json.loads(self._openai.post(path, body=sent, cast_to=bytes))
                result = read(reply)
            except openai.APIStatusError as error:
                fault, trouble = (
                    faults.classify(error),
                    self._scrubbed(faults.message_of(error))[:300],
                )
                if fault in ("request", "down") and self._adapted(sent, error):
                    continue
                self._raise_unless_passing(fault, trouble)
                pause = faults.retry_after(error)
                refusals += fault == "busy"
                failures += fault != "busy"
                weight = 1
            except openai.APIConnectionError as error:
                slow = time.perf_counter() - started >= self._endpoint.timeout
                trouble = self._scrubbed(str(error.__cause__ or error))[:200]
                trouble = f"no reply within {self._section}.timeout" if slow else trouble
                failures, weight = failures + 1, 1 if slow else 8
                if not (slow or self.breaker.has_worked) and "Connect" in repr(error.__cause__)[:8]:
                    failures += 2  # nothing has ever answered there: one more try is enough
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                failures, trouble, weight = failures + 1, "the reply is not in the OpenAI format", 1
            else:
                usage.seconds += time.perf_counter() - started
                usage.add(reply.get("usage"))
                self.breaker.succeeded()
                return result
            if failures >= _ATTEMPTS or refusals >= _ATTEMPTS_WHEN_BUSY:
                self.breaker.failed(self._unusable(trouble), weight)
                raise RequestFailed("request_failed", f"the request kept failing: {trouble}")
            self._back_off(failures + refusals, pause)

    def _back_off(self, attempts: int, pause: float | None) -> None:
        if pause is None:
            self.breaker.wait(
                min(30, _FIRST_BACKOFF * 2 ** (attempts - 1)) * random.uniform(0.5, 1)
            )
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

    def _raise_unless_passing(self, fault: faults.Fault, said: str) -> None:
        endpoint, section = self._endpoint, self._section
        remedies = {
            "billing": "Add credit to the account and run again; finished work is kept.",
            "key": f"Check the key in {endpoint.api_key_env}."
            if endpoint.api_key_env
            else f"Set {section}.api_key_env to the variable that holds its key.",
            "model": f"Check {section}.model, which is {endpoint.model!r}.",
            "address": f"Check {section}.base_url, which usually ends in /v1, and {section}.model.",
        }
        if fault in remedies:
            raise self.breaker.trip(
                f"{endpoint.base_url} answered {said.rstrip('.')}. {remedies[fault]}"
            )
        if fault == "request":
            self.breaker.failed(self._unusable(said))
        reasons = {"overflow": "context_overflow", "filter": "refused", "request": "request_failed"}
        if fault in reasons:
            raise RequestFailed(reasons[fault], said)

    def _adapted(self, sent: dict[str, Any], error: openai.APIStatusError) -> bool:
        """Note a parameter that the server named in its refusal, so that it is not sent again."""
        said = f"{error.param} {faults.message_of(error)}"
        named = [name for name in ("max_tokens", "temperature") if name in sent and name in said]
        if "response_format" in sent and re.search(
            r"response.format|json.schema|json.object", said
        ):
            named.append(sent["response_format"]["type"])
        if not named or error.status_code not in (400, 422, 501):
            return False
        if named[0] not in self._rejected and named[0] != "max_tokens":
            log.warning("%s does not accept %s; going on without.", self._endpoint.model, named[0])
        self._rejected.add(named[0])
        return True

    def _unusable(self, trouble: str) -> str:
        return (
            f"Cannot get answers from {self._endpoint.base_url}: {trouble.rstrip('.')}. Check that "
            f"the server is up and {self._section}.base_url is right; finished work is kept."
        )

    def _scrubbed(self, text: str) -> str:
        # A short placeholder such as "x" is no secret, and replacing it would garble replies.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _choice(reply: Any) -> Any:
    choice = reply["choices"][0]
    if not isinstance(choice, dict):
        raise TypeError
    choice["message"] = {} if choice.get("finish_reason") == "content_filter" else choice["message"]
    if not isinstance(choice["message"], dict):
        raise TypeError
    return choice
