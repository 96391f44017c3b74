"""What is kept of the output of each model that has no head of ours."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def _relevance(model: Any, encoded: Any) -> list[Any]:
    return _rounded(model(**encoded).logits[:, 0], 2)


def _embedding(model: Any, encoded: Any) -> list[Any]:
    """The unit vector of the mean token."""
    states = model(**encoded).last_hidden_state.float()
    total = (states * encoded["attention_mask"][..., None]).sum(1)
    return _rounded(total / total.norm(dim=-1, keepdim=True), 4)


def _rounded(tensor: Any, digits: int) -> list[Any]:
    return list(tensor.cpu().double().round(decimals=digits).tolist())


READERS: dict[str, Callable[[Any, Any], list[Any]]] = {
    "relevance": _relevance,
    "embedding": _embedding,
}
