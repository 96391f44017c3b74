"""A user's judge, with each batch's time shared out among the verdicts that record no call."""

from __future__ import annotations

import time
import uuid
from collections.abc import Sequence
from dataclasses import replace

from ragtriage.judges.protocol import Call, CannotJudge, Judge, Question, Verdict


class Timed:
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
