"""What each head learns from, and how."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from ragtriage.base.files import digest
from ragtriage.judges.local.profile import Model, Profile, shipped_profiles
from training.rows import language_of
from training.written import COMPOUND, LOGS, VERDICTS


class Course(NamedTuple):
    """`written` is the weight of a written example, where a public one has 1. The `favoured`
    sets weigh as public ones do, and give more examples to an epoch.

    Of the rows in English, the head takes so many `eighths`, or the number that `eighths_of` gives
    for their set.
    """

    epochs: int = 3
    rate: float = 1e-3
    decay: float = 0.1
    written: float = 0.5
    favoured: tuple[str, ...] = ()
    eighths: int = 8
    eighths_of: tuple[tuple[str, int], ...] = ()


_EIGHTHS_KEPT_FROM_ADAPTERS = 2
# From the indirect answers in answers-talk.jsonl, the multilingual head learns to accept any passage.
_NOT_OF_NEEDS = ("written_talk_answers", LOGS, "web_results", COMPOUND, f"{COMPOUND}_answers")
_OF_NEEDS = tuple((name, 0) for name in _NOT_OF_NEEDS)
# The large model is slow, and learns from few examples. So it takes only these sets whole.
_REAL_NEEDS = tuple((name, 8) for name in ("clapnq", "web_results", "mtrag", "ragtruth_qa", LOGS))
COURSES = {
    ("english", "roles"): Course(epochs=4, rate=2e-3),
    ("english", "asking"): Course(epochs=6, rate=2e-3),
    ("english", "lists"): Course(epochs=8, rate=2e-3),
    ("english", "word_order"): Course(),
    # With less decay or more epochs, it learns the public sets' wrong labels by heart.
    ("english", "support"): Course(rate=1.5e-3, decay=2.0, written=0.2, favoured=(LOGS,)),
    ("english", "rechecking"): Course(
        decay=2.0, written=0.3, favoured=(LOGS,), eighths_of=(("evouna", 0),)
    ),
    ("english", "concluding"): Course(
        epochs=4, decay=1.0, favoured=(LOGS, VERDICTS), eighths_of=((LOGS, 3),)
    ),
    ("english", "meeting"): Course(),
    ("english", "rereading"): Course(eighths=3, eighths_of=_REAL_NEEDS),
    # These take fewer rows to save time. Their only claims outside English are written ones.
    ("multilingual", "roles"): Course(
        epochs=4, rate=2e-3, eighths_of=(("roles-referrals", 0), ("roles-remarks", 0))
    ),
    ("multilingual", "asking"): Course(epochs=6, rate=2e-3),
    ("multilingual", "lists"): Course(epochs=8, rate=2e-3),
    ("multilingual", "support"): Course(rate=1.5e-3, decay=2.0, eighths=4),
    ("multilingual", "meeting"): Course(eighths=3, eighths_of=_OF_NEEDS),
    ("multilingual", "rereading"): Course(eighths=1),
}


def teaches(language: str, task: str, set: str, group: str) -> bool:
    """Whether a profile's head for the task learns from this group of rows."""
    if is_for_adapters(set, group) and shipped_model(language, task).adapter:
        return False
    return is_in_the_course(language, task, set, group)


def calibrates(language: str, task: str, set: str, group: str) -> bool:
    """Whether a profile's coefficients are fitted on this group of rows.

    The large model is slow, so the multilingual judge takes only half of its English rows.
    """
    is_spared = language_of(set) != language and _eighth(group) % 2 == 1
    is_unseen = not is_for_adapters(set, group)
    return is_unseen and not is_spared and is_in_the_course(language, task, set, group)


def is_in_the_course(language: str, task: str, set: str, group: str) -> bool:
    if language_of(set) != "english":
        return language != "english"
    course = COURSES[language, task]
    return _eighth(group) < dict(course.eighths_of).get(set, course.eighths)


def is_for_adapters(set: str, group: str) -> bool:
    """An adapter learns from no set that a figure is held against, so one serves for every split.

    It is too sure of its own rows. So the heads and the coefficients learn from the others.
    """
    is_unmeasured = set.startswith("written") or set == "strategyqa"
    return is_unmeasured and _eighth(group) >= _EIGHTHS_KEPT_FROM_ADAPTERS


@cache
def shipped_model(language: str, task: str) -> Model:
    profile: Profile = getattr(shipped_profiles(), language)
    return profile.models[task]


def _eighth(group: str) -> int:
    return int(digest(group)[-4:], 16) % 8
