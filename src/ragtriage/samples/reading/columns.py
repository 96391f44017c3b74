"""Which of a user's columns is which field of a sample."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

ALIASES = {
    "id": ("id",),
    "question_id": ("question_id",),
    "question": ("question", "user_input", "input", "query"),
    "answer": ("answer", "response", "actual_output"),
    "contexts": ("contexts", "context", "retrieved_contexts", "retrieval_context"),
    "context_ids": ("context_ids", "retrieved_context_ids"),
    "reference": (
        "reference",
        "ground_truth",
        "ground_truths",
        "expected_output",
        "reference_answer",
    ),
    "relevant_ids": ("relevant_ids", "relevant", "reference_context_ids"),
    "keywords": ("keywords",),
    "variant": ("variant",),
    "generation_error": ("generation_error",),
    "generation_seconds": ("generation_seconds",),
}
_LATER_ALIASES = {
    "history": ("chat_history", "conversation_history", "messages"),
    "generated_at": ("timestamp", "created_at", "start_time", "date", "time"),
    "generation_prompt_tokens": ("prompt_tokens", "input_tokens", "input_token_count"),
    "generation_completion_tokens": ("completion_tokens", "output_tokens", "output_token_count"),
    "generation_cost": ("total_cost", "token_cost"),
}
CHAT_COLUMNS = ("messages", "turns", "conversation", "conversations")  # as folded
Chosen = Mapping[str, str | list[str] | None]


def folded(name: object) -> str:
    """One name for "Retrieved Contexts", "retrievedContexts" and "retrieved_contexts"."""
    return _folded(str(name))


@lru_cache(maxsize=4096)
def _folded(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def names_for(field: str, chosen: Chosen) -> set[str]:
    return set(map(folded, [name] if (name := chosen.get(field)) else ALIASES[field]))


def usual_columns(columns: Iterable[str]) -> dict[str, list[str]]:
    """Those that have one of each field's usual names."""
    columns = list(columns)
    found = {f: [c for c in columns if folded(c) in names_for(f, {})] for f in ALIASES}
    # DeepEval keeps the ideal chunks in `context`, beside the retrieved ones.
    if any(folded(column) == "retrievalcontext" for column in found["contexts"]):
        found["contexts"] = [column for column in found["contexts"] if folded(column) != "context"]
    return found


def column_named(field: str, columns: list[str], chosen: Chosen) -> str | None:
    """For a field whose column also stays the user's. Another name counts only if its own is absent."""
    names = [str(name)] if (name := chosen.get(field)) else [field, *_LATER_ALIASES.get(field, ())]
    return next((column for name in names for column in alike(name, columns)), None)


def alike(name: str, columns: list[str]) -> list[str]:
    return [name] if name in columns else [c for c in columns if folded(c) == folded(name)]


def listed(columns: Iterable[str]) -> str:
    return ", ".join(columns)[:300] or "none"
