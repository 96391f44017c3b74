"""The local judge: what it will take on, and which code answers each kind of question."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ragtriage.base.files import digest
from ragtriage.judges.cache import Cache
from ragtriage.judges.kinds.answer import AnswerQuestion
from ragtriage.judges.kinds.aspects import AspectsQuestion, AspectsVerdict
from ragtriage.judges.kinds.chunks import ChunksQuestion
from ragtriage.judges.kinds.citations import CitationsQuestion
from ragtriage.judges.kinds.claims import ClaimsQuestion
from ragtriage.judges.kinds.clarity import ClarityQuestion
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.useful import UsefulQuestion
from ragtriage.judges.local.answers import judge_answer
from ragtriage.judges.local.citations import judge_citations
from ragtriage.judges.local.claims import judge_claims
from ragtriage.judges.local.clarity import judge_clarity
from ragtriage.judges.local.follow_ups import standalone
from ragtriage.judges.local.language import readable
from ragtriage.judges.local.needs import needs
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.retrieval import judge_chunks
from ragtriage.judges.local.steps import Runner, Steps
from ragtriage.judges.local.usefulness import judge_usefulness
from ragtriage.judges.protocol import CannotJudge, Question, TurnQuestion, Verdict

_QUESTIONS_AT_ONCE = 32
_USE_AN_LLM = "Use an LLM judge, such as judge=openai or judge=ollama."


@dataclass(frozen=True)
class _Handler:
    """The code for one kind of question, and the parts of the profile that it uses.

    Raise `version` with any change of its rules that can move a verdict.
    """

    judge: Callable[[Any, Profile], Steps[Verdict]]
    tasks: tuple[str, ...]
    decisions: tuple[str, ...]
    version: int


def _judge_aspects(question: AspectsQuestion, profile: Profile) -> Steps[Verdict]:
    yield from ()  # it needs no model
    if found := needs(question.question):
        return AspectsVerdict(tuple(need.text for need in found))
    return CannotJudge(
        f"The question names nothing that the local judge can look for. {_USE_AN_LLM}"
    )


_SEARCHING = ("relevance", "extraction", "embedding")
_CHECKING = ("entailment", "quick_entailment", "extraction", "embedding")
_HANDLERS: dict[type[Question], _Handler] = {
    AspectsQuestion: _Handler(_judge_aspects, (), (), 2),
    ChunksQuestion: _Handler(judge_chunks, (*_SEARCHING, "entailment"), ("passage", "polar"), 2),
    AnswerQuestion: _Handler(judge_answer, _SEARCHING, ("passage", "answer"), 2),
    ClarityQuestion: _Handler(judge_clarity, ("fluency",), ("clarity",), 2),
    ClaimsQuestion: _Handler(judge_claims, _CHECKING, ("claim", "polar"), 2),
    UsefulQuestion: _Handler(judge_usefulness, _CHECKING, ("claim", "polar"), 2),
    CitationsQuestion: _Handler(judge_citations, _CHECKING, ("claim", "polar"), 1),
}


class LocalJudge:
    def __init__(self, profile: Profile, cache: Cache, replicate: int = 0) -> None:
        self._runner = Runner(profile, cache, replicate)
        # A handler gets no more than it declares, so its version covers all that it can read.
        self._profiles = {
            question: profile.only(handler.tasks, handler.decisions)
            for question, handler in _HANDLERS.items()
        }

    def judge(self, questions: Sequence[Question]) -> Iterator[Verdict]:
        for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
            tasks = list(map(self._judged, questions[start : start + _QUESTIONS_AT_ONCE]))
            for verdict, calls in self._runner.run(tasks):
                if not isinstance(verdict, Verdict):
                    verdict = CannotJudge(
                        f"Some text is too dense for the local models. {_USE_AN_LLM}"
                    )
                yield replace(verdict, calls=calls)

    def _judged(self, question: Question) -> Steps[Verdict]:
        if (handler := _HANDLERS.get(type(question))) is None:
            return CannotJudge(
                f"The local judge does not answer this kind of question. {_USE_AN_LLM}"
            )
        if not _in_english(question):
            return CannotJudge(f"The local judge reads English only. {_USE_AN_LLM}")
        if isinstance(question, TurnQuestion) and question.history:
            question = replace(question, question=standalone(question.question, question.history))
        return (yield from handler.judge(question, self._profiles[type(question)]))


def handles(kind: Kind) -> bool:
    return kind.question in _HANDLERS


def profile_for(kind: Kind, profile: Profile) -> Profile:
    """The part of a profile that answers this kind of question."""
    handler = _HANDLERS.get(kind.question)
    return profile.only(handler.tasks, handler.decisions) if handler else profile.only((), ())


def version_of(kind: Kind, profile: Profile) -> str:
    if (handler := _HANDLERS.get(kind.question)) is None:
        return "none"
    used = profile_for(kind, profile).model_dump(exclude_defaults=True)
    return f"{handler.version}-{digest(used)[:8]}"


def _in_english(question: Question) -> bool:
    """One foreign chunk among many is noise; where they are a third of the text, it cannot be judged."""
    own = [getattr(question, name, "") for name in ("question", "answer", "text", "reference")]
    chunks = getattr(question, "chunks", None) or getattr(question, "sources", ())
    foreign = sum(len(chunk) for chunk in chunks if not readable(chunk))
    return all(map(readable, own)) and foreign <= sum(map(len, chunks)) / 3
