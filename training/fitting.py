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
from ragtriage.judges.local.profile import TAGGERS, Model
from ragtriage.judges.local.states import States
from training.courses import Course
from training.inputs import Example
from training.rows import GOOD
from training.store import Store

_BATCH = 32
_MOST_OF_A_KIND = 1000  # examples of one set and label
_MOST_OF_A_FAVOURED_KIND = 2500
_HEAVIEST = 4.0  # weight of an example whose label is rare in its set


class _Lesson(NamedTuple):
    example: Example
    weight: float
    states: States


def trained_head(
    task: str, pinned: Model, examples: Sequence[Example], course: Course, store: Store
) -> bytes:
    """The content of its file."""
    torch.manual_seed(0)
    head = new_head(task, pinned, *store.states(task, pinned, [examples[0].texts])).train()
    optimizer = torch.optim.AdamW(
        head.parameters(), course.rate, weight_decay=course.decay, fused=True
    )
    loss_of, rng = _loss_of_tags if task in TAGGERS else _loss_of_labels, Random(0)
    epochs = [_balanced(examples, course, rng) for _ in range(course.epochs)]
    steps = course.epochs * math.ceil(len(epochs[0]) / _BATCH)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 12, steps)
    for chosen in epochs:
        rng.shuffle(chosen)
        for start in range(0, len(chosen), _BATCH):
            drawn = chosen[start : start + _BATCH]
            states = store.states(task, pinned, [example.texts for example, _ in drawn])
            batch = [_Lesson(*one, own) for one, own in zip(drawn, states, strict=True)]
            loss_of(head(states), batch, pinned.labels).backward()
            torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    return bytes(save({name: weight.half() for name, weight in head.state_dict().items()}))


def balancing_weight(sizes: Counter[tuple[str, bool]], name: str, is_good: bool) -> float:
    """`sizes` counts each set's good examples and its bad ones."""
    ratio = sizes[name, not is_good] / sizes[name, is_good]
    return math.sqrt(min(max(ratio, 1 / _HEAVIEST), _HEAVIEST))


def _balanced(
    examples: Sequence[Example], course: Course, rng: Random
) -> list[tuple[Example, float]]:
    """One epoch's draw. No set outweighs the others, and a set's good and bad cases weigh the same."""
    kinds = defaultdict(list)
    for example in examples:
        kinds[example.set, example.labels in GOOD].append(example)
    for (name, _), own in kinds.items():
        rng.shuffle(own)
        if own[0].labels:
            del own[_MOST_OF_A_FAVOURED_KIND if name in course.favoured else _MOST_OF_A_KIND :]
    sizes = Counter({kind: len(own) for kind, own in kinds.items()})
    weighted = []
    for (name, is_good), own in kinds.items():
        is_light = name.startswith("written") and name not in course.favoured
        weight = balancing_weight(sizes, name, is_good) * (course.written if is_light else 1)
        weighted += [(one, weight if one.labels else 1.0) for one in own]
    return weighted


def _loss_of_labels(logits: Any, batch: list[_Lesson], labels: tuple[str, ...]) -> Any:
    """The surprise at each example's labels taken together."""
    barred = torch.tensor([[name not in one.example.labels for name in labels] for one in batch])
    allowed = logits.log_softmax(-1).masked_fill(barred, -1e4).logsumexp(-1)
    return -(allowed * torch.tensor([one.weight for one in batch])).mean()


def _loss_of_tags(logits: Any, batch: list[_Lesson], labels: tuple[str, ...]) -> Any:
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
