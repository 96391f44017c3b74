"""Which questions an answer seems to answer."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ragtriage.judges.kinds import prompting, schemas
from ragtriage.judges.kinds.asker import Asker, each
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.prompting import ONLY_DATA
from ragtriage.judges.protocol import TurnQuestion, Verdict

_INSTRUCTIONS = f"""Write three different questions that the text would be a direct answer to, in its \
language. {ONLY_DATA}
"questions": the three questions."""
_FOLLOW_UP = (
    "The text follows a conversation. Word each question as the user would have asked it next."
)


@dataclass(frozen=True)
class RoundTripQuestion(TurnQuestion):
    """Which questions does the answer seem to answer, and how close is each to the real one?"""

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
    # The real question is never shown. A follow-up is compared with what else might have come next.
    if question.history:
        conversation = prompting.conversation(question.history, asker.prompt_limit // 4)
        asker = replace(asker, conversation=conversation).noting(_FOLLOW_UP)
    parts = asker.in_parts(question.answer, asker.room())
    prompts = (prompting.parts(asker.asked, f"Answer:\n{part}") for part in parts)
    replies = each(lambda prompt: asker.ask(prompt, schema), prompts)
    written = [text for reply in replies for text in reply["questions"]]
    return RoundTripVerdict(tuple(written), tuple(asker.cosines(question.question, written)))


ROUND_TRIP = Kind(
    "questions",
    RoundTripQuestion,
    RoundTripVerdict,
    _fits,
    _INSTRUCTIONS,
    _ask,
    version=2,
    embeds=True,
)
