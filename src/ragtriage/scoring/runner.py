"""Running metrics over one partition of samples, in step, so that the judge gets whole batches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ragtriage.base.errors import USER_CODE_FAILURES, UserError
from ragtriage.base.scrubbing import described
from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.registry import checked
from ragtriage.judges.protocol import Call, CannotJudge, DecidedBy, Failed, Judge, Question, Verdict
from ragtriage.metrics.base import Judged, Metric, Score, steps_of
from ragtriage.samples.sample import Sample
from ragtriage.scoring.tables import Row, Scored, calls_frame, score_row, scores_frame

Advance = Callable[[int], None]
RowKey = tuple[str, str]  # an id and a metric


@dataclass(slots=True)
class _Task:
    id: str
    metric: str
    steps: Judged
    call_ids: dict[str, None] = field(default_factory=dict)
    confidences: list[float] = field(default_factory=list)
    decided_by: DecidedBy = "code"
    row: Row = ()

    def advance(self, verdict: Verdict | None) -> Question | None:
        """The next question, or None when the row is ready."""
        try:
            outcome = self._outcome(verdict)
            if isinstance(outcome, Question):
                return outcome
            if not isinstance(outcome, Score):
                raise TypeError(f"it gave {outcome!r}, not a Score")
            self._finish(outcome)
        except USER_CODE_FAILURES as error:  # a user's metric costs only its row
            self._finish(Score.error("metric_failed", f"The metric failed: {described(error)}"))
        return None

    def note(self, verdict: Verdict, decided_by: DecidedBy) -> None:
        self.call_ids.update((call.id, None) for call in verdict.calls)
        self.decided_by = verdict.decided_by or decided_by
        if verdict.confidence is not None:
            self.confidences.append(verdict.confidence)

    def _finish(self, score: Score) -> None:
        if score.status == "ok" and score.confidence is None and self.confidences:
            score = replace(score, confidence=min(self.confidences))
        self.row = score_row(self.id, self.metric, score, self.call_ids, self.decided_by)

    def _outcome(self, verdict: Verdict | None) -> object:
        if isinstance(verdict, Failed):
            return Score.error(verdict.reason, verdict.explanation)
        if isinstance(verdict, CannotJudge):
            return Score.not_applicable(verdict.reason, verdict.explanation)
        try:
            return self.steps.send(verdict)
        except StopIteration as done:
            return done.value


def score_partition(
    samples: Sequence[Sample],
    metrics: Sequence[Metric],
    judge: Judge,
    decided_by: DecidedBy,
    scoring: Scoring,
    advance: Advance,
    only: Container[RowKey] | None = None,
) -> Scored:
    """The scores and the calls. There is one row for each sample and metric, whatever fails, or
    one for each of those in `only`."""
    pairs = [(s, m) for s in samples for m in metrics if only is None or (s.id, m.name) in only]
    tasks = [_Task(s.id, m.name, _steps(s, m, scoring)) for s, m in pairs]
    waiting: dict[Question, list[_Task]] = defaultdict(list)
    calls: list[Call] = []

    def step(group: list[_Task], verdict: Verdict | None) -> None:
        for task in group:
            if verdict:
                task.note(verdict, decided_by)
            if (question := task.advance(verdict)) is None:
                advance(1)
            else:
                waiting[question].append(task)

    step(tasks, None)
    while waiting:
        asked = dict(waiting)
        waiting.clear()
        for question, verdict in _verdicts(judge, list(asked)):
            calls += verdict.calls
            step(asked[question], verdict)
    return Scored(scores_frame([task.row for task in tasks]), calls_frame(calls))


def _steps(sample: Sample, metric: Metric, scoring: Scoring) -> Judged:
    if sample.generation_error is not None:
        return Score.error("generation_failed", f"The system failed: {sample.generation_error}")
    if missing := metric.missing(sample):
        return Score.not_applicable("missing_field", f"The item has no {' or '.join(missing)}.")
    return (yield from steps_of(metric, sample, scoring))


def _verdicts(judge: Judge, questions: list[Question]) -> Iterator[tuple[Question, Verdict]]:
    verdicts = judge.judge(questions)
    count = 0
    for count, verdict in enumerate(verdicts, 1):
        if count <= len(questions):
            yield questions[count - 1], checked(questions[count - 1], verdict)
    if count != len(questions):
        raise UserError(f"The judge gave {count} verdicts for {len(questions)} questions.")
