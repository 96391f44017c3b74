"""One question, what was retrieved for it and what was answered."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Sample:
    """None is "not given". An empty string or tuple is "given, and empty".

    `relevant_ids` maps an id to its grade, and `extra` holds the user's other columns.
    """

    id: str
    question_id: str
    question: str
    answer: str | None = None
    reference: str | None = None
    variant: str | None = None
    generation_error: str | None = None
    contexts: tuple[str, ...] | None = None
    context_ids: tuple[str, ...] | None = None
    keywords: tuple[str, ...] | None = None
    relevant_ids: Mapping[str, int] | None = None
    generation_seconds: float | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
