"""How an answer meets its question."""

from __future__ import annotations

import re
from statistics import fmean

import numpy as np

from ragtriage.judges.kinds.answer import AnswerQuestion, AnswerVerdict
from ragtriage.judges.local.needs import Need, need_named
from ragtriage.judges.local.passages import Finding, best_passage
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.reading import reading
from ragtriage.judges.local.retrieval import mentions
from ragtriage.judges.local.statements import Statement, declines, evades, statements
from ragtriage.judges.local.steps import Steps, together
from ragtriage.judges.protocol import CannotJudge, Verdict
from ragtriage.text.spans import Span
from ragtriage.text.words import share_found, terms, words

_SAID = ("claim", "code", "heading", "aside")
_HEDGES = "It hedges, and commits to nothing."
_VERB = re.compile(
    r"^(?:it|he|she|they|there|you|we|I) |\b(?:is|are|was|were|has|have|can)\b", re.I
)


def short_answer(question: str, parts: tuple[Statement, ...]) -> Statement | None:
    """The answer's one claim, if it is a fragment that means nothing without the question."""
    claims = [part for part in parts if part.kind == "claim"]
    if (
        len(claims) != 1
        or any(part.kind == "code" for part in parts)
        or len(words(claims[0].text)) > 6
        or _VERB.search(claims[0].text)
    ):
        return None
    return claims[0] if share_found(claims[0].text, question) <= 0.5 else None


def judge_answer(question: AnswerQuestion, profile: Profile) -> Steps[Verdict]:
    """Relevance is 0.4 for being on the topic and 0.6 for giving what was asked."""
    limits = profile.thresholds["answer"]
    unrelated, related = limits["unrelated_cosine"], limits["related_cosine"]
    parts = statements(question.answer)
    wanted = [need_named(question.question, aspect) for aspect in question.aspects]
    nothing = (None,) * len(wanted)
    if declines(parts):
        return AnswerVerdict(0.0, nothing, "declines", reason="It declines to answer.")
    if evades(parts):
        return AnswerVerdict(0.3, nothing, "evasive", reason=_HEDGES)
    said = [part for part in parts if part.kind in _SAID]
    asked = [need for need in wanted if need.form != "subject"]
    vectors = yield [
        ("embedding", text) for text in (*(n.text for n in asked), *(p.text for p in said))
    ]
    matrix = np.array(vectors)
    cosines = (matrix[len(asked) :] @ matrix[: len(asked)].T).max(axis=1)
    closeness = float(cosines.max(initial=0.0))
    short = short_answer(question.question, parts)
    if short and (verdict := _judge_fragment(short, wanted, closeness, limits)):
        return verdict
    addressed = yield from together(
        [_addressed(need, parts, len(asked) == 1, profile) for need in wanted]
    )
    direct = fmean(bool(s) for need, s in zip(wanted, addressed, strict=True) if need in asked)
    on_topic = float(np.interp(closeness, (unrelated, related), (0, 1))) if said else direct
    on_topic = max(on_topic, direct / 2)
    astray = [
        part.span
        for index, part in enumerate(said)
        if part.kind == "claim"
        and cosines[index] < unrelated
        and _stands_apart(index, said, question)
    ]
    focus = 1 - 0.5 * len(astray) / max(len(said), 1)
    relevance = round((0.4 * on_topic + 0.6 * direct) * focus, 3)
    if not any(addressed) and any(part.kind == "hedge" for part in parts):
        return AnswerVerdict(0.3, nothing, "evasive", reason=_HEDGES)
    if not any(addressed) and any(part.kind == "declines" for part in parts):
        return AnswerVerdict(relevance, nothing, "declines", reason="It declines what was asked.")
    if not any(addressed) and on_topic < 0.5:
        everything = tuple(part.span for part in said)
        return AnswerVerdict(
            relevance, nothing, "off_topic", everything, "It is about something else."
        )
    reason = (
        "It gives what was asked." if direct == 1 else "It is on the topic, but leaves some open."
    )
    return AnswerVerdict(relevance, tuple(addressed), "answers", tuple(astray), reason)


def _judge_fragment(
    short: Statement, wanted: list[Need], closeness: float, limits: dict[str, float]
) -> Verdict | None:
    """The reranker cannot tell that a bare name answers a "who", but its type can."""
    open_ = [need for need in wanted if need.form == "open"]
    unrelated = closeness < limits["unrelated_cosine"]
    if not open_ or (len(words(short.text)) > 4 and unrelated and not open_[0].wants):
        return None
    named = all(word[0].isupper() for word in short.text.split()[-1:])
    fits = [
        need
        for need in open_
        if (need.wants in ("time", "amount") and need.could_be_met_by(short.text))
        or (need.wants == "name" and named)
        or (need.wants in (None, "name") and closeness >= limits["fragment_cosine"])
    ]
    if fits:
        addressed = tuple(short.span if need == fits[0] else None for need in wanted)
        relevance = round(0.4 + 0.5 / len(open_), 3)
        return AnswerVerdict(
            relevance, addressed, reason="It is a short answer of the kind asked for."
        )
    if all(need.wants for need in open_):
        return None
    return CannotJudge("The local judge cannot tell whether so short an answer fits the question.")


def _addressed(
    need: Need, parts: tuple[Statement, ...], only: bool, profile: Profile
) -> Steps[Span | None]:
    said = [part.span for part in parts if part.kind in _SAID]
    if need.form == "subject":
        return mentions(need.text, said)
    verdicts = [part.span for part in parts if part.kind == "verdict"]
    if need.form == "polar" and verdicts:
        return verdicts[0]
    if not any(part.kind in ("claim", "code", "aside") for part in parts):
        return None
    # Where several things were asked, the parts that answer the others would drown this one's.
    closest = max(said, key=lambda span: share_found(need.text, reading(span)))
    for spans in [said] if only or len(said) == 1 else [said, [closest]]:
        finding = yield from best_passage(need, spans, profile)
        answers = _answers(need, finding, only, profile.thresholds["answer"])
        if answers and need.could_be_met_by(" ".join(map(reading, spans))):
            return finding.sentence
    return None


def _answers(need: Need, finding: Finding, only: bool, limits: dict[str, float]) -> bool:
    """An answer, unlike a passage, need not repeat the question's subject, so it ranks lower."""
    relevance, extraction = finding.features["relevance"], finding.features["extraction"]
    if need.form == "polar":
        return relevance > 0
    if extraction > limits["sure_extraction"]:
        return True
    if only and not need.wants and relevance > limits["least_relevance"]:
        return True
    extractable = extraction > limits["hopeless_extraction"]
    return relevance > 0 and (extractable or (only and finding.chance >= 0.5))


def _stands_apart(index: int, said: list[Statement], question: AnswerQuestion) -> bool:
    """A step in a list can be far from the question and still belong: it shares words with others."""
    others = " ".join(part.text for n, part in enumerate(said) if n != index)
    return len(terms(said[index].text)) > 2 and not share_found(
        said[index].text, f"{question.question} {others}"
    )
