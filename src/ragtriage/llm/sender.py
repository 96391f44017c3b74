"""What carries a request to a model: a connection, or the files of a batch."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from ragtriage.llm.dialect import Dropped, Wanted
from ragtriage.llm.faults import Refusal, refusal_inside

Reader = Callable[[Any], Any]


class Answer(NamedTuple):
    """What was read from the reply, its token counts, and the dialect in which it was asked for."""

    value: Any
    counts: Any
    dropped: Dropped
    seconds: float = 0.0


class Sender(Protocol):
    def send(self, wanted: Wanted, dropped: Dropped, read: Reader) -> Answer:
        """It retries what can pass. It raises any other Refusal, or RequestFailed on giving up."""


def answer_in(reply: Any, wanted: Wanted, dropped: Dropped, read: Reader) -> Answer:
    """A reply that `read` cannot read counts as the server's error."""
    if refusal := refusal_inside(reply, wanted.prompt):
        raise refusal
    try:
        return Answer(read(reply), reply.get("usage"), dropped)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Garbled from None


class Garbled(Refusal):
    def __init__(self) -> None:
        super().__init__(500, "", "")

    def __str__(self) -> str:
        return "the reply is not in the OpenAI format"
