"""What a part of a RAG system was given or gave back, in whatever shape its framework has for that."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ragtriage.samples.reading import cells
from ragtriage.samples.reading.chunks import chunks
from ragtriage.samples.reading.messages import Message, is_a_chat, messages, spoken, tool_results
from ragtriage.samples.reading.paths import at, first_at, opened

# Each list has the surest first. A key that holds an object is looked into.
_ASKING = (
    "question query query_str user_input user_query user_msg input inputs messages str_or_query_bundle "
    "query_bundle kwargs args prompt message text"
).split()
_EARLIER = [
    f"{within}{name}"
    for within in ("", "inputs.", "input.", "kwargs.")
    for name in ("chat_history", "history")
]
_ANSWERING = (
    "answer response actual_output generated_answer result output output_text outputs answers replies "
    "reply generations generation choices candidates delta message messages kwargs content text token data"
).split()
_HOLDING_CHUNKS = (
    "contexts context retrieved_contexts retrieval_context source_documents source_nodes documents "
    "docs chunks passages nodes"
).split()
_AROUND_CHUNKS = "output outputs result response data answers.0".split()
_DEEPEST = 6


class Asked(NamedTuple):
    question: str
    history: tuple[dict[str, str], ...] | None = None


def question_in(value: Any, depth: int = 0) -> Asked | None:
    if isinstance(value := opened(value), str):
        return Asked(value) if value.strip() else None
    if is_a_chat(value):
        chat = messages(value)
        last = max((n for n, message in enumerate(chat) if message.role == "user"), default=None)
        return None if last is None else Asked(chat[last].content, spoken(chat[:last]) or None)
    if depth > _DEEPEST:
        return None
    if isinstance(value, list | tuple):
        return question_in(value[0], depth + 1) if value else None
    if not isinstance(value, Mapping):
        return None
    texts = [inner for inner in value.values() if isinstance(inner, str)]
    for inner in [*(at(value, key) for key in _ASKING), *texts[: len(texts) == 1]]:
        if asked := question_in(inner, depth + 1):
            earlier = first_at(value, *_EARLIER)
            return (
                asked._replace(history=spoken(messages(earlier))) if is_a_chat(earlier) else asked
            )
    return None


def answer_in(value: Any, depth: int = 0) -> str | None:
    """A text is taken as it is, even if it is JSON: the model may have been asked for that."""
    if isinstance(value, str) or depth > _DEEPEST:
        return value if isinstance(value, str) else None
    if is_a_chat(value):
        last = next(reversed(messages(value)), Message("user", ""))
        return last.content if last.role == "assistant" else None
    if isinstance(value, list | tuple):
        parts = [part for part in value if isinstance(part, Mapping) and part.get("type") == "text"]
        if parts:
            return "".join(str(first_at(part, "text", "content") or "") for part in parts)
        return answer_in(value[0], depth + 1) if value else None
    if not isinstance(value, Mapping):
        return None
    found = (answer_in(at(value, key), depth + 1) for key in _ANSWERING)
    return next((answer for answer in found if answer is not None), None)


def chunks_in(value: Any, depth: int = 0) -> list[dict[str, Any]] | None:
    """Under a name for chunks, or as the results of the tools since the user last spoke."""
    if not isinstance(value := opened(value), Mapping) or depth > _DEEPEST:
        return None
    for key in _HOLDING_CHUNKS:
        if (found := as_chunks(at(value, key))) is not None:
            return found
    if is_a_chat(chat := at(value, "messages")):
        return results_in(messages(chat))
    inside = (chunks_in(at(value, key), depth + 1) for key in _AROUND_CHUNKS)
    return next((found for found in inside if found is not None), None)


def results_in(chat: list[Message]) -> list[dict[str, Any]] | None:
    last = max((n for n, message in enumerate(chat) if message.role == "user"), default=0)
    given = [m.contexts or tool_results(m.content) for m in chat[last:] if m.role == "tool"]
    return [chunk for one in given for chunk in as_chunks(one) or ()] if given else None


def as_chunks(value: Any) -> list[dict[str, Any]] | None:
    """Each as its `text` and its `id`. None if the value is no chunks."""
    if cells.is_blank(value := opened(value)):
        return None
    with suppress(ValueError):
        texts, ids = chunks(value)
        return [{"text": text, "id": ids and ids[n]} for n, text in enumerate(texts)]
    return None


def spending_in(value: Any) -> dict[str, Any]:
    """The tokens and the cost that it reports, as the fields of a sample."""
    places = ("", "usage.", "usage_metadata.", "token_usage.", "meta.usage.", "metadata.usage.")
    names = {
        "generation_prompt_tokens": ("prompt_tokens", "input_tokens"),
        "generation_completion_tokens": ("completion_tokens", "output_tokens"),
        "generation_cost": ("cost", "total_cost"),
    }
    found = {}
    for field, own in names.items():
        paths = (field, *(place + name for place in places for name in own))
        with suppress(ValueError):
            parse = cells.number if field == "generation_cost" else cells.count
            found[field] = parse(first_at(value, *paths))
    return found
