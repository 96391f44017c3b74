"""The local judge: what it will take on, and which code answers each kind of question."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.base.messages import ByDoor, Setting
from ragtriage.judges.cache import Cache
from ragtriage.judges.fitted import Heads
from ragtriage.judges.kinds.answer import AnswerQuestion
from ragtriage.judges.kinds.aspects import AspectsQuestion, AspectsVerdict
from ragtriage.judges.kinds.chunks import ChunksQuestion
from ragtriage.judges.kinds.citations import CitationsQuestion
from ragtriage.judges.kinds.claims import ClaimsQuestion
from ragtriage.judges.kinds.clarity import ClarityQuestion
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.useful import UsefulQuestion
from ragtriage.judges.local.answers import judge_answer
from ragtriage.judges.local.asking import things_asked
from ragtriage.judges.local.citations import judge_citations
from ragtriage.judges.local.claims import judge_claims
from ragtriage.judges.local.clarity import judge_clarity
from ragtriage.judges.local.follow_ups import standalone
from ragtriage.judges.local.models import Inference, TooLong, infer
from ragtriage.judges.local.profile import OF_A_CLAIM, OF_A_NEED, Profile, Profiles
from ragtriage.judges.local.retrieval import judge_chunks
from ragtriage.judges.local.steps import Runner, Steps
from ragtriage.judges.local.usefulness import judge_usefulness
from ragtriage.judges.local.weighing import Weighed, weigh
from ragtriage.judges.protocol import Call, CannotJudge, Question, TurnQuestion, Verdict
from ragtriage.text.language import language_of

T = TypeVar("T")
_QUESTIONS_AT_ONCE = 128
_USE_AN_LLM = "Use an LLM judge, such as judge=openai or judge=ollama."
_TOO_DENSE = CannotJudge(f"Some text is too dense for the local models. {_USE_AN_LLM}")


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
    if found := (yield from things_asked(question.question, profile.in_english)):
        return AspectsVerdict(found)
    return CannotJudge(
        f"The question names nothing that the local judge can look for. {_USE_AN_LLM}"
    )


_CHECKING = ("roles", *OF_A_CLAIM, "embedding")
_SUPPORT = ("claim", "reference", "verdict")
_HANDLERS: dict[type[Question], _Handler] = {
    AspectsQuestion: _Handler(_judge_aspects, ("asking", "lists"), (), 7),
    ChunksQuestion: _Handler(judge_chunks, ("relevance", *OF_A_NEED), ("passage",), 10),
    AnswerQuestion: _Handler(
        judge_answer, ("roles", *OF_A_NEED, "embedding"), ("answer", "unrelated"), 11
    ),
    ClarityQuestion: _Handler(judge_clarity, ("roles", "word_order"), ("clarity",), 6),
    ClaimsQuestion: _Handler(judge_claims, _CHECKING, _SUPPORT, 12),
    UsefulQuestion: _Handler(judge_usefulness, _CHECKING, _SUPPORT, 12),
    CitationsQuestion: _Handler(judge_citations, _CHECKING, _SUPPORT, 11),
}


class LocalJudge:
    def __init__(
        self, profiles: Profiles, cache: Cache, replicate: int = 0, infer: Inference = infer
    ) -> None:
        self._runners = [(one, Runner(one, cache, replicate, infer)) for one in profiles]

    def judge(self, questions: Sequence[Question]) -> Iterator[Verdict]:
        for verdict, calls in self._each(questions, _judged):
            yield replace(verdict if isinstance(verdict, Verdict) else _TOO_DENSE, calls=calls)

    def weigh(self, questions: Sequence[Question]) -> Iterator[Weighed | None]:
        """None for a question that is too dense for the models."""
        for found, _ in self._each(questions, weigh):
            yield found if isinstance(found, Weighed) else None

    def _each(
        self, questions: Sequence[Question], steps: Callable[[Question, Profile], Steps[T]]
    ) -> Iterator[tuple[T | TooLong, tuple[Call, ...]]]:
        """In order, each by the models of its language."""
        for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
            group = questions[start : start + _QUESTIONS_AT_ONCE]
            english = list(map(_in_english, group))
            found: dict[int, tuple[T | TooLong, tuple[Call, ...]]] = {}
            for profile, runner in self._runners:
                places = [n for n, one in enumerate(english) if one == profile.in_english]
                tasks = [steps(_on_its_own(group[n], profile), profile) for n in places]
                found.update(zip(places, runner.run(tasks), strict=True))
            yield from (found[place] for place in range(len(group)))


def handles(kind: Kind) -> bool:
    return kind.question in _HANDLERS


def profile_for(kind: Kind, profile: Profile) -> Profile:
    """The part of a profile that answers this kind of question."""
    handler = _HANDLERS.get(kind.question)
    return profile.only(handler.tasks, handler.decisions) if handler else profile.only((), ())


def version_of(kind: Kind, profiles: Sequence[Profile]) -> str:
    if (handler := _HANDLERS.get(kind.question)) is None:
        return "none"
    used = [profile_for(kind, profile).model_dump(exclude_defaults=True) for profile in profiles]
    return f"{handler.version}-{digest(used)[:8]}"


def made_for(profile: Profile, decision: str) -> str:
    """A name for all that a decision's weights rest on."""
    handler = next(one for one in _HANDLERS.values() if decision in one.decisions)
    used = profile.only(handler.tasks, [decision]).model_dump(exclude_defaults=True)
    return f"{handler.version}-{digest(used)[:8]}"


def with_heads(profiles: Profiles, heads: Heads) -> Profiles:
    """With the weights that `ragtriage fit` found in the place of the shipped ones."""
    shipped, found = profiles._asdict(), profiles._asdict()
    for language, decision, head in ((x, d, h) for x, own in heads.items() for d, h in own.items()):
        names = shipped[language].weights.get(decision, {}).keys() if language in shipped else None
        if names and head.made_for != made_for(shipped[language], decision):
            raise UserError(
                Setting("judge.profile"),
                " was fitted for another release's local judge. ",
                ByDoor("Run `ragtriage fit` again", app="Fit a new one"),
                " on the same runs.",
            )
        if not names or head.weights.keys() != names:
            raise UserError(
                Setting("judge.profile"),
                f": the local judge has no head like {language}.{decision}.",
            )
        weights = found[language].weights | {decision: head.weights}
        found[language] = found[language].model_copy(update={"weights": weights})
    return Profiles(**found)


def _on_its_own(question: Question, profile: Profile) -> Question:
    if isinstance(question, TurnQuestion) and question.history and profile.in_english:
        return replace(question, question=standalone(question.question, question.history))
    return question


def _judged(question: Question, profile: Profile) -> Steps[Verdict]:
    if (handler := _HANDLERS.get(type(question))) is None:
        return CannotJudge(f"The local judge does not answer this kind of question. {_USE_AN_LLM}")
    # A handler gets no more than it declares, so its version covers all that it can read.
    return (yield from handler.judge(question, profile.only(handler.tasks, handler.decisions)))


def _in_english(question: Question) -> bool:
    """One foreign chunk among many is noise, and so is a foreign-looking query before English text."""
    asked = getattr(question, "question", "")
    said = [getattr(question, name, "") for name in ("answer", "text", "reference")]
    chunks = getattr(question, "chunks", None) or getattr(question, "sources", ())
    is_keywords = asked.isascii() and not asked.rstrip().endswith("?") and any([*said, *chunks])
    groups = [said, chunks, [] if is_keywords else [asked]]
    return all(language_of(texts) == "en" for texts in groups)
