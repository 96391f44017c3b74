"""Strict JSON schemas, which fix the size of a reply. Their exact form is part of the cache's keys."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]
BOOLEAN: Schema = {"type": "boolean"}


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
