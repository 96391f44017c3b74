"""The few coefficients that turn model outputs into a chance. benchmarks/fit_local.py fits them."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from pathlib import Path

PATH = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, dict[str, float]] = json.loads(PATH.read_text(encoding="utf-8"))


def chance(model: str, features: Mapping[str, float]) -> float:
    """A logistic model whose bias is set so that its decision falls at 0.5."""
    weights = WEIGHTS[model]
    return sigmoid(
        sum(w * (1.0 if name == "bias" else features[name]) for name, w in weights.items())
    )


def sigmoid(value: float) -> float:
    return 0.5 + 0.5 * math.tanh(value / 2)


def logit(probability: float) -> float:
    clipped = min(max(probability, 0.002), 0.998)
    return math.log(clipped / (1 - clipped))
