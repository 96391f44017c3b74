"""Chat and embedding requests, and the text or vectors in their replies."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ragtriage.base.messages import ByDoor, Message, Setting
from ragtriage.config.settings import Endpoint
from ragtriage.llm.account import Account
from ragtriage.llm.dialect import Wanted
from ragtriage.llm.failures import RequestFailed
from ragtriage.llm.replies import after_thoughts
from ragtriage.llm.transport import Transport
from ragtriage.llm.usage import Usage

if TYPE_CHECKING:
    from ragtriage.llm.batch import Batch

Messages = list[dict[str, str]]


class _Message(NamedTuple):
    """`thoughts` are those that came apart from the content."""

    content: str
    thoughts: str
    refusal: str
    is_cut: bool


class Client:
    """Whoever finds a reply usable tells the `breaker`: a server may answer, and nothing work."""

    def __init__(
        self,
        endpoint: Endpoint,
        section: str,
        api_key: str | None = None,
        batch: Batch | None = None,
    ) -> None:
        self._endpoint = endpoint
        self._account = Account(endpoint, section, api_key)
        self._transport = Transport(self._account, batch)
        self.breaker, self.spent = self._transport.breaker, self._transport.spent
        self._sizes_its_caps = not batch and endpoint.reasoning_effort in (None, "none")

    def complete(
        self,
        messages: Messages,
        form: dict[str, Any] | None,
        usage: Usage,
        enough_tokens: int | None = None,
    ) -> str:
        """The text of the reply. `form` is the response_format, which is weakened if it is refused.

        Providers charge the cap against a rate limit, so it is only `enough_tokens` if that is given.
        A model that is seen to think gets the whole cap from then on.
        """
        most = self._endpoint.max_tokens
        cap = min(enough_tokens or most, most) if self._sizes_its_caps else most
        message = self._message(messages, form, cap, usage)
        has_thought = bool(usage.reasoning_tokens or message.thoughts) or (
            after_thoughts(message.content) != message.content
        )
        is_all_thought = message.is_cut and not after_thoughts(message.content).strip()
        if has_thought or is_all_thought:
            self._sizes_its_caps = False
        if message.is_cut and cap < most:
            raise RequestFailed("token_cap", f"the reply was cut at {cap} tokens")
        if message.refusal:
            why = self._account.quoted(message.refusal)
            self.breaker.unusable(f"The model refuses every request: {why}.", 0.5)
            raise RequestFailed("refused", f"the model would not answer: {why}")
        if message.is_cut:
            raise self._cut(by_thinking=has_thought or is_all_thought)
        # With a schema, LM Studio can take a thinking model's whole reply for thought.
        is_misplaced = form is not None and not message.content.strip()
        return self._account.without_key(message.thoughts if is_misplaced else message.content)

    def embed(self, texts: list[str], usage: Usage) -> list[list[float]]:
        wanted = Wanted("/embeddings", {"model": self._endpoint.model, "input": texts}, {})
        vectors = self._transport.post(wanted, partial(_vectors, len(texts)), usage)
        self.breaker.succeeded()
        return list(vectors)

    def _message(
        self, messages: Messages, form: dict[str, Any] | None, cap: int, usage: Usage
    ) -> _Message:
        body = {
            "model": self._endpoint.model,
            "messages": messages,
            "max_tokens": cap,
            "temperature": self._endpoint.temperature,
            "reasoning_effort": self._endpoint.reasoning_effort,
            "response_format": form,
        }
        wanted = Wanted("/chat/completions", body, self._endpoint.extra_body)
        found: _Message = self._transport.post(wanted, _message_in, usage)
        return found

    def _cut(self, by_thinking: bool) -> RequestFailed:
        most, effort = map(self._account.setting, ("max_tokens", "reasoning_effort"))
        cap = ("the token cap, ", most, f" ({self._endpoint.max_tokens})")
        if not by_thinking:
            return RequestFailed("token_cap", Message("the reply was cut at ", cap))
        to_none = ByDoor(Setting(effort.key, "none"), app=(effort, " to none"))
        said = Message("thinking used up ", cap, ": raise it, or set ", to_none)
        self.breaker.unusable(Message("No reply is whole, since ", said, "."), 2)
        return CutByThinking("token_cap", said)


class CutByThinking(RequestFailed):
    """Asking for a shorter reply would not help."""


def strict(schema: dict[str, Any]) -> dict[str, Any]:
    """The response_format that holds a reply to the schema."""
    return {
        "type": "json_schema",
        "json_schema": {"name": "verdict", "strict": True, "schema": schema},
    }


def _message_in(reply: Any) -> _Message:
    choice = reply["choices"][0]
    finish = str(choice.get("finish_reason"))
    if finish.startswith("content_filter"):
        return _Message("", "", finish.replace("_", " ", 1), False)
    message = choice["message"]
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    thoughts = message.get("reasoning_content") or message.get("reasoning") or ""
    return _Message(
        str(content), str(thoughts), str(message.get("refusal") or ""), finish == "length"
    )


def _vectors(count: int, reply: Any) -> list[list[float]]:
    ordered = sorted(reply["data"], key=lambda entry: entry.get("index") or 0)
    vectors = [[float(number) for number in entry["embedding"]] for entry in ordered]
    sound = all(0 < math.hypot(*vector) < math.inf for vector in vectors)
    if not sound or len(vectors) != count or len(set(map(len, vectors))) != 1:
        raise ValueError
    return vectors
