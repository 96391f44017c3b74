"""What a kind of question consists of."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ragtriage.judges.kinds.asker import Asker
from ragtriage.judges.protocol import Question, Verdict


@dataclass(frozen=True)
class Kind:
    """`fits` checks any judge's verdict against its question. The rest is for an LLM judge.

    The `instructions` are versioned by their text. Raise `version` when `ask` changes what it sends
    or how it reads the replies, which includes the notes that it adds for some items. `embeds` says
    that the verdict depends on the embedding model.
    """

    name: str
    question: type[Question]
    verdict: type[Verdict]
    fits: Callable[[Any, Any], bool]
    instructions: str
    ask: Callable[[Any, Asker], Verdict]
    version: int
    embeds: bool = False
