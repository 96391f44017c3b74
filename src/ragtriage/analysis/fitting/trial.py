"""Whether a change to a judge brings a gain, on labels that it was not fitted on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ragtriage.analysis.fitting.lessons import Lesson
from ragtriage.analysis.intervals import Floats
from ragtriage.base.files import digest

FEWEST_LABELS = 20
FEWEST_OF_A_SIDE = 5
USED, NO_GAIN, TOO_FEW, CANNOT_LEARN = "used", "no gain", "too few labels", "cannot learn"
_FOLDS = 5
_LEAST_GAIN = 0.01
_STANDARD_ERRORS = 1.0
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Trial:
    """`before` and `after` are balanced accuracies, and `after` is cross-validated."""

    judge: str
    metrics: str
    taught_by: str
    good: int
    bad: int
    result: str
    before: float | None = None
    after: float | None = None


def about(judge: str, lessons: Sequence[Lesson], is_good: Flags) -> tuple[str, str, str, int, int]:
    """The first fields of a trial."""
    metrics = ", ".join(dict.fromkeys(lesson.metric.name for lesson in lessons))
    teachers = sorted({"people" if lesson.by_a_person else "an LLM" for lesson in lessons})
    return judge, metrics, " and ".join(teachers), int(is_good.sum()), int((~is_good).sum())


def are_enough(is_good: Flags, groups: Sequence[str]) -> bool:
    sides = (len({g for g, good in zip(groups, is_good, strict=True) if good == s}) for s in (0, 1))
    return len(is_good) >= FEWEST_LABELS and min(sides) >= FEWEST_OF_A_SIDE


def folds(groups: Sequence[str], seed: int = 0) -> Iterator[Flags]:
    """The rows that each fold keeps apart. A group is never parted."""
    in_order = sorted(set(groups), key=lambda group: digest([seed, group]))
    fold_of = {group: place % _FOLDS for place, group in enumerate(in_order)}
    numbers = np.array([fold_of[group] for group in groups])
    return (numbers == fold for fold in range(_FOLDS))


def balancing(is_good: Flags) -> Floats:
    """Weights with a mean of 1, which make the good rows count as much as the bad."""
    share = is_good.mean()
    return np.where(is_good, 0.5 / max(share, 1e-9), 0.5 / max(1 - share, 1e-9))


def balanced_accuracy(is_good: Flags, passes: Flags | Floats) -> float:
    """`passes` may be the share of several tries in which a row passed."""
    return float((balancing(is_good) * _is_right(is_good, passes)).mean())


def compared(is_good: Flags, before: Flags, after: Flags | Floats) -> tuple[str, float, float]:
    """The result, and both accuracies. A gain within its own standard error may be luck."""
    gains = balancing(is_good) * (_is_right(is_good, after) - _is_right(is_good, before))
    by_luck = _STANDARD_ERRORS * gains.std(ddof=1) / np.sqrt(len(gains))
    result = USED if gains.mean() >= max(_LEAST_GAIN, by_luck) else NO_GAIN
    was, now = (round(balanced_accuracy(is_good, side), 3) for side in (before, after))
    return result, was, now


def _is_right(is_good: Flags, passes: Flags | Floats) -> Floats:
    return np.where(is_good, 1.0 * passes, 1.0 - passes)
