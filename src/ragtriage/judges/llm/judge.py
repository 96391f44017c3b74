"""Asking a chat model: many questions at once, each request sent once."""

from __future__ import annotations

import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ragtriage.base.files import digest
from ragtriage.base.threads import in_order
from ragtriage.config.settings import JudgeSettings
from ragtriage.judges.cache import Cache
from ragtriage.judges.llm import prompts
from ragtriage.judges.llm.embeddings import Embedder
from ragtriage.judges.llm.verdicts import HANDLERS, Asker
from ragtriage.judges.protocol import Call, CannotJudge, Failed, Question, Verdict
from ragtriage.llm.client import Client
from ragtriage.llm.replies import RequestFailed, parse_reply
from ragtriage.llm.transport import Usage

_HALVINGS = 4


Once = Callable[[str, str, Callable[[Usage], Any], list[Call]], Any]


class _NotCached(Exception):
    pass


class LLMJudge:
    def __init__(self, settings: JudgeSettings, cache: Cache, api_key: str | None = None) -> None:
        self._settings, self._cache = settings, cache
        self._reply_limit = settings.capped().max_tokens
        self._client = Client(settings.capped(), "judge", api_key)
        self._embedder = Embedder(settings, api_key)
        self._in_flight: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def judge(self, questions: Sequence[Question]) -> Iterator[Verdict]:
        """Cached questions are answered on this thread: several would only fight over the GIL."""
        known = [self._from_cache(question) for question in questions]
        rest = [question for question, verdict in zip(questions, known, strict=True) if not verdict]
        fresh = in_order(partial(self._verdict, once=self._once), rest, self._settings.concurrency)
        try:
            with closing(fresh):
                yield from (verdict or next(fresh) for verdict in known)
        except BaseException:
            # So that no thread goes on retrying.
            self._client.breaker.trip("The run was interrupted.")
            raise

    def _from_cache(self, question: Question) -> Verdict | None:
        try:
            return self._verdict(question, self._cached)
        except _NotCached:
            return None

    def _verdict(self, question: Question, once: Once) -> Verdict:
        """A server with less context than the settings say gets the item again in smaller parts."""
        if (handler := HANDLERS.get(type(question))) is None:
            return CannotJudge()
        calls: list[Call] = []
        ask = partial(self._ask, once=once, calls=calls)
        cosines = partial(self._cosines, once=once, calls=calls)
        limit = self._settings.context_tokens - self._reply_limit
        for halvings in range(_HALVINGS + 1):
            try:
                asker = Asker(ask, cosines, limit >> halvings, self._reply_limit)
                return replace(handler(question, asker), calls=tuple(calls))
            except RequestFailed as error:
                failure = error
                if error.reason != "context_overflow" or not (calls and calls[-1].failed):
                    break
        why = str(failure).rstrip(".")
        if failure.reason == "context_overflow" and calls:
            why = "the item overflows the server's context: set judge.context_tokens to its size"
        return Failed(f"The judge failed: {why}.", failure.reason, calls=tuple(calls))

    def _ask(self, request: prompts.Request, once: Once, calls: list[Call]) -> Any:
        key = digest(
            [self._settings.draw, self._reply_limit, request.system, request.user, request.schema]
        )
        return once(key, request.kind, partial(self._validated, request), calls)

    def _cosines(self, text: str, others: list[str], once: Once, calls: list[Call]) -> list[float]:
        def fetch(usage: Usage) -> list[float]:
            vectors = np.array(self._embedded([text, *others], usage))
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            return list((vectors[1:] @ vectors[0]).round(6).tolist())

        return list(once(digest([self._embedder.name, text, others]), "embedding", fetch, calls))

    def _embedded(self, texts: list[str], usage: Usage) -> list[list[float]]:
        return self._embedder.embed(texts, usage)

    def _validated(self, request: prompts.Request, usage: Usage) -> dict[str, Any]:
        def attempt(user: str) -> dict[str, Any]:
            reply = self._client.chat(request.system, user, request.schema, usage)
            return parse_reply(reply, request.schema)

        try:
            return attempt(request.user)
        except RequestFailed as error:
            if error.reason not in ("bad_reply", "token_cap"):
                raise
            fault = "it was too long" if error.reason == "token_cap" else str(error)
            return attempt(prompts.repair(request, fault))

    def _cached(self, key: str, kind: str, fetch: Callable[[Usage], Any], calls: list[Call]) -> Any:
        if not (found := self._cache.get(key)):
            raise _NotCached
        self._client.breaker.has_worked = True
        calls.append(found[1])
        return found[0]

    def _once(self, key: str, kind: str, fetch: Callable[[Usage], Any], calls: list[Call]) -> Any:
        """The cached value, or else the fetched one. A thread with the same key waits for it."""
        with self._lock:
            turn = self._in_flight.setdefault(key, threading.Lock())
        with turn:
            with suppress(_NotCached):
                return self._cached(key, kind, fetch, calls)
            usage = Usage()
            try:
                value = fetch(usage)
            except RequestFailed:
                calls.append(Call(uuid.uuid4().hex, kind, failed=True, **asdict(usage)))
                raise
            calls.append(Call(key, kind, **asdict(usage)))
            self._keep(value, calls[-1])
            return value

    def _keep(self, value: Any, call: Call) -> None:
        self._cache.put(value, call)
