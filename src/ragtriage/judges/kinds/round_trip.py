"""Which questions an answer seems to answer."""

from __future__ import annotations

from dataclasses import dataclass

from ragtriage.judges.kinds import schemas
from ragtriage.judges.kinds.asker import Asker
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.prompting import ONLY_DATA
from ragtriage.judges.protocol import Question, Verdict

_INSTRUCTIONS = f"""Write three different questions that the text would be a direct answer to, in its \
language. {ONLY_DATA}
"questions": the three questions."""


@dataclass(frozen=True)
class RoundTripQuestion(Question):
    """Which questions does the answer seem to answer, and how close is each to the real one?"""

    question: str
    answer: str


@dataclass(frozen=True)
class RoundTripVerdict(Verdict):
    questions: tuple[str, ...]
    cosines: tuple[float, ...]


def _fits(question: RoundTripQuestion, verdict: RoundTripVerdict) -> bool:
    one_each = len(verdict.questions) == len(verdict.cosines) > 0
    return one_each and all(abs(cosine) <= 1.001 for cosine in verdict.cosines)


def _ask(question: RoundTripQuestion, asker: Asker) -> RoundTripVerdict:
    schema = schemas.record(questions=schemas.array(schemas.text(200), 3, 3))
    written = [
        text
        for part in asker.in_parts(question.answer, asker.room())
        for text in asker.ask(f"Answer:\n{part}", schema)["questions"]
    ]
    return RoundTripVerdict(tuple(written), tuple(asker.cosines(question.question, written)))


ROUND_TRIP = Kind(
    "questions",
    RoundTripQuestion,
    RoundTripVerdict,
    _fits,
    _INSTRUCTIONS,
    _ask,
    version=1,
    embeds=True,
)
