"""Turning a server's reply into validated JSON, whatever the server promised."""

from __future__ import annotations

import json
import re
from typing import Any

from jsonschema import Draft202012Validator, validators

# These two keywords steer a grammar. A reply that ignores them is still a whole verdict.
_Validator = validators.extend(
    Draft202012Validator,
    dict.fromkeys(("maxLength", "additionalProperties"), lambda *_: None),
)
_THOUGHTS_END = re.compile(r"</think(?:ing)?>")
_MOST_OBJECTS_TRIED = 50


class RequestFailed(Exception):
    """One request gave nothing usable. `reason` is the code for the rows that needed it."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def parse_reply(text: str, schema: dict[str, Any]) -> dict[str, Any]:
    """The one JSON object in the text that fits the schema. Fences, prose and thoughts may surround it."""
    objects = _objects(after_thoughts(text))
    if not objects:
        raise RequestFailed("bad_reply", f"the reply holds no JSON object: {text[:120]!r}")
    faults = [next(_Validator(schema).iter_errors(found), None) for found in objects]
    fitting = [found for found, fault in zip(objects, faults, strict=True) if fault is None]
    if not fitting:
        raise RequestFailed("bad_reply", _described(faults[0]))
    if any(found != fitting[0] for found in fitting):
        raise RequestFailed("bad_reply", "the reply holds two verdicts that differ")
    return fitting[0]


def after_thoughts(text: str) -> str:
    """The text without a model's leading thoughts. Some templates drop the opening tag."""
    whole = text.strip().removeprefix("```json").strip("`\n")
    try:
        json.loads(whole)
    except (ValueError, RecursionError):
        end = _THOUGHTS_END.search(text)
        return text[end.end() :] if end else "" if whole.startswith("<think") else text
    return text  # a closing tag inside valid JSON is a quote from the sample


def _objects(text: str) -> list[dict[str, Any]]:
    decoder = json.JSONDecoder(strict=False)
    found, start = [], text.find("{")
    for _ in range(_MOST_OBJECTS_TRIED):
        if start < 0:
            break
        try:
            value, end = decoder.raw_decode(text, start)
            json.dumps(value, ensure_ascii=False).encode()  # half a surrogate pair cannot be stored
            found.append(value)
        except (ValueError, RecursionError):
            end = start + 1
        start = text.find("{", end)
    return found


def _described(fault: Any) -> str:
    where = ".".join(map(str, fault.absolute_path)) or "the reply"
    if fault.validator in ("minItems", "maxItems"):
        bound = "at least" if fault.validator == "minItems" else "at most"
        return (
            f"{where} has {len(fault.instance)} entries and needs {bound} {fault.validator_value}"
        )
    return f"{where}: {fault.message[-160:]}"
