"""The public models' states, kept on disk so that each text is read once for all the heads.

They are kept in half precision, and even so they do not all fit in memory. They are kept as NumPy
arrays, which load several times as fast as tensors.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import diskcache
import torch

from ragtriage.base.files import digest
from ragtriage.judges.local import models
from ragtriage.judges.local.heads import verdicts
from ragtriage.judges.local.profile import Model
from ragtriage.judges.local.states import States, states_of

_AT_ONCE = 32


class Store:
    def __init__(self, folder: Path) -> None:
        self._kept = diskcache.Cache(str(folder), eviction_policy="none")

    def states(self, task: str, pinned: Model, inputs: Sequence[tuple[str, ...]]) -> list[States]:
        """Of inputs that have been read."""
        kept = (self._kept[_key(task, pinned, texts)] for texts in inputs)
        return [
            States(torch.from_numpy(tokens), torch.from_numpy(opinion), starts)
            for tokens, opinion, starts in kept
        ]

    def has(self, task: str, pinned: Model, texts: tuple[str, ...]) -> bool:
        return _key(task, pinned, texts) in self._kept

    def fill(
        self, task: str, pinned: Model, inputs: Sequence[tuple[str, ...]]
    ) -> set[tuple[str, ...]]:
        """Read the inputs that are new, and give those that are too long for the model."""
        new = [one for one in dict.fromkeys(inputs) if not self.has(task, pinned, one)]
        too_long = set()
        for n, output in models.in_batches(
            pinned, new, lambda model, encoded: states_of(task, pinned, model, encoded)
        ):
            if isinstance(output, models.Output):
                tokens, opinion, starts = output.value
                arrays = tokens.half().numpy(), opinion.numpy(), starts
                self._kept[_key(task, pinned, new[n])] = arrays
            else:
                too_long.add(new[n])
        return too_long

    def infer(self, task: str, pinned: Model, inputs: Sequence[tuple[str, ...]]) -> models.Outputs:
        """As the judge's own inference, but it counts no time and no tokens."""
        if not pinned.layers:
            yield from models.infer(task, pinned, inputs)
            return
        too_long = self.fill(task, pinned, inputs)
        yield from ((n, models.TooLong()) for n, texts in enumerate(inputs) if texts in too_long)
        read = [n for n, texts in enumerate(inputs) if texts not in too_long]
        for start in range(0, len(read), _AT_ONCE):
            places = read[start : start + _AT_ONCE]
            states = self.states(task, pinned, [inputs[n] for n in places])
            for n, value in zip(places, verdicts(task, pinned, states), strict=True):
                yield n, models.Output(value, 0.0, 0)


def _key(task: str, pinned: Model, texts: tuple[str, ...]) -> str:
    return digest([task, pinned.repository, pinned.revision, pinned.adapter, texts])
