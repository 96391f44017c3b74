"""The public models' states, kept on disk so that each text is read once for all the heads.

They are kept in half precision, and even so they do not all fit in memory.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import diskcache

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
        return [self._kept[key] for key in self.fill(task, pinned, inputs)]

    def fill(self, task: str, pinned: Model, inputs: Sequence[tuple[str, ...]]) -> list[str]:
        """Read the inputs that are new, and give the keys of all."""
        keys = [_key(task, pinned, texts) for texts in inputs]
        new = {key: texts for key, texts in zip(keys, inputs, strict=True) if key not in self._kept}
        if new:
            places, texts = list(new), list(new.values())
            for n, output in models.in_batches(
                pinned, texts, lambda model, encoded: states_of(task, pinned, model, encoded)
            ):
                if not isinstance(output, models.Output):
                    raise ValueError(f"This is too dense for the models: {texts[n]}")
                self._kept[places[n]] = output.value._replace(tokens=output.value.tokens.half())
        return keys

    def infer(self, task: str, pinned: Model, inputs: Sequence[tuple[str, ...]]) -> models.Outputs:
        """As the judge's own inference, but it counts no time and no tokens."""
        if not pinned.layers:
            return models.infer(task, pinned, inputs)
        return enumerate(self._outputs(task, pinned, self.fill(task, pinned, inputs)))

    def _outputs(self, task: str, pinned: Model, keys: list[str]) -> Iterator[models.Output]:
        for start in range(0, len(keys), _AT_ONCE):
            states = [self._kept[key] for key in keys[start : start + _AT_ONCE]]
            yield from (models.Output(value, 0.0, 0) for value in verdicts(task, pinned, states))


def _key(task: str, pinned: Model, texts: tuple[str, ...]) -> str:
    return digest([task, pinned.repository, pinned.revision, texts])
