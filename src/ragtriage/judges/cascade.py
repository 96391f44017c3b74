"""What a cascade says of itself: the local judge goes first, and an LLM takes what it doubts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.llm.setup import LLMSetup
from ragtriage.judges.setup import Identity, JudgeSetup, Tiers


@dataclass(frozen=True)
class CascadeSetup(LLMSetup):
    """Its settings, its prices and its estimator are those of its LLM."""

    first: JudgeSetup = field(kw_only=True)

    limits = (
        "Wherever the LLM was not asked, the verdict is the local judge's, which can be sure and "
        "wrong. The random sample shows how far the two differ.",
    )

    @property
    def tiers(self) -> Tiers:
        return Tiers(self.first, LLMSetup(self.settings, self.api_key, examples=self.examples))

    def identity(self, kinds: Sequence[Kind]) -> Identity:
        local, llm = self.first.identity(kinds), super().identity(kinds)
        versions = {
            name: f"{local['versions'][name]}/{own}" for name, own in llm["versions"].items()
        }
        limits = {"share": self.settings.share, "sample": self.settings.sample}
        return llm | limits | {"models": local["models"], "versions": versions}

    @property
    def label(self) -> str:
        return f"cascade to {super().label}"
