"""What a local judge is made from: its models, its fitted weights and its thresholds."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from pathlib import Path

from pydantic import BaseModel

SHIPPED = Path(__file__).with_name("profile.json")  # benchmarks/fit_local.py fits its weights


class Model(BaseModel, frozen=True):
    """`loader` is its class in transformers. Raise `reading` when models.py reads its output in
    another way: what is cached is the output as it was read."""

    repository: str
    revision: str
    loader: str
    reading: int = 1

    @property
    def cached_as(self) -> list[str | int]:
        return [self.repository, self.revision, *([self.reading] if self.reading > 1 else [])]


class Profile(BaseModel, frozen=True):
    """`models` are keyed by task. `weights` and `thresholds` are keyed by the decision they make."""

    models: dict[str, Model]
    weights: dict[str, dict[str, float]]
    thresholds: dict[str, dict[str, float]]

    def only(self, tasks: Collection[str], decisions: Collection[str]) -> Profile:
        return Profile(
            models={task: model for task, model in self.models.items() if task in tasks},
            weights={name: part for name, part in self.weights.items() if name in decisions},
            thresholds={name: part for name, part in self.thresholds.items() if name in decisions},
        )

    def chance(self, decision: str, features: Mapping[str, float]) -> float:
        """A logistic model whose bias is set so that its decision falls at 0.5."""
        weights = self.weights[decision]
        total = sum(w * (1.0 if name == "bias" else features[name]) for name, w in weights.items())
        return 0.5 + 0.5 * math.tanh(total / 2)


def shipped_profile() -> Profile:
    return Profile.model_validate_json(SHIPPED.read_bytes())


def logit(probability: float) -> float:
    clipped = min(max(probability, 0.002), 0.998)
    return math.log(clipped / (1 - clipped))
