"""What a question asks for."""

from __future__ import annotations

from dataclasses import dataclass

from ragtriage.judges.kinds import schemas
from ragtriage.judges.kinds.asker import Asker
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.prompting import ONLY_DATA
from ragtriage.judges.kinds.windows import pack
from ragtriage.judges.protocol import TurnQuestion, Verdict

_INSTRUCTIONS = f"""List the separate things that the question asks for: 1 to 5, as few as cover it. \
A simple question has one, and so has a comparison or a yes-or-no question: the conclusion, not its \
grounds. Do not answer it. Use its language. {ONLY_DATA}"""


@dataclass(frozen=True)
class AspectsQuestion(TurnQuestion):
    """Which few atomic information needs does the question have?"""


@dataclass(frozen=True)
class AspectsVerdict(Verdict):
    aspects: tuple[str, ...]


def _fits(question: AspectsQuestion, verdict: AspectsVerdict) -> bool:
    return isinstance(verdict.aspects, tuple) and len(verdict.aspects) > 0


def _ask(question: AspectsQuestion, asker: Asker) -> AspectsVerdict:
    asker = asker.about(question)
    if question.history:
        asker = asker.noting("Word each aspect so that it is clear without the conversation.")
    pack([""], str, asker.room())  # raises if the question cannot fit
    schema = schemas.record(aspects=schemas.array(schemas.text(120), 1, 5))
    listed = asker.ask(asker.asked, schema)["aspects"]
    distinct = tuple(dict.fromkeys(text.strip() for text in listed if text.strip()))
    return AspectsVerdict(distinct or (question.question,))


ASPECTS = Kind("aspects", AspectsQuestion, AspectsVerdict, _fits, _INSTRUCTIONS, _ask, version=2)
