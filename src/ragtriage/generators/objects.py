"""The objects of LangChain, LlamaIndex, Haystack and model clients as plain data. None is imported."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from ragtriage.samples.reading import cells

_DEEPEST = 12


def plain(value: Any, within: tuple[int, ...] = ()) -> Any:
    """Each kind of object is known by its attributes. What is very deep, or inside itself, is cut."""
    if isinstance(value, str | int | float | None):
        return str(value) if isinstance(value, str) else value
    if len(within) > _DEEPEST or id(value) in within:
        return None
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    within = (*within, id(value))
    if isinstance(value := cells.plain(value), list | tuple):
        return [plain(entry, within) for entry in value]
    fields = value if isinstance(value, Mapping) else _fields_of(value)
    return value if fields is None else {str(k): plain(v, within) for k, v in fields.items()}


def _fields_of(thing: Any) -> Mapping[str, Any] | None:
    def has(*names: str) -> bool:
        return all(
            hasattr(type(thing), name) or name in getattr(thing, "__dict__", ()) for name in names
        )

    def only(**fields: str) -> dict[str, Any]:
        return {field: getattr(thing, name, None) for field, name in fields.items()}

    if has("page_content"):  # LangChain's document
        return only(text="page_content", id="id") | _file_in(thing.metadata)
    if has("get_content", "node_id"):  # LlamaIndex's node, with its score or without
        return {"text": thing.get_content(), "id": thing.node_id}
    if has("content", "meta", "score"):  # Haystack's document
        return only(text="content", id="id")
    if has("source_nodes"):  # LlamaIndex's response
        return only(answer="response", contexts="source_nodes")
    if has("data", "documents"):  # Haystack's answer
        return only(answer="data", contexts="documents") | {"usage": thing.meta.get("usage")}
    if has("role", "text", "meta"):  # Haystack's message
        return {"role": thing.role.value, "content": thing.text, "usage": thing.meta.get("usage")}
    if has("content", "response_metadata"):  # LangChain's message
        role = {"role": "assistant" if thing.type.startswith("AI") else thing.type}
        return role | only(content="content", usage="usage_metadata", contexts="artifact")
    if has("model_dump") or (dataclasses.is_dataclass(thing) and not isinstance(thing, type)):
        names = getattr(type(thing), "model_fields", None) or [
            f.name for f in dataclasses.fields(thing)
        ]
        return {name: getattr(thing, name) for name in names}
    return None


def _file_in(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """The rest of a document's metadata may be anything, and is not needed."""
    return {"source": cells.id_of({"metadata": metadata})}
