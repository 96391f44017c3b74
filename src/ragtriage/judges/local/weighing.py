"""What the local judge's fitted weights saw of a question, so that others can be tried on it."""

from __future__ import annotations

from typing import NamedTuple

from ragtriage.judges.kinds.answer import AnswerQuestion, AnswerVerdict
from ragtriage.judges.kinds.chunks import ChunksQuestion
from ragtriage.judges.kinds.claims import ClaimsQuestion
from ragtriage.judges.local.answers import in_answer, judge_answer
from ragtriage.judges.local.claims import check_statements, claims_of
from ragtriage.judges.local.logistic import Part
from ragtriage.judges.local.passages import needs_in
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.retrieval import coverage
from ragtriage.judges.local.statements import VERDICTS, statements
from ragtriage.judges.local.steps import Steps, together
from ragtriage.judges.protocol import Question


class Weighed(NamedTuple):
    """The claims or the needs that the weights of `decision` settle, each with its text, and the
    verdicts on those that are settled without them."""

    in_english: bool
    decision: str
    parts: list[tuple[str, Part]]
    settled: list[bool]


def weigh(question: Question, profile: Profile) -> Steps[Weighed]:
    match question:
        case ClaimsQuestion():
            return (yield from _claims(question, profile))
        case ChunksQuestion():
            return (yield from _chunks(question, profile))
        case AnswerQuestion():
            return (yield from _answer(question, profile))
    raise TypeError(f"No weights decide a {type(question).__name__}.")


def _claims(question: ClaimsQuestion, profile: Profile) -> Steps[Weighed]:
    checked = yield from check_statements(question, profile)
    found = Weighed(profile.in_english, "reference" if question.source_answers else "claim", [], [])
    for (part, check), claim in zip(checked, claims_of(checked), strict=True):
        if check.features and part.role not in VERDICTS and not check.features["lacks_a_value"]:
            found.parts.append((claim.text, [check.features]))
        elif claim.verdict in ("supported", "partial", "unsupported"):
            found.settled.append(claim.verdict == "supported")
    return found


def _chunks(question: ChunksQuestion, profile: Profile) -> Steps[Weighed]:
    wanted = needs_in(question, question.aspects, profile.in_english)
    covered = yield from together([coverage(need, question.chunks, profile) for need in wanted])
    parts: list[tuple[str, Part]] = [
        (need.text, [finding.features for finding in one.findings])
        for need, one in zip(wanted, covered, strict=True)
        if one.findings
    ]
    return Weighed(profile.in_english, "passage", parts, [False] * (len(wanted) - len(parts)))


def _answer(question: AnswerQuestion, profile: Profile) -> Steps[Weighed]:
    """No weight makes an answer of a refusal, and a question back has no score."""
    verdict = yield from judge_answer(question, profile)
    said = yield from statements(question.answer, asked=question)
    wanted = needs_in(question, question.aspects, profile.in_english)
    stance = verdict.stance if isinstance(verdict, AnswerVerdict) else None
    if stance not in ("answers", "off_topic"):
        return Weighed(profile.in_english, "answer", [], [False] * (stance != "asks_back"))
    findings = yield from together([in_answer(need, said, profile) for need in wanted])
    parts: list[tuple[str, Part]] = [
        (need.text, [f.features]) for need, f in zip(wanted, findings, strict=True) if f.window
    ]
    return Weighed(profile.in_english, "answer", parts, [False] * (len(wanted) - len(parts)))
