"""How an answer meets its question."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from ragtriage.judges.kinds import prompting, schemas
from ragtriage.judges.kinds.asker import Asker, each
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.prompting import ONLY_DATA, cited, first_found, shown
from ragtriage.judges.kinds.windows import pack
from ragtriage.judges.protocol import TurnQuestion, Verdict
from ragtriage.text.spans import Span
from ragtriage.text.units import Unit

_INSTRUCTIONS = f"""Judge how an answer meets a question, not whether it is true or well written. \
{ONLY_DATA}
"reason": one short sentence.
"stance": "answers" (even in part; "no" and "probably no" are answers), "declines" (says it cannot \
answer, even if it adds a related fact), "asks_back" (only asks the user for more detail), "evasive" \
(commits to nothing) or "off_topic".
"relevance": 0 to 10. 10: gives just what was asked, however briefly. 5: in part or vaguely. \
0: declines or is off topic. If it asks back: 10 if the question needed that, else 0.
"addressed": for each aspect in order, the [number] of the sentence that answers it (the first, if \
several do together), or 0.
"off_topic": the [number] of each sentence unrelated to the question. Greetings do not count."""


@dataclass(frozen=True)
class AnswerQuestion(TurnQuestion):
    """How does the answer meet the question, whatever its truth?"""

    aspects: tuple[str, ...]
    answer: str


Stance = Literal["answers", "declines", "evasive", "off_topic", "asks_back"]


@dataclass(frozen=True)
class AnswerVerdict(Verdict):
    """A relevance in [0, 1], and for each aspect the span that addresses it or None."""

    relevance: float
    addressed: tuple[Span | None, ...]
    stance: Stance = "answers"
    off_topic: tuple[Span, ...] = ()
    reason: str = ""


def _fits(question: AnswerQuestion, verdict: AnswerVerdict) -> bool:
    return len(verdict.addressed) == len(question.aspects) and 0 <= verdict.relevance <= 1


def _ask(question: AnswerQuestion, asker: Asker) -> AnswerVerdict:
    """A long answer is as relevant as its best part; the rest shows as off-topic spans."""
    addressed: list[Span | None] = [None] * len(question.aspects)
    astray: list[Span] = []
    asker = asker.about(question)
    room = asker.room(*question.aspects)
    windows = pack(asker.units(question.answer), shown, room, most=asker.reply_limit // 5)
    replies = each(lambda window: asker.ask(*_request(question, asker, window)), windows)
    for window, reply in zip(windows, replies, strict=True):
        addressed = first_found(addressed, reply["addressed"], window)
        astray += cited(reply["off_topic"], window)
    best = max(replies, key=lambda reply: (reply["stance"] == "answers", reply["relevance"]))
    return AnswerVerdict(
        best["relevance"] / 10, tuple(addressed), best["stance"], tuple(astray), best["reason"]
    )


def _request(
    question: AnswerQuestion, asker: Asker, window: Sequence[Unit]
) -> tuple[str, schemas.Schema]:
    aspects = len(question.aspects)
    schema = schemas.record(
        reason=schemas.text(200),
        stance=schemas.choice(get_args(Stance)),
        relevance=schemas.integer(0, 10),
        addressed=schemas.array(schemas.integer(0, len(window)), aspects, aspects),
        off_topic=schemas.array(schemas.integer(1, len(window)), 0, len(window)),
    )
    prompt = prompting.parts(
        asker.asked,
        prompting.aspects(question.aspects),
        prompting.numbered("Answer:", "[{}]", list(map(shown, window))),
    )
    return prompt, schema


ANSWER = Kind("answer", AnswerQuestion, AnswerVerdict, _fits, _INSTRUCTIONS, _ask, version=4)
