"""What our heads read of a public model: the states of some tokens, at some of its layers."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import torch

from ragtriage.judges.local.deberta import states_by_layer
from ragtriage.judges.local.profile import WITH_A_PREMISE, Model

_SUREST = math.log(9999)  # log-odds


class States(NamedTuple):
    """Of one input. `opinion` is what the model's own last layer makes of it, in log-odds.

    `tokens` is [token, layer, width], and `starts` gives each token's place in its text.
    """

    tokens: Any
    opinion: Any
    starts: list[int]


def states_of(task: str, pinned: Model, model: Any, encoded: Any) -> list[States]:
    kept_of_each = [_kept(task, encoding.sequence_ids) for encoding in encoded.encodings]
    if model.config.model_type == "deberta-v2":
        is_read = torch.zeros_like(encoded["attention_mask"], dtype=torch.bool)
        for row, kept in zip(is_read, kept_of_each, strict=True):
            row[kept] = True
        layers = list(states_by_layer(model.deberta, encoded, is_read, max(pinned.layers)))
        opinions = _opinions(task, model, layers[-1])
    else:
        output = model(**encoded, output_hidden_states=True)
        layers, opinions = output.hidden_states, output.logits
    stacked = torch.stack([layers[layer] for layer in pinned.layers], 2).cpu()
    found = []
    for tokens, opinion, encoding, kept in zip(
        stacked, opinions, encoded.encodings, kept_of_each, strict=True
    ):
        offsets = encoding.offsets  # each use of the property copies them all
        starts = [offsets[token][0] for token in kept]
        found.append(States(tokens[kept], opinion.float().cpu().clone(), starts))
    return found


def _kept(task: str, texts: list[int | None]) -> list[int]:
    """The first token stands for the whole input. Of a premise and the claim or the question that
    follows it, only the second is kept."""
    wanted = (1,) if task in WITH_A_PREMISE else (0, 1)
    return [0, *(token for token, text in enumerate(texts) if text in wanted)]


def own_odds(model: Any, last: Any) -> Any:
    """An entailment model's log-odds of entailment, and then of contradiction if it has that label."""
    logits = model.classifier(model.pooler(last)).float()
    labels = [model.config.id2label[column].lower() for column in range(logits.shape[1])]
    odds = []
    for name in (name for name in ("entailment", "contradiction") if name in labels):
        others = [column for column, label in enumerate(labels) if label != name]
        odds.append(logits[:, labels.index(name)] - logits[:, others].logsumexp(-1))
    return torch.stack(odds, 1)


def _opinions(task: str, model: Any, last: Any) -> Any:
    """Entailment says nothing of a text that has no premise."""
    if task not in WITH_A_PREMISE:
        return torch.zeros(len(last), 0)
    return own_odds(model, last).clamp(-_SUREST, _SUREST)
