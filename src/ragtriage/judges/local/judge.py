"""The local judge: what it will take on, and which code answers each kind of question."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ragtriage.judges import protocol as p
from ragtriage.judges.cache import Cache
from ragtriage.judges.local.answers import judge_answer
from ragtriage.judges.local.claims import judge_claims
from ragtriage.judges.local.clarity import judge_clarity
from ragtriage.judges.local.language import readable
from ragtriage.judges.local.needs import needs
from ragtriage.judges.local.retrieval import judge_chunks
from ragtriage.judges.local.steps import Runner, Steps
from ragtriage.judges.local.usefulness import judge_usefulness

# Raise this with any change of rules that can move a verdict: gates refuse to compare across it.
VERSION = 1
_QUESTIONS_AT_ONCE = 32
_USE_AN_LLM = "Use an LLM judge, such as judge=openai or judge=ollama."

_HANDLERS: dict[type, Callable[[Any], Steps[p.Verdict]]] = {
    p.ChunksQuestion: judge_chunks,
    p.AnswerQuestion: judge_answer,
    p.ClarityQuestion: judge_clarity,
    p.ClaimsQuestion: judge_claims,
    p.UsefulQuestion: judge_usefulness,
}


class LocalJudge:
    def __init__(self, cache: Cache, replicate: int = 0) -> None:
        self._runner = Runner(cache, replicate)

    def judge(self, questions: Sequence[p.Question]) -> Iterator[p.Verdict]:
        for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
            tasks = [
                _judged(question) for question in questions[start : start + _QUESTIONS_AT_ONCE]
            ]
            for verdict, calls in self._runner.run(tasks):
                if not isinstance(verdict, p.Verdict):
                    verdict = p.CannotJudge(
                        f"Some text is too dense for the local models. {_USE_AN_LLM}"
                    )
                yield replace(verdict, calls=calls)


def _judged(question: p.Question) -> Steps[p.Verdict]:
    if not isinstance(question, p.AspectsQuestion) and type(question) not in _HANDLERS:
        return p.CannotJudge(
            f"The local judge does not answer this kind of question. {_USE_AN_LLM}"
        )
    if not _in_english(question):
        return p.CannotJudge(f"The local judge reads English only. {_USE_AN_LLM}")
    if not isinstance(question, p.AspectsQuestion):
        return (yield from _HANDLERS[type(question)](question))
    if found := needs(question.question):
        return p.AspectsVerdict(tuple(need.text for need in found))
    return p.CannotJudge(
        f"The question names nothing that the local judge can look for. {_USE_AN_LLM}"
    )


def _in_english(question: p.Question) -> bool:
    """One foreign chunk among many is noise; where they are a third of the text, it cannot be judged."""
    own = [getattr(question, name, "") for name in ("question", "answer", "text", "reference")]
    chunks = getattr(question, "chunks", None) or getattr(question, "sources", ())
    foreign = sum(len(chunk) for chunk in chunks if not readable(chunk))
    return all(map(readable, own)) and foreign <= sum(map(len, chunks)) / 3
