"""Choosing the corrected cases that an LLM judge is shown, and trying them on the other labels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, compress, zip_longest

import numpy as np

from ragtriage.analysis.fitting import trial
from ragtriage.analysis.fitting.lessons import Lesson
from ragtriage.analysis.fitting.trial import Flags, Trial
from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.config.settings import Engine
from ragtriage.judges.fitted import Example, Examples
from ragtriage.judges.kinds.matching import Matcher
from ragtriage.judges.llm.setup import LLMSetup
from ragtriage.metrics.questions import answer_of
from ragtriage.runs.rulings import OF_CLAIMS
from ragtriage.samples.table import to_frame
from ragtriage.scoring import engine
from ragtriage.scoring.inline import Recipe
from ragtriage.scoring.runner import Advance
from ragtriage.scoring.tables import Scored, calls_frame, merged
from ragtriage.text.units import units

MOST_TRIED = 200  # labels of one kind, each of which is judged twice
_MOST_EXAMPLES = 4
_LONGEST_TEXT = 1500  # characters of an example's question, answer, reference and note together
_TOKENS_OF_CHUNKS = 400


def by_kind(lessons: Sequence[Lesson]) -> dict[str, list[Lesson]]:
    """People's labels, by the kind of question whose prompt their examples would join."""
    found = defaultdict(list)
    for lesson in sorted(lessons, key=lambda one: digest([one.group, one.sample.id])):
        if lesson.by_a_person and lesson.is_good is not None:
            found[lesson.metric.asks[-1].name].append(lesson)
    return {kind: own[:MOST_TRIED] for kind, own in found.items()}


class ExampleFitter:
    """`calls` are those of its trials. `recipe` gives all but the metrics and the judge."""

    def __init__(self, judge: LLMSetup, recipe: Recipe, advance: Advance) -> None:
        self._judge, self._recipe, self._advance = judge, recipe, advance
        self.calls = calls_frame([])

    def fitted(self, lessons: dict[str, list[Lesson]]) -> tuple[Examples, list[Trial]]:
        tried = {kind: self._tried(kind, own) for kind, own in lessons.items()}
        used = {kind: shown for kind, (shown, one) in tried.items() if one.result == trial.USED}
        return used, [one for _, one in tried.values()]

    def _tried(self, kind: str, lessons: list[Lesson]) -> tuple[list[Example], Trial]:
        is_good, groups = np.array([one.is_good for one in lessons]), [one.group for one in lessons]
        about = trial.about("llm", lessons, is_good)
        if not trial.are_enough(is_good, groups):
            self._advance(2 * len(lessons))
            return [], Trial(*about, trial.TOO_FEW)
        before = self._passes(lessons, {})
        is_corrected, after = before != is_good, before.copy()
        for apart in trial.folds(groups):
            shown = _examples(_only(lessons, is_corrected & ~apart))
            after[apart] = self._passes(_only(lessons, apart), {kind: shown})
        shown = _examples(_only(lessons, is_corrected))
        return shown, Trial(*about, *trial.compared(is_good, before, after))

    def _passes(self, lessons: list[Lesson], examples: Examples) -> Flags:
        """No score is a pass, as in an audit."""
        samples = [replace(one.sample, id=str(n), extra={}) for n, one in enumerate(lessons)]
        recipe = replace(
            self._recipe,
            metrics=list({one.metric.name: one.metric for one in lessons}.values()),
            judge=replace(self._judge, examples=examples),
            only=frozenset((str(n), one.metric.name) for n, one in enumerate(lessons)),
        )
        scored = engine.score(to_frame(samples), recipe, Engine(name="inline"), self._advance)
        self.calls = merged([scored, Scored(scored.scores.clear(), self.calls)]).calls
        if failures := scored.scores.filter(status="error")["explanation"].to_list():
            raise UserError(
                f"{len(failures)} labelled items got no verdict, so nothing was fitted. "
                f"{failures[0]} Run the same command to retry only those."
            )
        scores = zip(scored.scores["score"], lessons, strict=True)
        return np.array([score is None or score >= lesson.mark for score, lesson in scores])


def _only(lessons: list[Lesson], wanted: Flags) -> list[Lesson]:
    return list(compress(lessons, wanted))


def _examples(corrected: list[Lesson]) -> list[Example]:
    """Passes and failures in turn. Those that say why come first, and then the short ones."""
    whole = [one for one in map(_example, corrected) if _length(one) <= _LONGEST_TEXT]
    whole.sort(key=lambda one: (not (one.note or one.wrong_claims), _length(one)))
    sides = ([one for one in whole if one.passes == side] for side in (False, True))
    return [one for one in chain.from_iterable(zip_longest(*sides)) if one][:_MOST_EXAMPLES]


def _example(lesson: Lesson) -> Example:
    """Of the chunks, it keeps the lines that are closest to the answer and the question."""
    sample, metric, answer = lesson.sample, lesson.metric, answer_of(lesson.sample)
    lines = [unit for n, chunk in enumerate(sample.contexts or ()) for unit in units(chunk, n, 400)]
    wanted = [*lesson.ruling.wrong_claims, *(unit.text for unit in units(answer)), sample.question]
    closest = Matcher(lines).closest_lines(wanted, _TOKENS_OF_CHUNKS)
    check = metric.rule or f"{metric.description} It passes from {lesson.mark:g}."
    return Example(
        question=sample.question,
        chunks=[unit.text for unit in closest] if "contexts" in metric.needs else None,
        reference=sample.reference if "reference" in metric.needs else None,
        answer=answer if "answer" in metric.needs else None,
        check=check,
        passes=bool(lesson.is_good),
        wrong_claims=(metric.name == OF_CLAIMS and lesson.ruling.wrong_claims) or None,
        note=lesson.ruling.note,
    )


def _length(example: Example) -> int:
    texts = (example.question, example.answer, example.reference, example.note)
    return sum(len(text or "") for text in texts)
