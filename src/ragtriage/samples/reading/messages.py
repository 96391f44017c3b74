"""Chat messages, as OpenAI, LangChain, RAGAS and DeepEval write them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ragtriage.samples.reading import cells
from ragtriage.samples.reading.columns import folded, names_for
from ragtriage.text.conversation import written_turns

_ROLES = {
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "chatbot", "agent", "gpt"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_SPEAKER_KEYS = ("role", "type", "from", "speaker")
_TEXT_KEYS = ("content", "text", "value", "parts", "message", "refusal")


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
    fields = {folded(key): cells.plain(value) for key, value in given if value is not None}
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
    results = [p for p in parts if isinstance(p, Mapping) and p.get("type") == "tool_result"]
    said = Message(role, _text("" if content is None else content), contexts)
    found = [Message("tool", _text(result.get("content", ""))) for result in results]
    return found if found and not said.content else [*found, said]


def _text(content: Any) -> str:
    """Content may be a list of parts, of which only the texts can be judged."""
    if not isinstance(content, list | tuple):
        return cells.text(content)
    parts = (part.get("text") if isinstance(part, Mapping) else part for part in content)
    return "\n".join(cells.text(part) for part in parts if part is not None)
