"""Asking a chat model: many questions at once, each request sent once."""

from __future__ import annotations

import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ragtriage.base.files import digest
from ragtriage.base.threads import in_order
from ragtriage.config.settings import JudgeSettings
from ragtriage.judges.cache import Cache, cache_scope
from ragtriage.judges.kinds.asker import Asker, FaultFinder, Reply, Request
from ragtriage.judges.kinds.registry import kind_of
from ragtriage.judges.llm.embeddings import Embedder
from ragtriage.judges.protocol import Call, CannotJudge, Failed, Question, Verdict
from ragtriage.llm.client import Client
from ragtriage.llm.failures import RequestFailed
from ragtriage.llm.replies import parse_reply
from ragtriage.llm.transport import Usage

_HALVINGS = 4


@dataclass
class _Work:
    """The calls behind one verdict. Unless it `may_send`, they must all come from the cache."""

    may_send: bool
    calls: list[Call] = field(default_factory=list)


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
        fresh = in_order(partial(self._verdict, may_send=True), rest, self._settings.concurrency)
        try:
            with closing(fresh):
                yield from (verdict or next(fresh) for verdict in known)
        except BaseException:
            # So that no thread goes on retrying.
            self._client.breaker.trip("The run was interrupted.")
            raise

    def _from_cache(self, question: Question) -> Verdict | None:
        try:
            return self._verdict(question, may_send=False)
        except _NotCached:
            return None

    def _verdict(self, question: Question, may_send: bool) -> Verdict:
        """A server with less context than the settings say gets the item again in smaller parts."""
        if (kind := kind_of(question)) is None:
            return CannotJudge()
        work = _Work(may_send)
        send, cosines = partial(self._reply, work, kind.name), partial(self._cosines, work)
        limit = self._settings.context_tokens - self._reply_limit
        for halvings in range(_HALVINGS + 1):
            try:
                asker = Asker(
                    kind.instructions, send, cosines, limit >> halvings, self._reply_limit
                )
                return replace(kind.ask(question, asker), calls=tuple(work.calls))
            except RequestFailed as error:
                failure = error
                if error.reason != "context_overflow" or not (work.calls and work.calls[-1].failed):
                    break
        why = str(failure).rstrip(".")
        if failure.reason == "context_overflow" and work.calls:
            why = "the item overflows the server's context: set judge.context_tokens to its size"
        return Failed(f"The judge failed: {why}.", failure.reason, calls=tuple(work.calls))

    def _reply(self, work: _Work, kind: str, request: Request) -> Any:
        scope = cache_scope(self._settings)
        key = digest([scope, self._reply_limit, request.system, request.user, request.schema])
        fetch = partial(self._validated, request)
        return self._cached_or_fetched(work, key, kind, fetch, request.fault)

    def _cosines(self, work: _Work, text: str, others: list[str]) -> list[float]:
        def fetch(usage: Usage) -> list[float]:
            vectors = np.array(self._embedded([text, *others], usage))
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            return list((vectors[1:] @ vectors[0]).round(6).tolist())

        key = digest([self._embedder.name, text, others])
        return list(self._cached_or_fetched(work, key, "embedding", fetch, lambda cosines: None))

    def _embedded(self, texts: list[str], usage: Usage) -> list[list[float]]:
        return self._embedder.embed(texts, usage)

    def _validated(self, request: Request, usage: Usage) -> Reply:
        """An unusable reply gets one more attempt, which is told what was wrong."""

        def attempt(user: str) -> Reply:
            text = self._client.chat(request.system, user, request.schema, usage)
            reply = parse_reply(text, request.schema)
            if fault := request.fault(reply):
                raise RequestFailed("bad_reply", fault)
            return reply

        try:
            return attempt(request.user)
        except RequestFailed as error:
            if error.reason not in ("bad_reply", "token_cap"):
                raise
            fault = "it was too long" if error.reason == "token_cap" else str(error)
            repair = f"Your last reply was unusable: {fault}. Reply again, briefly, as described."
            return attempt(f"{request.user}\n\n{repair}")

    def _cached_or_fetched(
        self, work: _Work, key: str, kind: str, fetch: Callable[[Usage], Any], fault: FaultFinder
    ) -> Any:
        """A thread that wants what another is fetching waits for it."""
        if not work.may_send:
            return self._cached(work, key, fault)
        with self._lock:
            turn = self._in_flight.setdefault(key, threading.Lock())
        with turn:
            with suppress(_NotCached):
                return self._cached(work, key, fault)
            usage = Usage()
            try:
                value = fetch(usage)
            except RequestFailed:
                work.calls.append(Call(uuid.uuid4().hex, kind, failed=True, **asdict(usage)))
                raise
            work.calls.append(Call(key, kind, **asdict(usage)))
            self._keep(value, work.calls[-1])
            return value

    def _cached(self, work: _Work, key: str, fault: FaultFinder) -> Any:
        """An earlier release may have kept a reply that this one finds fault with."""
        if not (found := self._cache.get(key)) or fault(found[0]):
            raise _NotCached
        self._client.breaker.has_worked = True
        work.calls.append(found[1])
        return found[0]

    def _keep(self, value: Any, call: Call) -> None:
        self._cache.put(value, call)
