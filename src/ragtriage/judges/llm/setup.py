"""What an LLM judge says of itself."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ragtriage.base.files import digest
from ragtriage.base.scrubbing import without_url_secrets
from ragtriage.judges.cache import Cache
from ragtriage.judges.fitted import Examples
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.llm.examples import NOTE
from ragtriage.judges.protocol import Judge
from ragtriage.judges.setup import Identity, JudgeSetup

if TYPE_CHECKING:
    from ragtriage.llm.batch import Batch


@dataclass(frozen=True)
class LLMSetup(JudgeSetup):
    api_key: str | None = field(default=None, repr=False)
    batch: Batch | None = field(default=None, kw_only=True)  # in the place of a connection
    examples: Examples = field(default_factory=dict, kw_only=True)

    decided_by = "llm"
    sends_requests = True

    def start(self, cache: Path) -> Judge:
        from ragtriage.judges.llm.judge import LLMJudge

        return LLMJudge(self.settings, Cache(cache), self.api_key, self.batch, self.examples)

    def estimator(self, cache: Path) -> Judge:
        from ragtriage.judges.llm.estimate import EstimatingJudge

        return EstimatingJudge(self.settings, Cache(cache), examples=self.examples)

    def identity(self, kinds: Sequence[Kind]) -> Identity:
        versions = {kind.name: self._version_of(kind) for kind in kinds}
        embedding = self._embedding() if any(kind.embeds for kind in kinds) else {}
        return {**self._chat(), **embedding, "versions": versions}

    @property
    def label(self) -> str:
        return f"{self.settings.model} at {self.settings.temperature}"

    def _version_of(self, kind: Kind) -> str:
        version = f"{kind.version}-{digest(kind.instructions)[:8]}"
        if shown := [example.model_dump() for example in self.examples.get(kind.name, ())]:
            return f"{version}+{digest([NOTE, shown])[:8]}"
        return version

    def _chat(self) -> Identity:
        """The two token limits decide where a long item is split, and so what the model sees."""
        settings = self.settings
        return {
            "name": settings.name,
            "model": settings.model,
            "temperature": settings.temperature,
            "endpoint": _endpoint(settings.base_url),
            "context_tokens": settings.context_tokens,
            "max_tokens": settings.capped().max_tokens,
            "reasoning_effort": settings.reasoning_effort,
            "extra_body": json.dumps(settings.extra_body, sort_keys=True),
        }

    def _embedding(self) -> Identity:
        embedding = self.settings.embedding
        return {
            "embedding_model": embedding.model,
            "embedding_endpoint": _endpoint(embedding.base_url),
        }


def _endpoint(url: str | None) -> str | None:
    return url and without_url_secrets(url).rstrip("/")
