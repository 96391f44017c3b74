"""Embeddings, from the judge's endpoint, from another, or from a model on this machine."""

from __future__ import annotations

from ragtriage.config.settings import JudgeSettings
from ragtriage.judges.local import models
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.llm.batch import Batch
from ragtriage.llm.client import Client
from ragtriage.llm.failures import RequestFailed
from ragtriage.llm.usage import Usage


class Embedder:
    def __init__(self, judge: JudgeSettings, api_key: str | None, batch: Batch | None) -> None:
        """The judge's key and its batch go to no endpoint but the judge's."""
        own = judge.embedding
        changes: dict[str, str | None] = {"model": own.model}
        if own.base_url or own.api_key_env:
            changes |= {"base_url": own.base_url or judge.base_url, "api_key_env": own.api_key_env}
            api_key = batch = None
        endpoint = judge.model_copy(update=changes)
        self._client = (
            None if own.model == "local" else Client(endpoint, "judge.embedding", api_key, batch)
        )
        self._local = local = shipped_profiles().english.models["embedding"]
        self.name = (
            [endpoint.base_url, own.model] if self._client else [*local.cached_as, local.loader]
        )

    def embed(self, texts: list[str], usage: Usage) -> list[list[float]]:
        if self._client:
            return self._client.embed(texts, usage)
        outputs = dict(models.infer("embedding", self._local, [(text,) for text in texts]))
        found = [one for n in range(len(texts)) if isinstance(one := outputs[n], models.Output)]
        if len(found) < len(texts):
            raise RequestFailed(
                "too_long", "the question is too long for the local embedding model"
            )
        usage.seconds += sum(output.seconds for output in found)
        usage.add({"prompt_tokens": 0, "completion_tokens": 0})
        return [output.value for output in found]
