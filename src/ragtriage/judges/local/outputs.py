"""What is kept of each model's output, by its task."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from typing import Any

import numpy as np

_COST_OF_A_CHANGE = 3.0  # of role within a sentence, in nats


def _support(model: Any, encoded: Any) -> list[Any]:
    """[the log-odds of entailment, those of contradiction]. Models order their labels differently."""
    return _log_odds(model, encoded, ("entailment", "contradiction"))


def _meeting(model: Any, encoded: Any) -> list[Any]:
    """[the log-odds that the text gives what was asked, those that it is about something else]."""
    return _log_odds(model, encoded, ("meets", "unrelated"))


def _roles(model: Any, encoded: Any) -> list[Any]:
    """[start, role, its mean chance] for each stretch of the sentence."""
    found = []
    batch = model(**encoded).logits.float().log_softmax(-1).cpu().numpy()
    for scores, encoding in zip(batch, encoded.encodings, strict=True):
        tokens = [n for n, part in enumerate(encoding.sequence_ids) if part == 0] or [0]
        stretches = []
        path = zip(tokens, _likeliest_path(scores[tokens]), strict=True)
        for role, steps in groupby(path, lambda step: step[1]):
            own = [token for token, _ in steps]
            chance = round(float(np.exp(scores[own, role]).mean()), 2)
            stretches.append([encoding.offsets[own[0]][0], model.config.id2label[role], chance])
        found.append(stretches)
    return found


def _likeliest_path(scores: Any) -> list[int]:
    """Viterbi's algorithm, so that one odd token does not cut a sentence in three."""
    costs = _COST_OF_A_CHANGE * (1 - np.eye(scores.shape[1]))
    best, came_from = scores[0], []
    for step in scores[1:]:
        came_from.append((best[:, None] - costs).argmax(0))
        best = (best[:, None] - costs).max(0) + step
    path = [int(best.argmax())]
    for origins in reversed(came_from):
        path.append(int(origins[path[-1]]))
    return path[::-1]


def _log_odds(model: Any, encoded: Any, labels: tuple[str, ...]) -> list[Any]:
    column = {label.lower(): index for index, label in model.config.id2label.items()}
    chances = model(**encoded).logits.cpu().double().softmax(-1)
    return _rounded(chances[:, [column[label] for label in labels]].logit(1e-4), 2)


def _relevance(model: Any, encoded: Any) -> list[Any]:
    return _rounded(model(**encoded).logits[:, 0], 2)


def _embedding(model: Any, encoded: Any) -> list[Any]:
    """The unit vector of the mean token."""
    total = (model(**encoded).last_hidden_state * encoded["attention_mask"][..., None]).sum(1)
    return _rounded(total / total.norm(dim=-1, keepdim=True), 4)


def _fluency(model: Any, encoded: Any) -> list[Any]:
    """The surprise of the whole text after its first token, in nats."""
    logits = model(**encoded, use_cache=False).logits[:, :-1]
    chosen = logits.gather(-1, encoded["input_ids"][:, 1:, None])[..., 0]
    return _rounded(((logits.logsumexp(-1) - chosen) * encoded["attention_mask"][:, 1:]).sum(1), 2)


def _rounded(tensor: Any, digits: int) -> list[Any]:
    return list(tensor.cpu().double().round(decimals=digits).tolist())


READERS: dict[str, Callable[[Any, Any], list[Any]]] = {
    "roles": _roles,
    "support": _support,
    "quick_support": _support,
    "meeting": _meeting,
    "relevance": _relevance,
    "embedding": _embedding,
    "fluency": _fluency,
}
