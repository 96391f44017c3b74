"""A user's own judge."""

from __future__ import annotations

import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ragtriage.base.errors import UserError
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.protocol import Call, CannotJudge, Judge, Question, Verdict
from ragtriage.judges.setup import Identity, JudgeSetup


@dataclass(frozen=True)
class OwnSetup(JudgeSetup):
    """It is known by its class's name, and by its `version` attribute if it has one."""

    own: Judge | None = None  # a stored run knows of its judge, and does not have it

    decided_by = "custom"
    has_preset = False

    def start(self, cache: Path) -> Judge:
        if self.own is None:
            raise UserError(
                "This run had a judge of your own: call ragtriage.audit(run, judge=...)."
            )
        return _Timed(self.own)

    def identity(self, kinds: Sequence[Kind]) -> Identity:
        version = getattr(self.own, "version", None)
        known = {"version": version} if isinstance(version, str | int) else {}
        return {"name": self.settings.name, "model": self.settings.model, **known, "versions": {}}

    def own_code(self) -> object | None:
        return self.own


class _Timed:
    """Each batch's time is shared out among the verdicts that record no call."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    def judge(self, questions: Sequence[Question]) -> list[Verdict]:
        started = time.perf_counter()
        verdicts = list(self._judge.judge(questions))
        share = (time.perf_counter() - started) / len(questions)
        return [_timed(verdict, share) for verdict in verdicts]


def _timed(verdict: Verdict, seconds: float) -> Verdict:
    """What is no verdict at all is passed on, for the checks to refuse."""
    if not isinstance(verdict, Verdict) or isinstance(verdict, CannotJudge) or verdict.calls:
        return verdict
    return replace(verdict, calls=(Call(uuid.uuid4().hex, "custom", seconds, shared_time=True),))
