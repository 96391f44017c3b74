"""Finding where, in texts of any length, an open question is answered."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ragtriage.judges.local.needs import Need
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.reading import reading
from ragtriage.judges.local.steps import Steps
from ragtriage.text.spans import Span

_WINDOW_CHARS = 1300
_NO_ANSWER = -20.0
_DENSE = re.compile(r"\S{200,}|[^A-Za-z ]")
_LOOSE_PUNCTUATION = re.compile(r" (?=[,.;:)?!%](?: |$)|'s\b|n't)|(?<=[($]) ")


@dataclass(frozen=True)
class Finding:
    """The chance that a passage answers, the sentence that does so best, and the model outputs."""

    chance: float
    sentence: Span
    features: dict[str, float]


def best_passage(need: Need, sentences: Sequence[Span], profile: Profile) -> Steps[Finding]:
    """The reranker reads every window of the text, and the extractive model the best one."""
    windows = _windows(sentences)
    query = need.text.rstrip("?")
    logits = yield [("relevance", query, " ".join(map(_tidy, window))) for window in windows]
    relevance = max(logits)
    window = windows[logits.index(relevance)]
    features = {"relevance": relevance, "gain": 0.0, "extraction": _NO_ANSWER, "cosine": 0.0}
    start = 0
    # Below this logit of the reranker, no extracted answer could carry a passage.
    if relevance > profile.thresholds["passage"]["hopeless_relevance"]:
        text = " ".join(map(_tidy, window))
        (margin, start, _), opening, asked, said = yield [
            ("extraction", need.text, text),
            ("relevance", query, _tidy(window[0])),
            ("embedding", need.text),
            ("embedding", text[:700]),
        ]
        # An opening sentence names the topic. What the rest gains over it tends to be the answer.
        features |= {"gain": relevance - opening, "extraction": max(margin, _NO_ANSWER)}
        features["cosine"] = float(np.dot(asked, said))
    found = profile.chance("passage", features)
    if not need.could_be_met_by(" ".join(map(reading, window))):
        found = min(found, 0.4)
    for sentence in window:
        start -= len(_tidy(sentence)) + 1
        if start < 0:
            break
    return Finding(found, sentence, features)


def _tidy(span: Span) -> str:
    return _LOOSE_PUNCTUATION.sub("", " ".join(reading(span).split()))


def _windows(sentences: Sequence[Span]) -> list[list[Span]]:
    """Neighbouring windows share a sentence, so that no pronoun is cut off from its noun."""
    windows: list[list[Span]] = [[]]
    for sentence in sentences:
        if windows[-1] and sum(map(_cost, [*windows[-1], sentence])) > _WINDOW_CHARS:
            windows.append(windows[-1][-1:] if len(windows[-1]) > 1 else [])
        windows[-1].append(sentence)
    return windows


def _cost(span: Span) -> int:
    """Digits, symbols, accents and encoded data take about a token a character: thrice a letter."""
    text = reading(span)
    return len(text) + 2 * sum(map(len, _DENSE.findall(text))) + 1
