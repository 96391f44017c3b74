"""How well a text reads."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import fmean

from ragtriage.judges.kinds import schemas
from ragtriage.judges.kinds.asker import Asker, each
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.prompting import ONLY_DATA
from ragtriage.judges.protocol import Question, Verdict

_INSTRUCTIONS = f"""Rate the text's grammar, fluency, flow and concision, not its truth. A short natural \
answer, even one word, is clear. {ONLY_DATA}
"reason": one short sentence.
"clarity": 0 to 10. 10: effortless. 5: wordy or muddled. 0: unreadable.
"suggestions": up to 2 short fixes, none if it is clear."""
SCHEMA = schemas.record(
    reason=schemas.text(200),
    clarity=schemas.integer(0, 10),
    suggestions=schemas.array(schemas.text(120), 0, 2),
)


@dataclass(frozen=True)
class ClarityQuestion(Question):
    text: str


@dataclass(frozen=True)
class ClarityVerdict(Verdict):
    clarity: float
    reason: str = ""
    suggestions: tuple[str, ...] = ()


def _fits(question: ClarityQuestion, verdict: ClarityVerdict) -> bool:
    return 0 <= verdict.clarity <= 1


def _ask(question: ClarityQuestion, asker: Asker) -> ClarityVerdict:
    """The mean over the parts of a long text, by their length."""
    parts = asker.in_parts(question.text, asker.room())
    replies = each(lambda part: asker.ask(f"Text:\n{part}", SCHEMA), parts)
    worst = min(replies, key=lambda reply: reply["clarity"])
    mean = fmean([reply["clarity"] for reply in replies], [len(part) for part in parts])
    return ClarityVerdict(mean / 10, worst["reason"], tuple(worst["suggestions"]))


CLARITY = Kind("clarity", ClarityQuestion, ClarityVerdict, _fits, _INSTRUCTIONS, _ask, version=1)
