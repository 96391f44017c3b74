"""What a kind of question is given to ask a model with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ragtriage.judges.kinds import prompting
from ragtriage.judges.kinds.schemas import Schema, shape
from ragtriage.judges.kinds.windows import pack, size, tokens_at_most
from ragtriage.judges.protocol import TurnQuestion
from ragtriage.llm.failures import Awaited
from ragtriage.text.spans import Span
from ragtriage.text.units import Unit, units, without_headers

_REPAIR_TOKENS = 120
_FOLLOW_UP = (
    "The question follows a conversation. Read it in that light: what it refers to or leaves unsaid "
    "is part of it. Do not judge the earlier turns."
)
T = TypeVar("T")
U = TypeVar("U")
Reply = dict[str, Any]
FaultFinder = Callable[[Reply], str | None]


@dataclass(frozen=True)
class Request:
    """`fault` says what is wrong with a reply that fits the schema, if anything is."""

    system: str
    user: str
    schema: Schema
    fault: FaultFinder

    @property
    def shape(self) -> str:
        """It ends the instructions, since some servers ignore the schema or never show it."""
        return f"\nShape: {shape(self.schema)}"


@dataclass(frozen=True)
class Asker:
    """The limits are in tokens. `conversation` and `question` are parts of a prompt."""

    instructions: str
    send: Callable[[Request], Reply]
    cosines: Callable[[str, list[str]], list[float]]
    prompt_limit: int
    reply_limit: int
    conversation: str = ""
    question: str = ""

    def about(self, asked: TurnQuestion) -> Asker:
        """With room kept for the question, and up to a quarter of a prompt for the turns before it."""
        asker = replace(self, question=f"Question: {prompting.line(asked.question)}")
        if not asked.history:
            return asker
        conversation = prompting.conversation(asked.history, self.prompt_limit // 4)
        return replace(asker, conversation=conversation).noting(_FOLLOW_UP)

    def noting(self, note: str) -> Asker:
        """An item that needs no note keeps the plain prompt, and the replies cached for that."""
        return replace(self, instructions=f"{self.instructions}\n{note}")

    @property
    def asked(self) -> str:
        return prompting.parts(self.conversation, self.question)

    def units(self, text: str, chunk: int | None = None) -> list[Unit]:
        return without_headers(units(text, chunk, self.longest))

    def chunk_units(self, chunks: Sequence[str]) -> list[Unit]:
        return [unit for index, chunk in enumerate(chunks) for unit in self.units(chunk, index)]

    def ask(self, prompt: str, schema: Schema, fault: FaultFinder = lambda reply: None) -> Reply:
        """A reply that fits the schema, and in which `fault` finds nothing."""
        return self.send(Request(self.instructions, prompt, schema, fault))

    def room(self, *fixed: str) -> int:
        """The tokens left for numbered text, beside the instructions and the fixed parts."""
        return self.prompt_limit - size([self.instructions, self.asked, *fixed]) - _REPAIR_TOKENS

    @property
    def longest(self) -> int:
        """Characters in one numbered unit. Each can take a token, and several units must fit."""
        return max(60, min(4000, self.prompt_limit // 8))

    def in_parts(self, text: str, room: int) -> list[str]:
        """The text as it was laid out, in as few parts as fit."""
        if tokens_at_most(text) <= room:
            return [text]
        windows = pack(units(text, None, self.longest), lambda unit: unit.text, room)
        return [text[window[0].start : window[-1].end] for window in windows]

    def most_rated(self, spans: Sequence[Span]) -> int | None:
        """Bounds the sentences in one request, for more chunks than a reply has room to rate."""
        most = self.reply_limit // 8
        return most if len({span.chunk for span in spans}) > most else None


def each(ask: Callable[[T], U], parts: Iterable[T]) -> list[U]:
    """Ask about parts that do not depend on each other. In a batch, they all go in one round."""
    found, is_awaited = [], False
    for part in parts:
        try:
            found.append(ask(part))
        except Awaited:
            is_awaited = True
    if is_awaited:
        raise Awaited
    return found
