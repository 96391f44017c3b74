"""Turning a server's reply into validated JSON, whatever the server promised."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, validators

from ragtriage.base.characters import storable
from ragtriage.llm.failures import RequestFailed

# These two keywords steer a grammar. A reply that ignores them is still a whole verdict.
_Validator = validators.extend(
    Draft202012Validator,
    dict.fromkeys(("maxLength", "additionalProperties"), lambda *_: None),
)
_THOUGHTS_END = re.compile(r"</(?:think|thinking|reasoning)>")
_OBJECT_START = re.compile(r'\{\s*"')
_MOST_TRIED = 200


def parse_reply(text: str, schema: dict[str, Any]) -> dict[str, Any]:
    """The one JSON object in the text that fits the schema. Fences, prose and thoughts may surround it."""
    objects = [found for _, _, found in _objects(after_thoughts(text))]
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
    for tag in islice(_THOUGHTS_END.finditer(text), _MOST_TRIED):
        # A tag inside a JSON object is a quote from the sample.
        if not any(start < tag.start() < end for start, end, _ in _objects(text)):
            return text[tag.end() :]
    return "" if text.lstrip().startswith(("<think", "<reasoning>")) else text


def _objects(text: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
    decoder = json.JSONDecoder(strict=False)
    end = 0
    for _ in range(_MOST_TRIED):
        if not (opening := _OBJECT_START.search(text, end)):
            return
        try:
            value, end = decoder.raw_decode(text, opening.start())
            value = storable(value)
        except (ValueError, RecursionError):
            end = opening.start() + 1
        else:
            yield opening.start(), end, value


def _described(fault: Any) -> str:
    where = ".".join(map(str, fault.absolute_path)) or "the reply"
    if fault.validator in ("minItems", "maxItems"):
        bound = "at least" if fault.validator == "minItems" else "at most"
        return (
            f"{where} has {len(fault.instance)} entries and needs {bound} {fault.validator_value}"
        )
    return f"{where}: {fault.message[-160:]}"
