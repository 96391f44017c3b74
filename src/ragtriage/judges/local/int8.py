"""A model's large products in 8-bit integers, for a CPU that has AVX2 or better.

PyTorch's own dynamic quantisation flips verdicts. It rounds a whole batch on one scale, which a few
huge numbers set. Here each token has its own scale, and such numbers are first spread over others.
"""

from __future__ import annotations

import threading
from typing import Any

import torch
from scipy.linalg import hadamard

_SPREAD_OVER = 32  # numbers
_ROTATION = torch.tensor(hadamard(_SPREAD_OVER) / _SPREAD_OVER**0.5, dtype=torch.float32)
_LARGEST = 127
# Without VNNI, a CPU adds each two products in 16 bits, which larger weights could overflow.
_LARGEST_WEIGHT = _LARGEST if torch.cpu._is_vnni_supported() else _LARGEST // 2
_ZERO = 128  # inputs are unsigned
_last = threading.local()


def in_int8(model: Any) -> Any:
    """The same model, whose encoder is changed in place. Each old layer is let go at once."""
    encoder = model.base_model.encoder
    for name in [name for name, one in encoder.named_modules() if isinstance(one, torch.nn.Linear)]:
        encoder.set_submodule(name, _Linear(encoder.get_submodule(name)))
    return model


class _Linear(torch.nn.Module):  # type: ignore[misc]
    """Rotating both the inputs and the weights spreads huge numbers, and keeps the product."""

    def __init__(self, exact: Any) -> None:
        super().__init__()
        weights = _rotated(exact.weight.detach().float())
        self._steps = _steps(weights, _LARGEST_WEIGHT)[:, 0]
        rounded = (weights / self._steps[:, None]).round().to(torch.int8)
        self._weights = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._zeros = torch.zeros(exact.out_features, dtype=torch.long)
        self.bias = torch.nn.Parameter(exact.bias.detach().float(), requires_grad=False)

    def forward(self, states: Any) -> Any:
        rounded, steps = _rounded(states)
        products = torch.ops.onednn.qlinear_pointwise(
            *(rounded, 1.0, _ZERO),
            *(self._weights, self._steps, self._zeros),
            *(None, 1.0, 0, states.dtype, "none", [], ""),  # nothing more is done to them
        )
        torch.addcmul(self.bias, products, steps, out=products)
        return products.unflatten(0, states.shape[:-1])


def _rounded(states: Any) -> tuple[Any, Any]:
    """A layer's queries, keys and values are made from the same states, which are rounded once."""
    if getattr(_last, "states", None) is not states:
        tokens = _rotated(states.flatten(0, -2)).float()
        steps = _steps(tokens, _LARGEST)
        torch.addcmul(torch.full_like(tokens[0], _ZERO + 0.5), tokens, 1 / steps, out=tokens)
        rounded = tokens.to(torch.int16).to(torch.uint8)  # faster than in one step
        _last.states, _last.rounded = states, (rounded, steps.to(states.dtype))
    found: tuple[Any, Any] = _last.rounded
    return found


def _rotated(rows: Any) -> Any:
    return (rows.reshape(-1, _SPREAD_OVER) @ _ROTATION.to(rows.dtype)).view_as(rows)


def _steps(rows: Any, largest_integer: int) -> Any:
    """What one integer stands for in each row."""
    largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    return largest.clamp(min=1e-9) / largest_integer
