"""What a kind of question is given to ask a model with."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ragtriage.judges.kinds.schemas import Schema
from ragtriage.judges.kinds.windows import pack, size, text_of, tokens_at_most
from ragtriage.text.sentences import Span, sentences

_REPAIR_TOKENS = 120
Reply = dict[str, Any]
FaultFinder = Callable[[Reply], str | None]


@dataclass(frozen=True)
class Request:
    """`fault` says what is wrong with a reply that fits the schema, if anything is."""

    system: str
    user: str
    schema: Schema
    fault: FaultFinder


@dataclass(frozen=True)
class Asker:
    """The limits are in tokens."""

    instructions: str
    send: Callable[[Request], Reply]
    cosines: Callable[[str, list[str]], list[float]]
    prompt_limit: int
    reply_limit: int

    def ask(self, prompt: str, schema: Schema, fault: FaultFinder = lambda reply: None) -> Reply:
        """A reply that fits the schema, and in which `fault` finds nothing."""
        return self.send(Request(self.instructions, prompt, schema, fault))

    def room(self, *fixed: str) -> int:
        """The tokens left for numbered text, beside the instructions and the fixed parts."""
        return self.prompt_limit - size([self.instructions, *fixed]) - _REPAIR_TOKENS

    @property
    def longest(self) -> int:
        """Characters in one numbered unit. Each can take a token, and several units must fit."""
        return max(60, min(1000, self.prompt_limit // 8))

    def in_parts(self, text: str, room: int) -> list[str]:
        """The text as it was laid out, in as few parts as fit."""
        if tokens_at_most(text) <= room:
            return [text]
        windows = pack(sentences(text, None, self.longest), text_of, room)
        return [text[window[0].start : window[-1].end] for window in windows]

    def most_rated(self, spans: Sequence[Span]) -> int | None:
        """Bounds the sentences in one request, for more chunks than a reply has room to rate."""
        most = self.reply_limit // 8
        return most if len({span.chunk for span in spans}) > most else None
