"""Training an adapter: a small change to every layer of a public entailment model."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import torch
from torch.nn.utils import parametrize

from ragtriage.judges.local.states import own_odds

_RANK = 8
_TOKENS_A_STEP = 6144
_FEWEST_TOKENS = 80  # a shorter lesson takes as much memory, for its relative positions
_SORTED_AT_ONCE = 4096  # lessons, so that those of a step need little padding
_DOUBT = 0.03  # in any label


class Lesson(NamedTuple):
    """`allowed` tells which of its task's three labels are right. The first is the good one."""

    task: str
    premise: str
    hypothesis: str
    allowed: tuple[bool, ...]
    weight: float


class _Change(torch.nn.Module):  # type: ignore[misc]
    """Adds the product of two thin matrices to a layer's weights. It starts at zero."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        down = torch.randn(_RANK, layer.in_features) / layer.in_features**0.5
        self.down = torch.nn.Parameter(down)
        self.up = torch.nn.Parameter(torch.zeros(layer.out_features, _RANK))

    def forward(self, weight: Any) -> Any:
        return weight + self.up @ self.down


def trained_adapter(
    tokenizer: Any, model: Any, lessons: Sequence[Lesson], epochs: int, rate: float
) -> dict[str, Any]:
    """Each layer's two matrices, by name. They are rounded to 8 bits, to keep the package small.

    The model's own classifier learns to call the good label entailment. It may not know the two bad
    labels apart, so each task has a classifier for those, which is then thrown away.
    """
    torch.manual_seed(0)
    device = model.device
    model.requires_grad_(False).train()
    changes = {}
    for name, layer in list(model.named_modules()):
        if isinstance(layer, torch.nn.Linear) and ".encoder.layer." in name:
            changes[name] = _Change(layer).to(device)
            parametrize.register_parametrization(layer, "weight", changes[name])
    tasks = sorted({lesson.task for lesson in lessons})
    of_bad_labels = torch.nn.Linear(model.config.hidden_size, len(tasks), device=device)
    learned = list(torch.nn.ModuleList([*changes.values(), of_bad_labels]).parameters())
    optimizer = torch.optim.AdamW(learned, rate, weight_decay=0.01, fused=True)
    texts = [[one.premise for one in lessons], [one.hypothesis for one in lessons]]
    tokens, rng = tokenizer(*texts)["input_ids"], Random(0)
    steps = [step for _ in range(epochs) for step in _steps(list(map(len, tokens)), rng)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rate, len(steps), pct_start=0.06, anneal_strategy="linear", cycle_momentum=False
    )
    for places in steps:
        batch = [lessons[place] for place in places]
        padded = tokenizer.pad({"input_ids": [tokens[place] for place in places]})
        encoded = padded.convert_to_tensors("pt").to(device)
        with parametrize.cached(), torch.autocast(device.type, torch.bfloat16):
            last = model.deberta(**encoded).last_hidden_state
            good = own_odds(model, last)[:, 0]
            own_tasks = [tasks.index(one.task) for one in batch]
            worst = of_bad_labels(last[:, 0])[range(len(batch)), own_tasks]
        _loss(good, worst.float(), batch).backward()
        torch.nn.utils.clip_grad_norm_(learned, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    return {
        f"{name}.{part}": matrix.detach().cpu().to(torch.float8_e4m3fn)
        for name, change in changes.items()
        for part, matrix in change.named_parameters()
    }


def _loss(good: Any, worst: Any, batch: Sequence[Lesson]) -> Any:
    """`good` is the log-odds of the first label, and `worst` of the third against the second."""
    log_chance = torch.nn.functional.logsigmoid
    bad = log_chance(-good)
    each = torch.stack([log_chance(good), bad + log_chance(-worst), bad + log_chance(worst)], 1)
    allowed = torch.tensor([one.allowed for one in batch], device=good.device)
    right = each.masked_fill(~allowed, -1e4).logsumexp(-1)
    opposite = torch.where(allowed[:, 0], bad, each[:, 0])
    weights = torch.tensor([one.weight for one in batch], device=good.device)
    return -(weights * ((1 - _DOUBT) * right + _DOUBT * opposite)).mean()


def _steps(lengths: Sequence[int], rng: Random) -> list[list[int]]:
    """One epoch's lessons, by their places."""
    places = rng.sample(range(len(lengths)), len(lengths))
    steps: list[list[int]] = []
    for start in range(0, len(places), _SORTED_AT_ONCE):
        steps.append([])
        for place in sorted(places[start : start + _SORTED_AT_ONCE], key=lengths.__getitem__):
            if (len(steps[-1]) + 1) * max(lengths[place], _FEWEST_TOKENS) > _TOKENS_A_STEP:
                steps.append([])
            steps[-1].append(place)
    rng.shuffle(steps)
    return steps
