"""Chat messages, as OpenAI, LangChain, RAGAS and DeepEval write them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ragtriage.samples.reading import cells
from ragtriage.samples.reading.chunks import chunks
from ragtriage.samples.reading.columns import folded, names_for
from ragtriage.text.conversation import written_turns

_ROLES = {
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "chatbot", "agent", "gpt"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_RESULTS = ("tool_result", "tool_call_response")
_SPEAKER_KEYS = ("role", "type", "from", "speaker")
_TEXT_KEYS = ("content", "text", "value", "parts", "contents", "blocks", "message", "refusal")


class Message(NamedTuple):
    """`role` is user, assistant, tool or system. `contexts` is a cell of chunks, if it has one."""

    role: str
    content: str
    contexts: Any = None


def messages(value: Any) -> list[Message]:
    """A ValueError says why the value is no list of messages."""
    if isinstance(value, str) and (written_out := written_turns(value)):
        return [Message(*turn) for turn in written_out]
    if not isinstance(value := cells.written_pairs(value), list | tuple):
        raise ValueError(f"expected a list of turns, but found {value!r:.40}")
    return [message for entry in value for message in _read(cells.plain(entry))]


def is_a_chat(value: Any) -> bool:
    """Whether it is a list of messages, each an object or a pair of a role and its text."""
    with suppress(ValueError):
        listed = cells.written_list(cells.plain(value))
        return (
            isinstance(listed, list | tuple)
            and all(map(_is_a_message, listed))
            and bool(messages(listed))
        )
    return False


def _is_a_message(entry: Any) -> bool:
    is_a_pair = (
        isinstance(entry, list | tuple) and len(entry) == 2 and str(entry[0]).lower() in _ROLES
    )
    return is_a_pair or isinstance(entry, Mapping)


def tool_results(content: str) -> list[Any]:
    """A search tool gives a list of chunks. Whatever else a tool gives is one chunk."""
    with suppress(ValueError):
        if isinstance(listed := cells.written_list(content), list) and chunks(listed)[0]:
            return listed
    return [content]


def turns(value: Any) -> tuple[dict[str, str], ...]:
    """What the user and the assistant said. Instructions and tools' results are no turns."""
    return spoken(messages(value))


def spoken(found: list[Message]) -> tuple[dict[str, str], ...]:
    aloud = (one for one in found if one.role in ("user", "assistant") and one.content.strip())
    return tuple({"role": one.role, "content": one.content} for one in aloud)


def _read(entry: Any) -> list[Message]:
    """An object, a pair of role and text, or a pair of question and answer."""
    if isinstance(entry, list | tuple) and [type(part) for part in entry] == [str, str]:
        if role := _ROLES.get(entry[0].lower()):
            return [Message(role, cells.text(entry[1]))]
        return [Message("user", cells.text(entry[0])), Message("assistant", cells.text(entry[1]))]
    given = entry.items() if isinstance(entry, Mapping) else ()
    # OpenInference has message.role and message.content, and LangChain's dumps wrap them in kwargs.
    fields = {
        folded(str(k).removeprefix("message.")): cells.plain(v) for k, v in given if v is not None
    }
    if (
        isinstance(inner := fields.get("kwargs", fields.get("message")), Mapping)
        and "role" not in fields
    ):
        return _read(inner)
    if fields.get("type") in ("function_call", "reasoning"):  # OpenAI's Responses
        return []
    if fields.get("type") == "function_call_output":
        return [Message("tool", _text(fields.get("output", "")))]
    speakers = (_ROLES.get(str(fields.get(key)).strip().lower()) for key in _SPEAKER_KEYS)
    if (role := next(filter(None, speakers), None)) is None:
        raise ValueError('each turn has its "content", and the "role" user or assistant')
    if isinstance(fields.get("data"), Mapping):  # LangChain's messages_to_dict
        fields = dict(fields["data"])
    content = next((fields[key] for key in _TEXT_KEYS if key in fields), None)
    if content is None and role == "user":
        raise ValueError('a turn of the user has no "content"')
    contexts = next(
        (fields[key] for key in sorted(names_for("contexts", {})) if key in fields), None
    )
    parts = content if isinstance(content, list | tuple) else ()
    # Anthropic's tools answer in a message of the user's.
    results = [p for p in parts if isinstance(p, Mapping) and p.get("type") in _RESULTS]
    said = Message(role, _text("" if content is None else content), contexts)
    given_back = (
        next((p[k] for k in ("content", "response", "result") if k in p), "") for p in results
    )
    found = [Message("tool", _result(result)) for result in given_back]
    return found if found and not said.content else [*found, said]


def _text(content: Any) -> str:
    """Content may be a list of parts, of which only the texts can be judged."""
    if not isinstance(content, list | tuple):
        return cells.text(content)
    parts = (_text_of_a_part(part) if isinstance(part, Mapping) else part for part in content)
    return "\n".join(cells.text(part) for part in parts if part is not None)


def _text_of_a_part(part: Mapping[str, Any]) -> Any:
    keys = ("text", "message_content.text", *["content"] * (part.get("type") == "text"))
    return next((part[key] for key in keys if key in part), None)


def _result(result: Any) -> str:
    """A tool may give back any JSON, of which only parts of text are read as they are."""
    is_parts = isinstance(result, list) and all(
        isinstance(p, Mapping) and "type" in p for p in result
    )
    return (
        _text(result)
        if isinstance(result, str) or is_parts
        else json.dumps(result, ensure_ascii=False, default=str)
    )
