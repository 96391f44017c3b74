"""What every way of reaching a RAG system gives it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ragtriage.config.settings import Generator
from ragtriage.generators.shapes import RECORDED
from ragtriage.samples.sample import Sample

System = Callable[[Sample], Any]


def history_of(sample: Sample) -> list[dict[str, str]]:
    """A copy, since chat code often appends to the list that it is given."""
    return [dict(turn) for turn in sample.history or ()]


def options_of(settings: Generator) -> dict[str, Any]:
    return {name: value for name in RECORDED if (value := getattr(settings, name)) is not None}
