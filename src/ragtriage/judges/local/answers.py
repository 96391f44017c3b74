"""How an answer meets its question."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from statistics import fmean

import numpy as np

from ragtriage.judges.kinds.answer import AnswerQuestion, AnswerVerdict
from ragtriage.judges.local.passages import (
    Finding,
    Need,
    as_answer,
    in_text,
    joined,
    needs_in,
    windows,
)
from ragtriage.judges.local.profile import Profile, certainty
from ragtriage.judges.local.reading import reading
from ragtriage.judges.local.statements import (
    ASSERTING,
    Statement,
    asks,
    declines,
    evades,
    statements,
)
from ragtriage.judges.local.steps import Steps, together
from ragtriage.judges.protocol import Verdict
from ragtriage.text.spans import Span
from ragtriage.text.words import share_found, terms

_NAME = re.compile(r"(?<= )[A-Z]\w+")
_BEYOND_DOUBT = 0.7
_HEDGES = "It hedges, and commits to nothing."
_ASKS = "It asks back. The local judge cannot tell whether the question needed that."


def judge_answer(question: AnswerQuestion, profile: Profile) -> Steps[Verdict]:
    """Relevance is 0.4 for being on the topic and 0.6 for giving what was asked."""
    parts = yield from statements(question.answer, asked=question)
    wanted = needs_in(question, question.aspects, profile.in_english)
    nothing = (None,) * len(wanted)
    sure_of = {part.role: certainty(max(part.chance, 0.5)) for part in parts}
    asks_back = AnswerVerdict(0.7, nothing, "asks_back", reason=_ASKS, confidence=0.5)
    refusal = AnswerVerdict(0.0, nothing, "declines", confidence=sure_of.get("declines"))
    evasion = AnswerVerdict(0.3, nothing, "evasive", (), _HEDGES, confidence=sure_of.get("hedges"))
    if declines(parts):
        return replace(refusal, reason="It declines to answer.")
    if asks(parts):
        return asks_back
    if evades(parts):
        return evasion
    findings = yield from together([in_answer(need, parts, profile) for need in wanted])
    addressed = tuple(map(_closest, wanted, findings))
    direct = fmean(span is not None for span in addressed)
    on_topic = max(1 - profile.chance("unrelated", found.features) for found in findings)
    astray = yield from _astray(wanted, parts, profile)
    focus = 1 - 0.5 * len(astray) / max(len(said_in(parts)), 1)
    relevance = round((0.4 * max(on_topic, direct) + 0.6 * direct) * focus, 2)
    confidence = min(certainty(found.chance) for found in findings)
    if not direct and "declines" in sure_of:
        return replace(refusal, relevance=relevance, reason="It declines what was asked.")
    if not direct and "hedges" in sure_of:
        return evasion
    verdict = AnswerVerdict(relevance, addressed, "answers", astray, confidence=confidence)
    if not direct and on_topic < 0.5:
        everything = tuple(part.span for part in parts if part.role in ASSERTING)
        reason = "It is about something else."
        return replace(verdict, stance="off_topic", off_topic=everything, reason=reason)
    reason = (
        "It gives what was asked." if direct == 1 else "It is on the topic, but leaves some open."
    )
    return replace(verdict, reason=reason)


def said_in(parts: Sequence[Statement]) -> list[Span]:
    """With its lead-ins, but without pleasantries, refusals and lists of sources."""
    kept = (part for part in parts if part.text and part.role in (*ASSERTING, "frame"))
    return list(dict.fromkeys(part.span for part in kept))


def in_answer(need: Need, parts: Sequence[Statement], profile: Profile) -> Steps[Finding]:
    if not any(part.role in ASSERTING for part in parts):
        return Finding(0.0, (), {"meets": -9.0, "unrelated": 9.0})
    found = yield from in_text(need, said_in(parts), as_answer, "answer", profile)
    if refusal := (yield from _refusal_of(need, parts, found)):
        return Finding(min(1 - refusal.chance, 0.49), (), found.features)
    if found.chance >= _BEYOND_DOUBT or not _names_left_implied(need, found.window):
        return found
    again = yield from in_text(need, found.window, _with_its_subject, "answer", profile)
    return max(found, again, key=lambda finding: finding.chance)


def _refusal_of(need: Need, parts: Sequence[Statement], rest: Finding) -> Steps[Statement | None]:
    """An answer may open by declining the need, and go on to related facts that look like a reply.

    An opening that bears less on the need than the rest does is only a disclaimer.
    """
    before_any_claim = takewhile(lambda part: part.role not in ASSERTING, parts)
    if not (opening := [part for part in before_any_claim if part.role == "declines"]):
        return None
    [refused, *_] = windows([part.span for part in opening])
    [(_, _, relevance)] = yield [("meeting", *as_answer(need, refused))]
    return opening[0] if relevance > rest.features["relevance"] else None


def _names_left_implied(need: Need, window: Sequence[Span]) -> list[str]:
    """An answer that takes up the question's words may leave out a name, which it then implies."""
    text = joined(window)
    takes_it_up = share_found(need.text, text) >= 0.5
    return [name for name in _NAME.findall(need.text) if takes_it_up and name not in text]


def _with_its_subject(need: Need, window: Sequence[Span]) -> tuple[str, str]:
    names = " ".join(_names_left_implied(need, window))
    return need.in_context, f"Answer: About {names}: {joined(window)}"


def _closest(need: Need, finding: Finding) -> Span | None:
    """Of sentences that share as much with the need, the longest. An "Of course." shows nothing."""
    if finding.chance < 0.5:
        return None
    return max(
        finding.window, key=lambda span: (share_found(need.text, reading(span)), len(span.text))
    )


def _astray(
    wanted: Sequence[Need], parts: Sequence[Statement], profile: Profile
) -> Steps[tuple[Span, ...]]:
    """A step in a list can be far from the question and still belong: it shares words with others."""
    claims = [part for part in parts if part.role == "claim"]
    asked = " ".join(need.in_context for need in wanted)
    times_said = Counter(term for part in claims for term in set(terms(part.text)))
    times_said.update(set(terms(asked)))
    apart = [
        part
        for part in claims
        if len(terms(part.text)) > 2 and all(times_said[t] == 1 for t in terms(part.text))
    ]
    if len(claims) < 2 or not apart:
        return ()
    texts = (*(need.text for need in wanted), *(part.text for part in apart))
    vectors = np.array((yield [("embedding", text) for text in texts]))
    cosines = (vectors[len(wanted) :] @ vectors[: len(wanted)].T).max(axis=1)
    limit = profile.thresholds["answer"]["unrelated_cosine"]
    return tuple(part.span for part, cosine in zip(apart, cosines, strict=True) if cosine < limit)
