"""What RAGAS is asked, and what it says of itself."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from ragtriage.base.errors import UserError, require_extra
from ragtriage.judges.cache import Cache
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.llm.setup import LLMSetup
from ragtriage.judges.protocol import Judge, Question, Verdict
from ragtriage.judges.setup import Identity, JudgeSetup


@dataclass(frozen=True)
class RagasQuestion(Question):
    """What is RAGAS's `metric` for the item? `fields` are pairs of a sample's field and its value."""

    metric: str
    item: str
    fields: tuple[tuple[str, str | tuple[str, ...]], ...]


@dataclass(frozen=True)
class RagasVerdict(Verdict):
    value: float


@dataclass(frozen=True)
class RagasSetup(LLMSetup):
    factual_mode: str = "recall"

    runs_on_workers = False

    def start(self, cache: Path) -> Judge:
        from ragtriage.judges.ragas.bridge import RagasJudge

        return RagasJudge(self.settings, Cache(cache), self.factual_mode, self.api_key, self.batch)

    def identity(self, kinds: Sequence[Kind]) -> Identity:
        return {**self._chat(), **self._embedding(), "versions": {"RAGAS": version("ragas")}}


def ragas_on(judge: JudgeSetup, factual_mode: str) -> RagasSetup:
    """RAGAS with the same endpoint, model and limits as the run's judge."""
    if not isinstance(judge, LLMSetup):
        raise UserError(
            "RAGAS needs an LLM judge: add judge=openai, or another such as judge=ollama."
        )
    require_extra("ragas", "ragas", "The comparison with RAGAS")
    return RagasSetup(judge.settings, judge.api_key, factual_mode)
