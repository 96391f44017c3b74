"""Our own small networks, which turn a public model's states into the judge's verdicts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence, pad_sequence

from ragtriage.judges.local.profile import SHIPPED, TAGGERS, Model
from ragtriage.judges.local.states import States

# Of label within a sentence, in nats. The joint of a list is often one comma.
_COST_OF_A_CHANGE = {"roles": 3.0, "asking": 3.0, "lists": 1.0}
_FIRST_TRUST = 0.3  # in the model's own opinion, before any training


class Tagger(torch.nn.Module):  # type: ignore[misc]
    """Gives each token of a sentence its role: [sentence, token, role]."""

    def __init__(self, like: States, labels: int, width: int = 128) -> None:
        super().__init__()
        self.narrow = torch.nn.Linear(like.tokens[0].numel(), width)
        self.context = torch.nn.GRU(width, width // 2, bidirectional=True)
        self.label = torch.nn.Linear(2 * width, labels)

    def forward(self, batch: Sequence[States]) -> Any:
        own = _narrowed(self, batch)
        around, _ = pad_packed_sequence(self.context(pack_sequence(own, False))[0], True)
        return self.label(torch.cat([pad_sequence(own, True), around], -1))


class Classifier(torch.nn.Module):  # type: ignore[misc]
    """Corrects the model's own opinion by what stands out in any token, and in all: [input, label]."""

    def __init__(self, like: States, labels: int, width: int = 96) -> None:
        super().__init__()
        self.narrow = torch.nn.Linear(like.tokens[0].numel(), width)
        self.label = torch.nn.Linear(3 * width + len(like.opinion), labels)
        self.label.weight.data[0, 3 * width : 3 * width + 1] = _FIRST_TRUST

    def forward(self, batch: Sequence[States]) -> Any:
        pooled = [
            torch.cat([own[0], own.mean(0), own.amax(0), states.opinion])
            for own, states in zip(_narrowed(self, batch), batch, strict=True)
        ]
        return self.label(torch.stack(pooled))


def new_head(task: str, pinned: Model, like: States) -> Any:
    return (Tagger if task in TAGGERS else Classifier)(like, len(pinned.labels))


def verdicts(task: str, pinned: Model, batch: Sequence[States]) -> list[Any]:
    """A tagger's stretches, or the log-odds of a classifier's first label and of its last.

    The reranker's are followed by its own score.
    """
    head = _loaded(task, pinned, batch[0].tokens.shape[1:], len(batch[0].opinion))
    with torch.inference_mode():
        scores = head(batch).double().log_softmax(-1)
    if task in TAGGERS:
        each = zip(scores.numpy(), batch, strict=True)
        return [_stretches(own, states, pinned, _COST_OF_A_CHANGE[task]) for own, states in each]
    odds = scores[:, [0, -1]].exp().logit(1e-4)
    if task == "meeting":
        odds = torch.cat([odds, torch.stack([one.opinion for one in batch]).double()], 1)
    return list(odds.round(decimals=2).tolist())


@lru_cache(maxsize=16)
def _loaded(task: str, pinned: Model, shape: Any, opinions: int) -> Any:
    head = new_head(task, pinned, States(torch.zeros(1, *shape), torch.zeros(opinions), []))
    head.load_state_dict(load_file(SHIPPED / str(pinned.head)))
    return head.eval()


def _narrowed(head: Any, batch: Sequence[States]) -> list[Any]:
    tokens = torch.cat([states.tokens for states in batch]).float().flatten(1)
    narrowed = torch.nn.functional.gelu(head.narrow(tokens))
    dropped = torch.nn.functional.dropout(narrowed, 0.1, head.training)
    return list(dropped.split([len(states.tokens) for states in batch]))


def _stretches(scores: Any, states: States, pinned: Model, cost: float) -> list[Any]:
    """[start, role, its mean chance] for each stretch of the sentence."""
    tokens = list(range(1, len(states.starts))) or [0]
    stretches = []
    path = zip(tokens, _likeliest_path(scores[tokens], cost), strict=True)
    for role, steps in groupby(path, lambda step: step[1]):
        own = [token for token, _ in steps]
        chance = round(float(np.exp(scores[own, role]).mean()), 2)
        stretches.append([states.starts[own[0]], pinned.labels[role], chance])
    return stretches


def _likeliest_path(scores: Any, cost: float) -> list[int]:
    """Viterbi's algorithm, so that one odd token does not cut a sentence in three."""
    costs = cost * (1 - np.eye(scores.shape[1]))
    best, came_from = scores[0], []
    for step in scores[1:]:
        came_from.append((best[:, None] - costs).argmax(0))
        best = (best[:, None] - costs).max(0) + step
    path = [int(best.argmax())]
    for origins in reversed(came_from):
        path.append(int(origins[path[-1]]))
    return path[::-1]
