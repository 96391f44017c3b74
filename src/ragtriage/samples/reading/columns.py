"""Which of a user's columns is which field of a sample."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from ragtriage.base.errors import UserError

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
_LATER_ALIASES = {"history": ("chat_history", "conversation_history", "messages")}
CHAT_COLUMNS = ("messages", "turns", "conversation", "conversations")  # as folded
Chosen = Mapping[str, str | None]


def folded(name: object) -> str:
    """One name for "Retrieved Contexts", "retrievedContexts" and "retrieved_contexts"."""
    return re.sub(r"[\W_]+", "", str(name)).lower()


def names_for(field: str, chosen: Chosen) -> set[str]:
    return set(map(folded, [name] if (name := chosen.get(field)) else ALIASES[field]))


def candidates(columns: Iterable[str], chosen: Chosen) -> dict[str, list[str]]:
    """The columns that could be each field. Several are fine unless a row fills them differently."""
    columns = list(columns)
    found = {}
    for field in ALIASES:
        if chosen.get(field):
            found[field] = _chosen_columns(field, columns, chosen)
        else:
            names = names_for(field, chosen)
            found[field] = [c for c in columns if folded(c) in names and c not in chosen.values()]
    # DeepEval keeps the ideal chunks in `context`, beside the retrieved ones.
    if any(folded(column) == "retrievalcontext" for column in found["contexts"]):
        found["contexts"] = [column for column in found["contexts"] if folded(column) != "context"]
    return found


def column_named(field: str, columns: list[str], chosen: Chosen) -> str | None:
    """For a field whose column also stays the user's. Another name counts only if its own is absent."""
    if chosen.get(field):
        return _chosen_columns(field, columns, chosen)[0]
    names = (field, *_LATER_ALIASES.get(field, ()))
    return next((column for name in names for column in _alike(name, columns)), None)


def _chosen_columns(field: str, columns: list[str], chosen: Chosen) -> list[str]:
    if found := _alike(name := str(chosen[field]), columns):
        return found
    raise UserError(f"dataset.columns.{field} is {name!r}, but the columns are: {listed(columns)}.")


def _alike(name: str, columns: list[str]) -> list[str]:
    return [name] if name in columns else [c for c in columns if folded(c) == folded(name)]


def listed(columns: Iterable[str]) -> str:
    return ", ".join(columns)[:300] or "none"
