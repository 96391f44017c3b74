"""Whether a text of any length gives what a question asks for."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.reading import cost, reading
from ragtriage.judges.local.steps import Steps
from ragtriage.text.conversation import Turn
from ragtriage.text.spans import Span
from ragtriage.text.words import share_found, terms

_NAME = re.compile(r"(?<= )[A-Z]\w+")
WINDOW_COST = 1200
FEW_WINDOWS = 4
_LONGEST_EARLIER = 160
_FEWEST_TERMS_ALONE = 4
_ALWAYS_READ = 500  # in cost
_HOPELESS = -4.0  # the log-odds given to a window that is not worth reading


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
    """The reranker reads every window of the text, and the trained model the best one.

    The reranker misses some paraphrases, so a low score of its counts for nothing, and only a long
    window is skipped for one.
    """
    relevance, window = yield from best_window(need, sentences)
    found = yield from _in_window(need, window, relevance, profile)
    if found.chance < 0.5 and len(windows(sentences)) > FEW_WINDOWS:
        # One sentence among many that are beside the point is easily missed.
        relevance, alone = yield from best_window(need, [(yield from best_sentence(need, window))])
        again = yield from _in_window(need, alone, relevance, profile)
        return max(found, again, key=lambda finding: finding.chance)
    return found


def _in_window(
    need: Need, window: Sequence[Span], relevance: float, profile: Profile
) -> Steps[Finding]:
    features = {"relevance": relevance, "high_relevance": max(relevance, 0.0), "meets": _HOPELESS}
    is_hopeless = relevance <= profile.thresholds["passage"]["hopeless_relevance"]
    if not is_hopeless or cost(joined(window)) <= _ALWAYS_READ:
        features["meets"], _ = yield from meeting(need, window, as_passage)
    return Finding(profile.chance("passage", features), window, features)


def meeting(
    need: Need, window: Sequence[Span], form: Callable[[Need, Sequence[Span]], tuple[str, str]]
) -> Steps[list[float]]:
    """The turn before can mislead the model as well as help it, so a miss is read again without."""
    [(meets, unrelated)] = yield [("meeting", *form(need, window))]
    if meets < 0 and need.earlier:
        [(alone, _)] = yield [("meeting", *form(Need(need.text), window))]
        meets = max(meets, alone)
    return [meets, unrelated]


def best_window(need: Need, sentences: Sequence[Span]) -> Steps[tuple[float, Sequence[Span]]]:
    parts = windows(sentences)
    logits = yield [("relevance", need.query, joined(window)) for window in parts]
    return max(logits), parts[logits.index(max(logits))]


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


def with_its_subject(need: Need, window: Sequence[Span]) -> tuple[str, str] | None:
    """An answer that takes up the question's words may leave out a name, which it then implies."""
    text = joined(window)
    names = [word for word in _NAME.findall(need.text) if word not in text]
    if not names or share_found(need.text, text) < 0.5:
        return None
    return need.in_context, f"Answer: About {' '.join(names)}: {text}"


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
