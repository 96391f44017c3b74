"""Whether a text of any length gives what a question asks for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ragtriage.judges.local.asking import described_in
from ragtriage.judges.local.needs import QUESTION_MARKS, asks_anything
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.reading import cost, reading
from ragtriage.judges.local.steps import IfItFits, Steps
from ragtriage.judges.protocol import TurnQuestion
from ragtriage.text.spans import Span
from ragtriage.text.words import terms, word_count

WINDOW_COST = 1200
_LONGEST_CONTEXT = 200
# To stand alone, a need must have this many. English follow-ups have been rewritten by now. In other
# languages they have not, and words such as "it" count as terms.
_FEWEST_TERMS, _FEWEST_FOREIGN_TERMS = 2, 5
_LONGEST_PLEASANTRY = 2  # words
_FEW_WINDOWS = 4
SURE = 2.0  # log-odds


@dataclass(frozen=True)
class Need:
    """One thing that was asked for, and what else the user said that bears on it."""

    text: str
    context: str = ""

    @property
    def in_context(self) -> str:
        return f"{self.context} {self.text}".strip()


Form = Callable[[Need, Sequence[Span]], tuple[str, str]]


class Glance(NamedTuple):
    """The small model's best window, the log-odds of our head on it, and the reranker's own score."""

    window: Sequence[Span]
    meets: float
    unrelated: float
    relevance: float


@dataclass(frozen=True)
class Finding:
    """The chance that the text meets the need, its best window, and what the fitted model saw."""

    chance: float
    window: Sequence[Span]
    features: dict[str, float]


def needs_in(asked: TurnQuestion, aspects: Sequence[str], in_english: bool) -> list[Need]:
    """The first is read after the situation that the user describes in the same turn. That would
    draw the later ones to whatever meets the first.

    The models cannot tell which of two questions is the last. So the turn before is read only if the
    first need says too little without it, or if the user only replies to what they were asked.
    """
    if not aspects:
        return []
    last = {turn.role: turn.content for turn in asked.history}
    was_asked = last.get("assistant", "").rstrip().endswith(QUESTION_MARKS)
    replies = in_english and was_asked and not asks_anything(asked.question)
    fewest = _FEWEST_TERMS if in_english else _FEWEST_FOREIGN_TERMS
    first, *later = aspects
    described = described_in(asked.question, aspects)
    telling = [text for text in described if word_count(text) > _LONGEST_PLEASANTRY]
    said = " ".join(described)
    if replies or len(terms(" ".join([*telling, first]))) < fewest:
        said = f"{last.get('user', '')} {said}"
    context = " ".join(said.split())[-_LONGEST_CONTEXT:]
    return [Need(first, context + "." * context[-1:].isalnum()), *map(Need, later)]


def in_text(
    need: Need, sentences: Sequence[Span], form: Form, decision: str, profile: Profile
) -> Steps[Finding]:
    glance = yield from glance_at(need, sentences, form)
    return (yield from finding_from(glance, need, form, decision, profile))


def glance_at(need: Need, sentences: Sequence[Span], form: Form) -> Steps[Glance]:
    """A small reranker reads every window."""
    parts = windows(sentences)
    outputs = yield [("meeting", *form(need, window)) for window in parts]
    if len(parts) > _FEW_WINDOWS:
        # One sentence among many that are beside the point is easily missed, so it is read alone.
        alone = [[sentence] for sentence in parts[_most_relevant(outputs)]]
        of_each = yield [("meeting", *form(need, one)) for one in alone]
        best = _most_relevant(of_each)
        parts, outputs = [*parts, alone[best]], [*outputs, of_each[best]]
    meets, _, relevance = max(outputs)
    window = parts[outputs.index(max(outputs))]
    unrelated = min(output[1] for output in outputs)
    return Glance(window, meets, unrelated, relevance)


def finding_from(
    glance: Glance, need: Need, form: Form, decision: str, profile: Profile, sure: float = SURE
) -> Steps[Finding]:
    """A reranker knows what is on the topic, but often not whether it answers. So if it is in doubt,
    an entailment model reads the window as a premise, with the question in the place of a claim."""
    window, meets, unrelated, relevance = glance
    if abs(meets) < sure:
        asked, text = form(need, window)
        [second] = yield [IfItFits(("rereading", text, asked))]
        if second is not None:
            meets, unrelated = (meets + second[0]) / 2, (unrelated + second[1]) / 2
    features = {"meets": meets, "unrelated": unrelated, "relevance": relevance}
    return Finding(profile.chance(decision, features), window, features)


def _most_relevant(outputs: Sequence[Sequence[float]]) -> int:
    return max(range(len(outputs)), key=lambda place: outputs[place][2])


def best_sentence(need: Need, window: Sequence[Span]) -> Steps[Span]:
    if len(window) == 1:
        return window[0]
    query = need.in_context.rstrip("?")
    logits = yield [("relevance", query, reading(sentence)) for sentence in window]
    return window[logits.index(max(logits))]


def as_passage(need: Need, window: Sequence[Span]) -> tuple[str, str]:
    return need.in_context, f"Passage: {joined(window)}"


def as_answer(need: Need, window: Sequence[Span]) -> tuple[str, str]:
    """An answer, unlike a passage, need not name what it is about."""
    return need.in_context, f"Answer: {joined(window)}"


def joined(window: Sequence[Span]) -> str:
    return " ".join(map(reading, window))


def windows(sentences: Sequence[Span]) -> list[list[Span]]:
    """Neighbouring windows share a sentence, so that no pronoun is cut off from its noun."""
    found: list[list[Span]] = [[]]
    costs: list[int] = []
    for sentence in sentences:
        costs.append(cost(reading(sentence)))
        if found[-1] and sum(costs) > WINDOW_COST:
            shares = len(found[-1]) > 1 and sum(costs[-2:]) <= WINDOW_COST
            found.append(found[-1][-1:] * shares)
            costs = costs[-1 - shares :]
        found[-1].append(sentence)
    return found
