"""How readable a text is: word order by a trained model, and padding by rule."""

from __future__ import annotations

import re
from collections import Counter

from ragtriage.judges.kinds.clarity import ClarityQuestion, ClarityVerdict
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.statements import evades, statements, visible
from ragtriage.judges.local.steps import Steps, together
from ragtriage.judges.protocol import Verdict
from ragtriage.text.citations import Names
from ragtriage.text.units import units
from ragtriage.text.words import word_count, words

_STUTTER = re.compile(r"\b(?!had |that |very )([a-z]+) \1\b")
_FILLER = re.compile(
    r"\b(?:basically|actually|sort of|you know|um+|uh+|I mean|needless to say|as it were|"
    r"at the end of the day|for all intents and purposes|due to the fact that|in a sense)\b",
    re.I,
)
_FEWEST_WORDS = 6
_MOST_WORDS_READ = 24
_LONG_SENTENCE = 45


def judge_clarity(question: ClarityQuestion, profile: Profile) -> Steps[Verdict]:
    texts = prose_of(question.text)
    lengths = list(map(word_count, texts))
    total = max(sum(lengths), 1)
    garbled = yield from together([_garbled(text, profile) for text in texts])
    parts = yield from statements(question.text)
    repeats = Counter(" ".join(words(t)) for t, n in zip(texts, lengths, strict=True) if n > 3)
    prose = " ".join(texts)
    faults = [
        (
            0.8 * sum(n for n, bad in zip(lengths, garbled, strict=True) if bad) / total,
            "words out of order",
            "Rewrite the garbled sentences.",
        ),
        (
            min(0.3, 3 * len(_STUTTER.findall(prose)) / total) * profile.in_english,
            "doubled words",
            "Remove the doubled words.",
        ),
        (
            0.9 * sum((n - 1) * word_count(text) for text, n in repeats.items()) / total,
            "repeated sentences",
            "Say each thing once.",
        ),
        (
            min(0.5, 0.9 * sum(max(0, n - _LONG_SENTENCE) for n in lengths) / total),
            "very long sentences",
            "Split the longest sentences.",
        ),
        (min(0.6, 4 * len(_FILLER.findall(prose)) / total), "filler", "Cut the filler."),
        (0.35 * evades(parts), "hedging", "State the answer, or decline."),
    ]
    clarity = 1.0
    for cost, _, _ in faults:
        clarity *= 1 - cost
    found = sorted((fault for fault in faults if fault[0] > 0), reverse=True)
    reason = (
        f"It has {', '.join(name for _, name, _ in found)}." if found else "No fault was found."
    )
    if not profile.in_english:
        reason += " Word order and filler are checked in English only."
    return ClarityVerdict(round(clarity, 3), reason, tuple(advice for _, _, advice in found))


def prose_of(text: str) -> list[str]:
    found = (unit for unit in units(text, None, 600) if unit.kind in ("sentence", "heading"))
    return [visible(unit.text, Names(0)) for unit in found]


def as_read(sentence: str) -> str | None:
    """Its start, without the capitals and stops that would give the order away.

    A short sentence or a list has no order that could be told wrong.
    """
    tokens = sentence.rstrip(".!?").lower().split()
    spoken = [token for token in tokens if any(map(str.isalpha, token))]
    if len(spoken) < _FEWEST_WORDS or sentence.count(",") > len(spoken) / 4:
        return None
    return " ".join(tokens[:_MOST_WORDS_READ])


def _garbled(sentence: str, profile: Profile) -> Steps[bool]:
    if not (profile.in_english and (read := as_read(sentence))):
        return False
    [(_, disorder)] = yield [("word_order", read)]
    return bool(disorder > profile.thresholds["clarity"]["sure_disorder"])
