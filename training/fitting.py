"""Training one head on the stored states of a public model."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import torch
from safetensors.torch import save
from transformers import get_linear_schedule_with_warmup

from ragtriage.judges.local.heads import new_head
from ragtriage.judges.local.profile import Model
from ragtriage.judges.local.states import States
from training.inputs import Example
from training.rows import GOOD
from training.store import Store

_BATCH = 32
_MOST_OF_A_KIND = 1000  # examples of one set and label
_HEAVIEST = 4.0  # weight of an example whose label is rare in its set


class Recipe(NamedTuple):
    """`written` is the weight of a written example, where a public one has 1."""

    epochs: int
    rate: float
    decay: float
    written: float = 0.5


class _Lesson(NamedTuple):
    example: Example
    weight: float
    states: States


def trained_head(
    task: str, pinned: Model, examples: Sequence[Example], recipe: Recipe, store: Store
) -> bytes:
    """The content of its file."""
    torch.manual_seed(0)
    texts = [example.texts for example in examples]
    states = dict(zip(texts, store.states(task, pinned, texts), strict=True))
    head = new_head(task, pinned, states[texts[0]]).train()
    optimizer = torch.optim.AdamW(
        head.parameters(), recipe.rate, weight_decay=recipe.decay, fused=True
    )
    loss_of, rng = _loss_of_roles if task == "roles" else _loss_of_labels, Random(0)
    epochs = [_balanced(examples, recipe, rng) for _ in range(recipe.epochs)]
    steps = recipe.epochs * math.ceil(len(epochs[0]) / _BATCH)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 12, steps)
    for chosen in epochs:
        lessons = [_Lesson(example, weight, states[example.texts]) for example, weight in chosen]
        rng.shuffle(lessons)
        for start in range(0, len(lessons), _BATCH):
            batch = lessons[start : start + _BATCH]
            loss_of(head([lesson.states for lesson in batch]), batch, pinned.labels).backward()
            torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    return bytes(save({name: weight.half() for name, weight in head.state_dict().items()}))


def _balanced(
    examples: Sequence[Example], recipe: Recipe, rng: Random
) -> list[tuple[Example, float]]:
    """One epoch's draw. No set outweighs the others, and a set's good and bad cases weigh the same."""
    kinds = defaultdict(list)
    for example in examples:
        kinds[example.set, example.labels in GOOD].append(example)
    for own in kinds.values():
        rng.shuffle(own)
        if own[0].labels:
            del own[_MOST_OF_A_KIND:]
    sizes = Counter({kind: len(own) for kind, own in kinds.items()})
    weighted = []
    for (name, is_good), own in kinds.items():
        ratio = min(max(sizes[name, not is_good] / len(own), 1 / _HEAVIEST), _HEAVIEST)
        weight = math.sqrt(ratio) * (recipe.written if name.startswith("written") else 1)
        weighted += [(one, weight if one.labels else 1.0) for one in own]
    return weighted


def _loss_of_labels(logits: Any, batch: list[_Lesson], labels: tuple[str, ...]) -> Any:
    """The surprise at each example's labels taken together."""
    barred = torch.tensor([[name not in one.example.labels for name in labels] for one in batch])
    allowed = logits.log_softmax(-1).masked_fill(barred, -1e4).logsumexp(-1)
    return -(allowed * torch.tensor([one.weight for one in batch])).mean()


def _loss_of_roles(logits: Any, batch: list[_Lesson], labels: tuple[str, ...]) -> Any:
    """Each sentence weighs the same."""
    roles = [torch.tensor([-100, *map(labels.index, _roles(lesson))]) for lesson in batch]
    targets = torch.nn.utils.rnn.pad_sequence(roles, True, -100)
    losses = torch.nn.functional.cross_entropy(logits.transpose(1, 2), targets, reduction="none")
    return (losses.sum(1) / (targets >= 0).sum(1).clamp(min=1)).mean()


def _roles(lesson: _Lesson) -> list[str]:
    """A token takes the role of its last character, since its first may be the space before it."""
    stretches = lesson.example.stretches
    starts = [start for start, _ in stretches]
    ends = [*lesson.states.starts[2:], len(lesson.example.texts[0])]
    return [stretches[max(bisect_left(starts, end) - 1, 0)][1] for end in ends]
