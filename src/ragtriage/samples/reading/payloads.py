"""What a part of a RAG system was given or gave back, in whatever shape its framework has for that."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from ragtriage.samples.reading import cells
from ragtriage.samples.reading.chunks import chunks
from ragtriage.samples.reading.guessing import is_prose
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
    "reply generations generation content text"
).split()
_AROUND_AN_ANSWER = "choices candidates delta message messages kwargs data".split()
PIECES = ("token", "delta", "data", "message")  # a stream may have its text under these too
_HOLDING_CHUNKS = (
    "contexts context retrieved_contexts retrieval_context source_documents source_nodes"
).split()
_MAY_HOLD_CHUNKS = "documents docs chunks passages nodes sources".split()  # or their names
_NO_QUESTION = re.compile(r"key|token|secret|pass|auth|user$|id$|model|name$|lang", re.I)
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
    objects = [inner for inner in value.values() if isinstance(inner, Mapping)]
    texts = [v for k, v in value.items() if isinstance(v, str) and not _NO_QUESTION.search(str(k))]
    named = [at(holder, key) for holder in (value, *objects) for key in _ASKING]
    for inner in [*named, *texts[: len(texts) == 1]]:
        if asked := question_in(inner, depth + 1):
            earlier = first_at(value, *_EARLIER)
            return (
                asked._replace(history=spoken(messages(earlier))) if is_a_chat(earlier) else asked
            )
    return None


def answer_in(value: Any, also: Sequence[str] = ()) -> str | None:
    """A text is taken as it is, even if it is JSON: the model may have been asked for that.

    A `message` is often only a status, so it counts last, and only if it is a sentence.
    """
    if (found := _answer_under(value, [*_ANSWERING, *also])) is not None:
        return found
    said = at(value, "message") if isinstance(value, Mapping) and "answer" not in value else None
    return said if isinstance(said, str) and is_prose([said]) else None


def _answer_under(value: Any, names: Sequence[str], depth: int = 0) -> str | None:
    if isinstance(value, str) or depth > _DEEPEST:
        return value if isinstance(value, str) else None
    if is_a_chat(value):
        last = next(reversed(messages(value)), Message("user", ""))
        return last.content if last.role == "assistant" else None
    if isinstance(value, list | tuple):
        parts = [part for part in value if isinstance(part, Mapping) and part.get("type") == "text"]
        if parts:
            return "".join(str(first_at(part, "text", "content") or "") for part in parts)
        return _answer_under(value[0], names, depth + 1) if value else None
    if not isinstance(value, Mapping) or value.get("answer", "") is None:
        return None
    around = (inner for key in _AROUND_AN_ANSWER if not isinstance(inner := at(value, key), str))
    inside = chain((at(value, key) for key in names), around)
    found = (_answer_under(inner, names, depth + 1) for inner in inside if inner is not None)
    return next((answer for answer in found if answer is not None), None)


def chunks_in(value: Any, depth: int = 0) -> list[dict[str, Any]] | None:
    """Under a name for chunks, or as the results of the tools since the user last spoke."""
    if not isinstance(value := opened(value), Mapping) or depth > _DEEPEST:
        return None
    for key in (*_HOLDING_CHUNKS, *_MAY_HOLD_CHUNKS):
        if (found := as_chunks(given := at(value, key))) is None:
            continue
        are_objects = isinstance(given, list) and all(isinstance(one, Mapping) for one in given)
        if key in _HOLDING_CHUNKS or are_objects or is_prose([one["text"] for one in found]):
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
