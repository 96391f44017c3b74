"""Strict JSON schemas, which fix the size of a reply. Their exact form is part of the cache's keys."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]
BOOLEAN: Schema = {"type": "boolean"}
_SPARE_TOKENS = 100


def record(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def array(items: Schema, least: int, most: int) -> Schema:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def integer(least: int, most: int) -> Schema:
    return {"type": "integer", "minimum": least, "maximum": most}


def text(longest: int) -> Schema:
    return {"type": "string", "maxLength": longest}


def choice(options: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(options)}


def shape(schema: Schema) -> str:
    """A reply in outline. It has no counts, so it is the same in every request of a kind."""
    if schema["type"] == "object":
        fields = (f'"{name}":{shape(inner)}' for name, inner in schema["properties"].items())
        return f"{{{','.join(fields)}}}"
    if schema["type"] == "array":
        return f"[{shape(schema['items'])}]"
    return {"string": '"..."', "integer": "int", "boolean": "bool"}[schema["type"]]


def enough_tokens(schema: Schema) -> int:
    """For nearly any reply. A list of no fixed length is taken to have a few entries."""
    return _SPARE_TOKENS + _tokens(schema)


def _tokens(schema: Schema) -> int:
    if schema["type"] == "object":
        return 2 + sum(5 + _tokens(inner) for inner in schema["properties"].values())
    if schema["type"] == "array":
        few = 2 if schema["items"]["type"] == "object" else 4
        return int(min(max(schema["minItems"], few), schema["maxItems"]) * _tokens(schema["items"]))
    return int(3 + schema.get("maxLength", 0) // 6)
