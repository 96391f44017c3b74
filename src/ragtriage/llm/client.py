"""Chat and embedding requests, and the text or vectors in their replies."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from ragtriage.config.settings import Endpoint
from ragtriage.llm.failures import RequestFailed
from ragtriage.llm.transport import Transport, Usage


class Client:
    def __init__(self, endpoint: Endpoint, section: str, api_key: str | None = None) -> None:
        self._endpoint, self._section = endpoint, section
        self._transport = Transport(endpoint, section, api_key)
        self.breaker = self._transport.breaker

    def chat(self, system: str, user: str, schema: dict[str, Any] | None, usage: Usage) -> str:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        strict = {
            "type": "json_schema",
            "json_schema": {"name": "verdict", "strict": True, "schema": schema},
        }
        return self.complete(messages, strict if schema else None, usage)

    def complete(
        self, messages: list[dict[str, str]], form: dict[str, Any] | None, usage: Usage
    ) -> str:
        """The text of the reply. `form` is the response_format, which is weakened if it is refused."""
        wanted = {
            "model": self._endpoint.model,
            "messages": messages,
            "max_tokens": self._endpoint.max_tokens,
            "temperature": self._endpoint.temperature,
            "response_format": form,
        }
        body = {name: value for name, value in wanted.items() if value is not None}
        message, finish = self._transport.post("/chat/completions", body, _message, usage)
        if finish == "content_filter" or message.get("refusal"):
            why = self._transport.without_key(str(message.get("refusal") or "content filter"))[:200]
            raise RequestFailed("refused", f"the model would not answer: {why}")
        if finish == "length":
            cap = f"{self._section}.max_tokens ({self._endpoint.max_tokens})"
            raise RequestFailed("token_cap", f"the reply was cut at the token cap, {cap}")
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(str(p.get("text", "")) for p in content if isinstance(p, dict))
        return self._transport.without_key(str(content))

    def embed(self, texts: list[str], usage: Usage) -> list[list[float]]:
        body = {"model": self._endpoint.model, "input": texts}
        return self._transport.post("/embeddings", body, partial(_vectors, len(texts)), usage)


def _message(reply: Any) -> tuple[dict[str, Any], str | None]:
    choice = reply["choices"][0]
    finish = choice.get("finish_reason")
    message = {} if finish == "content_filter" else choice["message"]
    if not isinstance(message, dict):
        raise TypeError
    return message, finish


def _vectors(count: int, reply: Any) -> list[list[float]]:
    ordered = sorted(reply["data"], key=lambda entry: entry.get("index") or 0)
    vectors = [[float(number) for number in entry["embedding"]] for entry in ordered]
    sound = all(0 < math.hypot(*vector) < math.inf for vector in vectors)
    if not sound or len(vectors) != count or len(set(map(len, vectors))) != 1:
        raise ValueError
    return vectors
