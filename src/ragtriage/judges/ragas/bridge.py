"""The real ragas package, with its own prompts and parsing, sending through our client.

So it obeys the same limits and stops on the same faults, and its time is measured as ours is.
"""

from __future__ import annotations

import asyncio
import logging
import math
import os
import threading
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.base.messages import message_of
from ragtriage.base.threads import in_order
from ragtriage.config.settings import JudgeSettings
from ragtriage.judges.cache import Cache, cache_scope
from ragtriage.judges.llm.embeddings import Embedder
from ragtriage.judges.llm.spending import accounted
from ragtriage.judges.protocol import Call, CannotJudge, Failed, Question, Verdict
from ragtriage.judges.ragas.setup import RagasQuestion, RagasVerdict
from ragtriage.llm.batch import Batch
from ragtriage.llm.client import Client
from ragtriage.llm.failures import RequestFailed
from ragtriage.llm.usage import Usage

_THEIR_NAMES = {"question": "user_input", "answer": "response", "contexts": "retrieved_contexts"}


@dataclass
class _Row(threading.local):
    """What the row on this thread has spent. RAGAS swallows some failures, so they are noted."""

    usage: Usage = field(default_factory=Usage)
    failure: RequestFailed | None = None


class RagasJudge:
    def __init__(
        self,
        settings: JudgeSettings,
        cache: Cache,
        mode: str,
        api_key: str | None,
        batch: Batch | None,
    ) -> None:
        self._cache, self._row, self._concurrency = cache, _Row(), settings.concurrency
        self._client = Client(settings.capped(), "judge", api_key, batch)
        self._embedder = Embedder(settings, api_key, batch)
        self._price = settings.price
        self._keyed_by = [cache_scope(settings), self._embedder.name, version("ragas"), mode]
        self._metrics = self._built(str(settings.model), mode)

    def judge(self, questions: Sequence[Question]) -> Iterator[Verdict]:
        with accounted(self._client, self._price):
            yield from in_order(self._scored, questions, self._concurrency)

    def _scored(self, question: Question) -> Verdict:
        """The cache is keyed by item too: RAGAS shares no request between items, so neither may we."""
        if not isinstance(question, RagasQuestion):
            return CannotJudge()
        metric = question.metric
        inputs = {
            _THEIR_NAMES.get(name, name): list(value) if isinstance(value, tuple) else value
            for name, value in question.fields
        }
        key = digest([self._keyed_by, metric, question.item, inputs])
        if found := self._cache.get(key):
            self._client.breaker.has_worked = True
            return _verdict(*found)
        row, fault = self._row, "it returned NaN"
        row.usage, row.failure = Usage(), None
        try:
            value = float(asyncio.run(self._metrics[metric].ascore(**inputs)).value)
        except Exception as error:  # RAGAS and its parser raise many kinds
            value, fault = None, f"it could not read the replies ({type(error).__name__})"
        self._client.breaker.wait(0)
        # Faithfulness is NaN by design for an answer with no statement. Any other NaN is a failure.
        if row.failure or value is None or (math.isnan(value) and metric != "faithfulness"):
            if not row.failure:
                self._client.breaker.unusable(f"RAGAS fails on every item: {fault}.", 1)
            call = Call(uuid.uuid4().hex, "ragas", failed=True, **asdict(row.usage))
            return Failed(f"RAGAS failed: {row.failure or fault}.", "ragas_failed", calls=(call,))
        call, stored = Call(key, "ragas", **asdict(row.usage)), None if math.isnan(value) else value
        self._client.breaker.succeeded()
        self._cache.put(stored, call)
        return _verdict(stored, call)

    def _built(self, model: str, mode: str) -> dict[str, Any]:
        os.environ["RAGAS_DO_NOT_TRACK"] = "true"
        logging.getLogger("instructor").setLevel(logging.CRITICAL)  # each failure becomes a row
        from openai import AsyncOpenAI
        from openai.types.chat import ChatCompletion
        from ragas.embeddings.base import BaseRagasEmbedding
        from ragas.llms import llm_factory
        from ragas.metrics import collections

        async def create(messages: list[dict[str, str]], **_: Any) -> Any:
            text = self._noted(self._client.complete, messages, {"type": "json_object"})
            choice = {
                "index": 0,
                "finish_reason": "stop",
                "message": {"role": "assistant", "content": text},
            }
            return ChatCompletion.model_validate(
                {
                    "id": "",
                    "object": "chat.completion",
                    "created": 0,
                    "model": model,
                    "choices": [choice],
                }
            )

        embed = self._embed

        class Embeddings(BaseRagasEmbedding):  # type: ignore[misc]
            def embed_text(self, text: str, **_: Any) -> list[float]:
                return embed([text])[0]

            async def aembed_text(self, text: str, **_: Any) -> list[float]:
                return self.embed_text(text)

            async def aembed_texts(self, texts: list[str], **_: Any) -> list[list[float]]:
                return embed(texts)

        shell = AsyncOpenAI(api_key="none")  # it sends nothing itself: its one method is replaced
        shell.chat.completions.create = create  # type: ignore[method-assign, assignment]
        llm = llm_factory(model, client=shell)
        return {
            "faithfulness": collections.Faithfulness(llm),
            "answer_relevancy": collections.AnswerRelevancy(llm, Embeddings()),
            "context_relevance": collections.ContextRelevance(llm),
            "response_groundedness": collections.ResponseGroundedness(llm),
            "context_precision": collections.ContextPrecisionWithReference(llm),
            "context_recall": collections.ContextRecall(llm),
            "factual_correctness": collections.FactualCorrectness(llm, mode),
        }

    def _embed(self, texts: list[str]) -> list[list[float]]:
        return list(self._noted(self._embedder.embed, texts))

    def _noted(self, send: Any, *arguments: Any) -> Any:
        """Our client has done the retrying. After it gives up, RAGAS's own retries send nothing."""
        if self._row.failure is None:
            try:
                return send(*arguments, self._row.usage)
            except RequestFailed as failure:
                self._row.failure = failure
            except UserError as error:
                raise self._client.breaker.trip(message_of(error)) from None
        raise self._row.failure


def _verdict(value: float | None, call: Call) -> Verdict:
    if value is None:
        return CannotJudge("RAGAS found no statement in the answer.", "no_claims", calls=(call,))
    return RagasVerdict(value, calls=(call,))
