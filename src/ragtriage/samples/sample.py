"""One question, what was retrieved for it and what was answered."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True, slots=True)
class Sample:
    """None is "not given". An empty string or tuple is "given, and empty".

    `relevant_ids` maps an id to its grade, and `extra` holds the user's other columns. `history`
    holds the earlier turns, each with a `role` and its `content`. `answerable` is false if the
    corpus has no answer, and `reference_contexts` are the passages that should be retrieved.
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
    _: KW_ONLY
    history: tuple[Mapping[str, str], ...] | None = None
    conversation_id: str | None = None
    answerable: bool | None = None
    reference_contexts: tuple[str, ...] | None = None
    generation_prompt_tokens: int | None = None
    generation_completion_tokens: int | None = None
    generation_cost: float | None = None
    generated_at: datetime | None = None
    trace_id: str | None = None
