"""What our heads read of a public model: the states of some tokens, at some of its layers."""

from __future__ import annotations

from itertools import islice
from typing import Any, NamedTuple

import torch

from ragtriage.judges.local.deberta import states_by_layer
from ragtriage.judges.local.profile import OF_A_NEED, Model

_LONGEST_SPAN = 30  # tokens


class States(NamedTuple):
    """Of one input. `opinion` is what the model's own last layer makes of it, in log-odds.

    `tokens` is [token, layer, width], and `starts` gives each token's place in its text.
    """

    tokens: Any
    opinion: Any
    starts: list[int]


def states_of(task: str, pinned: Model, model: Any, encoded: Any) -> list[States]:
    kept_of_each = [_kept(task, encoding.sequence_ids) for encoding in encoded.encodings]
    if task in OF_A_NEED:
        output = model(**encoded, output_hidden_states=True)
        layers, opinions = output.hidden_states, _answerable(output, encoded)
    else:
        is_read = torch.zeros_like(encoded["attention_mask"], dtype=torch.bool)
        for row, kept in zip(is_read, kept_of_each, strict=True):
            row[kept] = True
        by_layer = states_by_layer(model.deberta, encoded, is_read)
        layers = list(islice(by_layer, max(pinned.layers) + 1))
        is_whole = task == "support"
        opinions = _entailed(model, layers[-1]) if is_whole else torch.zeros(len(layers[0]), 0)
    stacked = torch.stack([layers[layer] for layer in pinned.layers], 2).cpu()
    found = []
    for tokens, opinion, encoding, kept in zip(
        stacked, opinions, encoded.encodings, kept_of_each, strict=True
    ):
        starts = [encoding.offsets[token][0] for token in kept]
        found.append(States(tokens[kept], opinion.float().cpu().clone(), starts))
    return found


def _kept(task: str, texts: list[int | None]) -> list[int]:
    """The first token stands for the whole input. Of a premise and a claim, only the claim is kept."""
    wanted = (1,) if task == "support" else (0, 1)
    return [0, *(token for token, text in enumerate(texts) if text in wanted)]


def _entailed(model: Any, last: Any) -> Any:
    """Entailment and contradiction. Models order their labels differently."""
    column = {label.lower(): index for index, label in model.config.id2label.items()}
    chances = model.classifier(model.pooler(last)).cpu().double().softmax(-1)
    return chances[:, [column["entailment"], column["contradiction"]]].logit(1e-4)


def _answerable(output: Any, encoded: Any) -> Any:
    """A reranker's score, or how much a reader prefers its best span to giving no answer."""
    if "logits" in output:
        return output.logits
    starts, ends = output.start_logits.float().cpu(), output.end_logits.float().cpu()
    outside = torch.tensor([[text != 1 for text in e.sequence_ids] for e in encoded.encodings])
    inside = torch.nn.functional.pad(ends.masked_fill(outside, -20), (0, _LONGEST_SPAN), value=-20)
    best_ends = inside.unfold(1, _LONGEST_SPAN + 1, 1).amax(-1)
    best = (starts.masked_fill(outside, -20) + best_ends).amax(1)
    return (best - starts[:, 0] - ends[:, 0])[:, None]
