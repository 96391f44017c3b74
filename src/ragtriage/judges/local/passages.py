"""Whether a text of any length gives what a question asks for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.reading import cost, reading
from ragtriage.judges.local.steps import Steps
from ragtriage.text.conversation import Turn
from ragtriage.text.spans import Span
from ragtriage.text.words import terms

WINDOW_COST = 1200
_LONGEST_EARLIER = 160
_FEWEST_TERMS_ALONE = 4
_FEW_WINDOWS = 4
_SURE = 2.5  # log-odds


@dataclass(frozen=True)
class Need:
    """One thing that was asked for, and the user's turn before it."""

    text: str
    earlier: str = ""

    @property
    def in_context(self) -> str:
        return f"{self.earlier} {self.text}".strip()

    @property
    def query(self) -> str:
        """For the reranker, which cannot tell which of two questions is the last."""
        is_thin = len(terms(self.text)) < _FEWEST_TERMS_ALONE
        return (self.in_context if is_thin else self.text).rstrip("?")


Form = Callable[[Need, Sequence[Span]], tuple[str, str]]


@dataclass(frozen=True)
class Finding:
    """The chance that the text meets the need, its best window, and what the fitted model saw."""

    chance: float
    window: Sequence[Span]
    features: dict[str, float]


def needs_after(history: Sequence[Turn], aspects: Sequence[str]) -> list[Need]:
    said = next((turn.content for turn in reversed(history) if turn.role == "user"), "")
    earlier = " ".join(said.split())[-_LONGEST_EARLIER:]
    ending = "." * earlier[-1:].isalnum()
    return [Need(aspect, earlier + ending) for aspect in aspects]


def in_passage(need: Need, sentences: Sequence[Span], profile: Profile) -> Steps[Finding]:
    return (yield from in_text(need, sentences, as_passage, "passage", profile))


def in_text(
    need: Need, sentences: Sequence[Span], form: Form, decision: str, profile: Profile
) -> Steps[Finding]:
    """A small model reads every window. If it is in doubt of the best, a larger one reads that too.

    Each gives our head's log-odds, and then the public model's own opinion.
    """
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
    if "rereading" in profile.models and abs(meets) < _SURE:
        [(meets_too, unrelated_too, _)] = yield [("rereading", *form(need, window))]
        meets, unrelated = (meets + meets_too) / 2, (unrelated + unrelated_too) / 2
    features = {"meets": meets, "unrelated": unrelated, "relevance": relevance}
    return Finding(profile.chance(decision, features), window, features)


def _most_relevant(outputs: Sequence[Sequence[float]]) -> int:
    return max(range(len(outputs)), key=lambda place: outputs[place][2])


def best_sentence(need: Need, window: Sequence[Span]) -> Steps[Span]:
    if len(window) == 1:
        return window[0]
    logits = yield [("relevance", need.query, reading(sentence)) for sentence in window]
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
