"""Refitting the local judge's heads, shrunk towards the shipped ones."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from ragtriage.analysis.fitting import trial
from ragtriage.analysis.fitting.lessons import Lesson
from ragtriage.analysis.fitting.trial import Flags, Trial
from ragtriage.analysis.intervals import ROUNDING, Floats
from ragtriage.config.settings import Scoring
from ragtriage.judges.fitted import Head, Heads
from ragtriage.judges.kinds.aspects import AspectsQuestion, AspectsVerdict
from ragtriage.judges.local.judge import LocalJudge, made_for
from ragtriage.judges.local.logistic import Case, Cases
from ragtriage.judges.local.profile import Profiles
from ragtriage.judges.local.weighing import Weighed
from ragtriage.judges.protocol import Question
from ragtriage.metrics.answer_completeness import answer_completeness
from ragtriage.metrics.base import steps_of
from ragtriage.metrics.context_recall import context_recall
from ragtriage.metrics.factual_correctness import factual_correctness
from ragtriage.metrics.retrieval_coverage import retrieval_coverage
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.runs.rulings import OF_CLAIMS, claim_key
from ragtriage.scoring.runner import Advance

# How far a weight is expected to lie from the shipped one. The bias is the threshold.
_SPREAD_OF_THE_BIAS = 1.0
_SPREAD = 0.15
_REPEATS = 3  # of the cross-validation


class Row(NamedTuple):
    """A label, and the judge's verdict on it: a case for the weights, or one that they cannot move."""

    lesson: Lesson
    is_good: bool
    verdict: Case | bool


class Decision(NamedTuple):
    language: str
    name: str


@dataclass(frozen=True)
class Labelled:
    """The rows of one decision, and its shipped weights."""

    rows: Sequence[Row]
    shipped: dict[str, float]

    @property
    def is_good(self) -> Flags:
        return np.array([row.is_good for row in self.rows])

    def only(self, wanted: Flags) -> Labelled:
        return Labelled(list(compress(self.rows, wanted)), self.shipped)

    def passes(self, weights: dict[str, float]) -> Flags:
        found = np.array([row.verdict is True for row in self.rows], dtype=bool)
        if self._weighed.any():
            found[self._weighed] = self._cases.log_odds(np.array(list(weights.values()))) >= 0
        return found

    def refitted(self) -> dict[str, float]:
        if not self._weighed.any():
            return self.shipped
        spread = np.array([_SPREAD_OF_THE_BIAS if n == "bias" else _SPREAD for n in self.shipped])
        is_good, counts = self.is_good[self._weighed], trial.balancing(self.is_good)[self._weighed]
        prior = np.array(list(self.shipped.values()))
        weights = self._cases.fitted(is_good.tolist(), counts, prior, spread)
        return dict(zip(self.shipped, weights.tolist(), strict=True))

    def tried(self, judge: str = "local") -> Trial:
        is_good, groups = self.is_good, [row.lesson.group for row in self.rows]
        about = trial.about(judge, [row.lesson for row in self.rows], is_good)
        if not trial.are_enough(is_good, groups):
            return Trial(*about, trial.TOO_FEW)
        after: Floats = np.zeros(len(groups))
        for apart in (fold for seed in range(_REPEATS) for fold in trial.folds(groups, seed)):
            after[apart] += self.only(apart).passes(self.only(~apart).refitted()) / _REPEATS
        return Trial(*about, *trial.compared(is_good, self.passes(self.shipped), after))

    @property
    def _weighed(self) -> Flags:
        return np.array([isinstance(row.verdict, Case) for row in self.rows], dtype=bool)

    @property
    def _cases(self) -> Cases:
        cases = [row.verdict for row in self.rows if isinstance(row.verdict, Case)]
        return Cases(cases, list(self.shipped))


def can_teach(lesson: Lesson, scoring: Scoring) -> bool:
    """Its score must be the share of one verdict's claims or needs that pass."""
    shares = [strict_faithfulness, context_recall, retrieval_coverage, answer_completeness]
    return lesson.metric in shares + [factual_correctness] * (scoring.factual_mode != "f1")


def fitted_heads(
    lessons: Sequence[Lesson],
    judge: LocalJudge,
    profiles: Profiles,
    scoring: Scoring,
    advance: Advance,
) -> tuple[Heads, list[Trial]]:
    heads: Heads = defaultdict(dict)
    trials = []
    for (language, name), rows in rows_of(lessons, judge, scoring, advance).items():
        profile = getattr(profiles, language)
        labelled = Labelled(rows, profile.weights[name])
        trials.append(labelled.tried("local" if profile.in_english else "local, other languages"))
        if trials[-1].result == trial.USED:
            heads[language][name] = Head(
                made_for=made_for(profile, name), weights=labelled.refitted()
            )
    return dict(heads), trials


def rows_of(
    lessons: Sequence[Lesson], judge: LocalJudge, scoring: Scoring, advance: Advance
) -> dict[Decision, list[Row]]:
    """An item about which the judge is not asked, or which it cannot read, teaches it nothing."""
    asked = [(lesson, one) for lesson in lessons if (one := _question(lesson, judge, scoring))]
    advance(len(lessons) - len(asked))
    found: dict[Decision, list[Row]] = defaultdict(list)
    for (lesson, _), weighed in zip(asked, judge.weigh([one for _, one in asked]), strict=True):
        advance(1)
        if weighed:
            language = Profiles._fields[not weighed.in_english]
            found[Decision(language, weighed.decision)] += _rows(lesson, weighed)
    return {decision: rows for decision, rows in found.items() if rows}


def _question(lesson: Lesson, judge: LocalJudge, scoring: Scoring) -> Question | None:
    """The one whose verdict gives the score."""
    steps = steps_of(lesson.metric, lesson.sample, scoring)
    if isinstance(question := next(steps, None), AspectsQuestion):
        [aspects] = judge.judge([question])
        return steps.send(aspects) if isinstance(aspects, AspectsVerdict) else None
    return question


def _rows(lesson: Lesson, weighed: Weighed) -> Iterator[Row]:
    """A wrong claim says all that its answer's label would, and says which claim."""
    said = lesson.ruling.claims if lesson.metric.name == OF_CLAIMS else {}
    claims = [(said[key], part) for text, part in weighed.parts if (key := claim_key(text)) in said]
    yield from (Row(lesson, is_right, Case([part], 1)) for is_right, part in claims)
    if lesson.is_good is not None and all(is_right for is_right, _ in claims):
        parts = [part for _, part in weighed.parts]
        counted = len(parts) + len(weighed.settled)
        needed = math.ceil(lesson.mark * counted - ROUNDING) - sum(weighed.settled)
        yield Row(
            lesson, lesson.is_good, Case(parts, needed) if 0 < needed <= len(parts) else needed <= 0
        )
