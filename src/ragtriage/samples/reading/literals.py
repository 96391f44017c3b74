"""A list or an object that a cell writes out: in JSON, or as Python, numpy or pandas prints it."""

from __future__ import annotations

import ast
import io
import json
import re
import tokenize
import warnings
from typing import Any

from ragtriage.base.characters import storable
from ragtriage.samples.reading import limits

_CONSTANTS = {"nan": None, "null": None, "true": True, "false": False}


def literal(cell: str) -> Any:
    """A ValueError says that it is none. Nothing in it is run."""
    cell = cell.strip()
    try:
        try:
            value = json.loads(cell, strict=False)
        except json.JSONDecodeError:
            with warnings.catch_warnings(action="ignore"):
                value = _value(ast.parse(_with_commas(cell).strip(), mode="eval").body)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, tokenize.TokenError):
        raise ValueError(
            f"{cell[:40]!r}… starts like a list but is not one. If it was cut short or holds "
            "objects or curly quotes, save it as a JSON list of strings"
        ) from None
    limits.measured(value)
    return storable(value)


def _value(node: ast.expr) -> Any:
    match node:
        case ast.List(entries) | ast.Tuple(entries) | ast.Set(entries):
            return list(map(_value, entries))
        case ast.Dict(keys, values):
            return {k and _value(k): _value(v) for k, v in zip(keys, values, strict=True)}
        case ast.Name(name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.Call(ast.Attribute(ast.Name("np" | "numpy")) | ast.Name("array"), [inner]):
            return _value(inner)
        case ast.Call(ast.Name(name), [], keywords) if name.endswith("Message"):
            fields = {one.arg: _value(one.value) for one in keywords if one.arg == "content"}
            return {"type": name.removesuffix("Message").lower(), **fields}
    return ast.literal_eval(node)


def _with_commas(cell: str) -> str:
    """numpy prints ['a' 'b'], which Python would read as the one string 'ab'."""
    if not re.search(r"['\"}]\s+['\"{]", cell):
        return cell
    parts, after_an_item = [], False
    for token in tokenize.generate_tokens(io.StringIO(cell).readline):
        if token.string.strip():
            starts = token.type == tokenize.STRING or token.string == "{"
            parts.append(("," if starts and after_an_item else "") + token.string)
            after_an_item = token.type == tokenize.STRING or token.string == "}"
    return " ".join(parts)
