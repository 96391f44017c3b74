"""A sample as questions for a judge. Metrics that ask in the same words share one verdict."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

from ragtriage.judges.kinds.answer import AnswerQuestion, AnswerVerdict
from ragtriage.judges.kinds.aspects import AspectsQuestion
from ragtriage.judges.kinds.chunks import ChunksQuestion, ChunksVerdict
from ragtriage.judges.kinds.claims import ClaimsQuestion
from ragtriage.judges.protocol import Question
from ragtriage.samples.conversations import asked
from ragtriage.samples.sample import Sample
from ragtriage.text.spans import has_words
from ragtriage.text.thinking import without_thoughts
from ragtriage.text.units import units

Aspects = tuple[str, ...]


def answer_of(sample: Sample) -> str:
    """What the system said aloud, with each word in its place. It is empty if there is no word."""
    answer = without_thoughts(sample.answer or "")
    is_empty = not units(answer) if "```" in answer or "~~~" in answer else not has_words(answer)
    return "" if is_empty else answer


def judged_chunks(sample: Sample) -> Generator[Question, Any, tuple[Aspects, ChunksVerdict]]:
    question, history = asked(sample.question, sample.history)
    aspects = (yield AspectsQuestion(question, history=history)).aspects
    return aspects, (
        yield ChunksQuestion(question, aspects, sample.contexts or (), history=history)
    )


def judged_answer(sample: Sample) -> Generator[Question, Any, tuple[Aspects, AnswerVerdict]]:
    question, history = asked(sample.question, sample.history)
    aspects = (yield AspectsQuestion(question, history=history)).aspects
    return aspects, (yield AnswerQuestion(question, aspects, answer_of(sample), history=history))


def claims_of_the_answer(sample: Sample) -> ClaimsQuestion:
    question, history = asked(sample.question, sample.history)
    return ClaimsQuestion(
        question,
        answer_of(sample),
        sample.contexts or (),
        history=history,
        user_is_a_source=True,
        source_ids=sample.context_ids or (),
    )
