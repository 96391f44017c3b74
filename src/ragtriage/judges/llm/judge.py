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
from ragtriage.base.messages import Message
from ragtriage.base.threads import in_order
from ragtriage.config.settings import JudgeSettings
from ragtriage.judges.cache import Cache, cache_scope
from ragtriage.judges.fitted import Examples
from ragtriage.judges.kinds.asker import Asker, FaultFinder, Reply, Request
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.registry import KINDS
from ragtriage.judges.kinds.schemas import enough_tokens
from ragtriage.judges.llm.embeddings import Embedder
from ragtriage.judges.llm.examples import showing
from ragtriage.judges.llm.spending import accounted
from ragtriage.judges.protocol import Call, CannotJudge, Failed, Question, Verdict
from ragtriage.llm.batch import Batch
from ragtriage.llm.client import Client, CutByThinking, strict
from ragtriage.llm.failures import RequestFailed
from ragtriage.llm.replies import parse_reply
from ragtriage.llm.usage import Usage

_HALVINGS = 4


@dataclass
class _Work:
    """The calls behind one verdict. Unless it `may_send`, they must all come from the cache."""

    may_send: bool
    calls: list[Call] = field(default_factory=list)


class _NotCached(Exception):
    pass


class LLMJudge:
    def __init__(
        self,
        settings: JudgeSettings,
        cache: Cache,
        api_key: str | None = None,
        batch: Batch | None = None,
        examples: Examples | None = None,
        kinds: Sequence[Kind] = KINDS,
    ) -> None:
        self._kinds = {kind.question: kind for kind in kinds}
        self._settings, self._cache, self._examples = settings, cache, examples or {}
        self._reply_limit = settings.capped().max_tokens
        self._client = Client(settings.capped(), "judge", api_key, batch)
        self._embedder = Embedder(settings, api_key, batch)
        self._in_flight: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def judge(self, questions: Sequence[Question]) -> Iterator[Verdict]:
        """Cached questions are answered on this thread: several would only fight over the GIL."""
        known = [self._from_cache(question) for question in questions]
        rest = [question for question, verdict in zip(questions, known, strict=True) if not verdict]
        fresh = in_order(partial(self._verdict, may_send=True), rest, self._settings.concurrency)
        with accounted(self._client, self._settings.price), closing(fresh):
            yield from (verdict or next(fresh) for verdict in known)

    def _from_cache(self, question: Question) -> Verdict | None:
        try:
            return self._verdict(question, may_send=False)
        except _NotCached:
            return None

    def _verdict(self, question: Question, may_send: bool) -> Verdict:
        """A server with less context than the settings say gets the item again in smaller parts."""
        if (kind := self._kinds.get(type(question))) is None:
            return CannotJudge()
        work = _Work(may_send)
        send, cosines = partial(self._reply, work, kind.name), partial(self._cosines, work)
        limit = self._settings.context_tokens - self._reply_limit
        for halvings in range(_HALVINGS + 1):
            try:
                asker = Asker(
                    kind.instructions, send, cosines, limit >> halvings, self._reply_limit
                )
                asker = showing(self._examples.get(kind.name, ()), asker)
                return replace(kind.ask(question, asker), calls=tuple(work.calls))
            except RequestFailed as error:
                failure = error
                if error.reason != "context_overflow" or not any(c.failed for c in work.calls):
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
        """An unusable reply gets one more attempt, which is told what was wrong and has the whole cap."""

        def attempt(user: str, cap: int | None = None) -> Reply:
            messages = [
                {"role": "system", "content": request.system + request.shape},
                {"role": "user", "content": user},
            ]
            text = self._client.complete(messages, strict(request.schema), usage, cap)
            reply = parse_reply(text, request.schema)
            if fault := request.fault(reply):
                raise RequestFailed("bad_reply", fault)
            self._client.breaker.succeeded()
            return reply

        try:
            return attempt(request.user, enough_tokens(request.schema))
        except RequestFailed as error:
            if not _may_be_repaired(error):
                raise
            fault = "it was too long" if error.reason == "token_cap" else str(error)
        repair = f"Your last reply was unusable: {fault}. Reply again, briefly, as described."
        try:
            return attempt(f"{request.user}\n\n{repair}")
        except RequestFailed as error:
            if _may_be_repaired(error):
                self._client.breaker.unusable(
                    Message("No reply of the judge is usable: ", error, "."), 1
                )
            raise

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


def _may_be_repaired(error: RequestFailed) -> bool:
    return error.reason in ("bad_reply", "token_cap") and not isinstance(error, CutByThinking)
