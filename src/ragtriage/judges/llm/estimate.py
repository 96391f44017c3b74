"""A judge that builds every request, sends none, and guesses what each would cost."""

from __future__ import annotations

import json
from typing import Any

from ragtriage.judges.kinds.asker import Request
from ragtriage.judges.llm.judge import LLMJudge
from ragtriage.judges.protocol import Call
from ragtriage.llm.usage import Usage

_BYTES_A_TOKEN = 4
_TYPICAL_TEXT = "a phrase about as long as most that a judge writes"


class EstimatingJudge(LLMJudge):
    """Cached replies are used and marked so. Any other is a stand-in, and is never stored."""

    def _validated(self, request: Request, usage: Usage) -> dict[str, Any]:
        reply: dict[str, Any] = _typical(request.schema)
        usage.requests = 1
        usage.prompt_tokens = _tokens(
            request.system + request.shape + request.user + json.dumps(request.schema)
        )
        usage.completion_tokens = _tokens(json.dumps(reply))
        return reply

    def _embedded(self, texts: list[str], usage: Usage) -> list[list[float]]:
        usage.requests = 1
        usage.prompt_tokens, usage.completion_tokens = _tokens(" ".join(texts)), 0
        return [[1.0]] * len(texts)

    def _keep(self, value: Any, call: Call) -> None:
        """A stand-in is no verdict."""


def _tokens(text: str) -> int:
    return len(text.encode()) // _BYTES_A_TOKEN


def _typical(schema: dict[str, Any]) -> Any:
    """No claim is supported in it, so an item that is split counts all of its requests."""
    if "enum" in schema:
        return "unsupported" if "unsupported" in schema["enum"] else schema["enum"][0]
    if schema["type"] == "object":
        return {name: _typical(inner) for name, inner in schema["properties"].items()}
    if schema["type"] == "array":
        return [_typical(schema["items"])] * min(max(schema["minItems"], 1), schema["maxItems"])
    return {"integer": schema.get("minimum"), "boolean": False}.get(schema["type"], _TYPICAL_TEXT)
