"""What a judge is asked and what it answers. Each kind of question has its file in kinds/."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from ragtriage.text.conversation import Turn

DecidedBy = Literal["local", "llm", "custom", "code", "person"]


@dataclass(frozen=True, slots=True)
class Call:
    """One request or model input, with the time and tokens that it cost when it was made."""

    id: str
    kind: str
    seconds: float
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached: bool = False
    requests: int = 1
    failed: bool = False
    shared_time: bool = False
    reasoning_tokens: int | None = None  # a part of completion_tokens
    sent: str | None = None  # the JSON of the parameters that an LLM really got


@dataclass(frozen=True)
class Question:
    """Questions are hashable, so that equal ones are asked once."""


@dataclass(frozen=True)
class TurnQuestion(Question):
    """About what a user asked. `history` has the turns before it, each a `role` and its `content`."""

    question: str
    history: tuple[Turn, ...] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class Verdict:
    """`confidence` is the chance that the verdict is right, if the judge can say.

    `decided_by` is for a judge that passes some questions on to another.
    """

    calls: tuple[Call, ...] = field(default=(), kw_only=True, compare=False)
    confidence: float | None = field(default=None, kw_only=True)
    decided_by: DecidedBy | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class CannotJudge(Verdict):
    """The question is beyond this judge. The rows that need it are `not_applicable`."""

    explanation: str = "This judge does not answer this kind of question."
    reason: str = "judge_cannot"


@dataclass(frozen=True)
class Failed(Verdict):
    """The judge tried and failed. The rows that need it are `error`."""

    explanation: str
    reason: str = "bad_reply"


class Judge(Protocol):
    def judge(self, questions: Sequence[Question]) -> Iterable[Verdict]:
        """One verdict for each question, in order. Yielding each when ready shows progress."""
