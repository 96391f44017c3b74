"""What a local judge is made from: its models, its fitted weights and its thresholds."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

SHIPPED = Path(__file__).with_name("trained")  # python -m training.train writes it
TAGGERS = ("roles", "asking", "lists")  # the tasks that label each token of a text
OF_A_NEED = ("meeting", "rereading")  # the tasks that say whether a text gives what was asked
OF_A_CLAIM = ("support", "rechecking", "concluding")  # and those that hold a claim to a premise
# The tasks for which the multilingual judge takes the English one's head. The large model was
# trained on English, yet it checks foreign claims better than the multilingual one.
BORROWED = ("rechecking", "concluding")
WITH_A_PREMISE = (*OF_A_CLAIM, "rereading")  # the last reads a need in the place of a claim


class Model(BaseModel, frozen=True):
    """`loader` is its class in transformers. Raise `reading` when outputs.py reads its output in
    another way: what is cached is the output as it was read.

    `adapter` and `head` are files of our own weights, whose names hold their digests. The adapter is
    added to the model's weights. The head reads the model's `layers`, and chooses among the
    `labels`. A model that `may_be_rounded` runs in the CPU's fastest numbers.
    """

    repository: str
    revision: str
    loader: str
    reading: int = 1
    labels: tuple[str, ...] = ()
    layers: tuple[int, ...] = ()
    adapter: str | None = None
    head: str | None = None
    may_be_rounded: bool = False

    @property
    def cached_as(self) -> list[str | int]:
        reading = [self.reading] if self.reading > 1 else []
        return [self.repository, self.revision, *reading, *self.own_files]

    @property
    def own_files(self) -> list[str]:
        return [Path(file).name for file in (self.adapter, self.head) if file]

    def without_head(self) -> Model:
        """Tasks that differ only in their heads share one copy of the model."""
        return self.model_copy(update={"labels": (), "layers": (), "head": None})


class Profile(BaseModel, frozen=True):
    """`models` are keyed by task. `weights` and `thresholds` are keyed by the decision they make."""

    in_english: bool
    models: dict[str, Model]
    weights: dict[str, dict[str, float]]
    thresholds: dict[str, dict[str, float]]

    def only(self, tasks: Collection[str], decisions: Collection[str]) -> Profile:
        return Profile(
            in_english=self.in_english,
            models={task: model for task, model in self.models.items() if task in tasks},
            weights={name: part for name, part in self.weights.items() if name in decisions},
            thresholds={name: part for name, part in self.thresholds.items() if name in decisions},
        )

    def borrowing_from(self, english: Profile) -> Profile:
        borrowed = {task: english.models[task] for task in BORROWED}
        return self.model_copy(update={"models": self.models | borrowed})

    def chance(self, decision: str, features: Mapping[str, float]) -> float:
        """A logistic model, fitted as if good and bad cases were equally common."""
        weights = self.weights[decision]
        total = sum(w * (1.0 if name == "bias" else features[name]) for name, w in weights.items())
        return 0.5 + 0.5 * math.tanh(total / 2)


class Profiles(NamedTuple):
    english: Profile
    multilingual: Profile


def shipped_profiles() -> Profiles:
    files = (SHIPPED / f"{name}.json" for name in Profiles._fields)
    english, multilingual = (Profile.model_validate_json(file.read_bytes()) for file in files)
    return Profiles(english, multilingual.borrowing_from(english))


def certainty(chance: float) -> float:
    """The chance that a verdict at 0.5 is right. No model is ever sure."""
    return min(round(max(chance, 1 - chance), 2), 0.99)
