"""What a judge is asked and what it answers. Metrics see these types and nothing else."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from ragtriage.text.sentences import Span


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


@dataclass(frozen=True)
class Question:
    """Questions are hashable, so that equal ones are asked once."""


@dataclass(frozen=True)
class Verdict:
    calls: tuple[Call, ...] = field(default=(), kw_only=True, compare=False)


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


@dataclass(frozen=True)
class AspectsQuestion(Question):
    """Which few atomic information needs does the question have?"""

    question: str


@dataclass(frozen=True)
class AspectsVerdict(Verdict):
    aspects: tuple[str, ...]


@dataclass(frozen=True)
class ChunksQuestion(Question):
    """How does each chunk bear on the question and on its aspects?"""

    question: str
    aspects: tuple[str, ...]
    chunks: tuple[str, ...]


@dataclass(frozen=True)
class ChunksVerdict(Verdict):
    """A relevance in [0, 1] for each chunk, and for each aspect a supporting span or None."""

    relevance: tuple[float, ...]
    support: tuple[Span | None, ...]


@dataclass(frozen=True)
class AnswerQuestion(Question):
    """How does the answer meet the question, whatever its truth?"""

    question: str
    aspects: tuple[str, ...]
    answer: str


Stance = Literal["answers", "declines", "evasive", "off_topic"]


@dataclass(frozen=True)
class AnswerVerdict(Verdict):
    """A relevance in [0, 1], and for each aspect the span that addresses it or None."""

    relevance: float
    addressed: tuple[Span | None, ...]
    stance: Stance = "answers"
    off_topic: tuple[Span, ...] = ()
    reason: str = ""


@dataclass(frozen=True)
class ClarityQuestion(Question):
    text: str


@dataclass(frozen=True)
class ClarityVerdict(Verdict):
    clarity: float
    reason: str = ""
    suggestions: tuple[str, ...] = ()


@dataclass(frozen=True)
class ClaimsQuestion(Question):
    """Which claims of the text do the sources bear out? `question` resolves "yes" and "it".

    With `source_answers`, the one source is another answer to the question, and may be a bare "no".
    """

    question: str
    text: str
    sources: tuple[str, ...]
    source_answers: bool = False


Support = Literal["supported", "partial", "unsupported", "unverifiable", "declines", "no_claim"]


@dataclass(frozen=True)
class Claim:
    """A part of a text. One that `declines` or makes `no_claim` is set aside, not counted."""

    text: str
    verdict: Support
    span: Span | None = None
    evidence: tuple[Span, ...] = ()
    reason: str = ""
    contradicted: bool = False


@dataclass(frozen=True)
class ClaimsVerdict(Verdict):
    claims: tuple[Claim, ...]


@dataclass(frozen=True)
class UsefulQuestion(Question):
    """Which chunks help to arrive at the reference answer?"""

    question: str
    reference: str
    chunks: tuple[str, ...]


@dataclass(frozen=True)
class UsefulVerdict(Verdict):
    useful: tuple[bool, ...]


@dataclass(frozen=True)
class RoundTripQuestion(Question):
    """Which questions does the answer seem to answer, and how close is each to the real one?"""

    question: str
    answer: str


@dataclass(frozen=True)
class RoundTripVerdict(Verdict):
    questions: tuple[str, ...]
    cosines: tuple[float, ...]


class Judge(Protocol):
    def judge(self, questions: Sequence[Question]) -> Iterable[Verdict]:
        """One verdict for each question, in order. Yielding each when ready shows progress."""
