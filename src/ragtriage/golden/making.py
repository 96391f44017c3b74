"""Writing questions, checking them, and writing more in the place of those that are dropped."""

from __future__ import annotations

import shutil
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ragtriage.base.console import progress
from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.config.settings import JudgeSettings
from ragtriage.golden.checks import CHECKS, Checked, checks_of, is_near_duplicate
from ragtriage.golden.documents import Corpus
from ragtriage.golden.passages import Index, passages_of
from ragtriage.golden.planning import Planner, kinds_wanted
from ragtriage.golden.writing import WRITING, Draft
from ragtriage.judges.cache import Cache
from ragtriage.judges.llm.estimate import EstimatingJudge
from ragtriage.judges.llm.judge import LLMJudge
from ragtriage.judges.protocol import Call, Failed, Judge, Question, Verdict
from ragtriage.llm.account import Account
from ragtriage.llm.rounds import rounds

_KINDS = (WRITING, *CHECKS)
_PASSES = 3
MOST_QUESTIONS = 5000


class Dropped(NamedTuple):
    why: str
    question: str = ""
    reason: str = ""


@dataclass
class GoldenSet:
    """A draft whose writing or checking `failed` is neither kept nor dropped."""

    wanted: int
    kept: list[Draft] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    failed: list[Failed] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)


class Maker:
    def __init__(self, corpus: Corpus, questions: int, seed: int) -> None:
        if not 1 <= questions <= MOST_QUESTIONS:
            raise UserError(f"Ask for 1 to {MOST_QUESTIONS:,} questions, not {questions:,}.")
        self._passages, self._seed = passages_of(corpus.texts), seed
        if not self._passages:
            raise UserError("The documents have no sentence to ask about.")
        self._index = Index(self._passages)
        self._wanted = kinds_wanted(questions, len({one.source for one in self._passages}))
        self._name = digest([corpus.texts, questions, seed])

    def make(self, writer: JudgeSettings, cache: Path) -> GoldenSet:
        if not writer.batch.is_used:
            return self._passes(LLMJudge(writer, Cache(cache), kinds=_KINDS))
        folder = writer.batch.folder or cache / "batches" / digest([self._name, writer.shaping()])
        paid: list[Call] = []
        for batch in rounds(Account(writer, "judge", None), folder, writer.batch.submit):
            made = self._passes(LLMJudge(writer, Cache(cache), batch=batch, kinds=_KINDS))
            if batch.pending:
                paid += (call for call in made.calls if not call.failed)
        if not writer.batch.folder:
            shutil.rmtree(folder, ignore_errors=True)
        made.calls[:0] = paid
        return made

    def estimate(self, writer: JudgeSettings, cache: Path) -> list[Call]:
        """The calls up to the first pass that is not cached, since that decides what more is needed."""
        return self._passes(EstimatingJudge(writer, Cache(cache), kinds=_KINDS), is_dry=True).calls

    def _passes(self, model: Judge, is_dry: bool = False) -> GoldenSet:
        made = GoldenSet(len(self._wanted))
        planner = Planner(self._passages, self._index, self._seed)
        kinds = self._wanted
        for _ in range(_PASSES):
            written = _asked(model, list(map(planner.task, kinds)), made, "Writing", is_dry)
            drafts = [one for one in written if isinstance(one, Draft)]
            declined = (one for one in written if not isinstance(one, Draft | Failed))
            made.dropped += (Dropped("nothing_to_ask") for _ in declined)
            self._sift(model, _told_apart(drafts) if is_dry else drafts, made, is_dry)
            is_guessed = is_dry and not all(call.cached for call in made.calls)
            is_awaited = any(failure.reason == "awaited" for failure in made.failed)
            # Twice what is missing, since some of these will be dropped too.
            kinds = list(self._missing(made).elements()) * 2
            if is_guessed or is_awaited or not kinds:
                break
        return made

    def _sift(self, model: Judge, drafts: list[Draft], made: GoldenSet, is_dry: bool) -> None:
        checks = [dict(checks_of(draft, self._index)) for draft in drafts]
        asked = [check for its in checks for check in its.values()]
        verdicts = iter(_asked(model, asked, made, "Checking", is_dry))
        missing = self._missing(made)
        for draft, its in zip(drafts, checks, strict=True):
            found = {why: next(verdicts) for why in its}
            faults = [
                Dropped(why, draft.question, verdict.reason)
                for why, verdict in found.items()
                if isinstance(verdict, Checked) and not verdict.passed
            ]
            if faults:
                made.dropped.append(faults[0])
            elif not all(isinstance(verdict, Checked) for verdict in found.values()):
                continue
            elif twin := next((one for one in made.kept if is_near_duplicate(draft, one)), None):
                made.dropped.append(Dropped("duplicate", draft.question, twin.question))
            elif missing[draft.task.kind]:
                missing[draft.task.kind] -= 1
                made.kept.append(draft)
            else:
                made.dropped.append(Dropped("spare", draft.question))

    def _missing(self, made: GoldenSet) -> Counter[str]:
        return Counter(self._wanted) - Counter(draft.task.kind for draft in made.kept)


def _told_apart(drafts: list[Draft]) -> list[Draft]:
    """A dry run's stand-ins are all alike, and their checks would count as one request."""
    return [
        draft
        if all(call.cached for call in draft.calls)
        else replace(draft, question=f"{draft.question} {number}")
        for number, draft in enumerate(drafts)
    ]


def _asked(
    model: Judge, questions: Sequence[Question], made: GoldenSet, label: str, is_dry: bool
) -> list[Verdict]:
    verdicts = []
    with nullcontext(lambda done: None) if is_dry else progress(label, len(questions)) as advance:
        for verdict in model.judge(questions):
            verdicts.append(verdict)
            advance(1)
    made.calls += (call for verdict in verdicts for call in verdict.calls)
    made.failed += (verdict for verdict in verdicts if isinstance(verdict, Failed))
    return verdicts
