"""Rules in plain words. Each is a metric named rule_<name>, and an item's rules share one question."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.rules import RULES, RulesQuestion
from ragtriage.metrics.base import Judged, Metric, Score, Traits, cited
from ragtriage.metrics.questions import answer_of
from ragtriage.samples.conversations import asked
from ragtriage.samples.sample import Sample

_READY = {
    "conciseness": (
        "The answer has no padding: it does not repeat itself, restate the question at length, or "
        "add detail that the user has no use for."
    ),
    "coherence": (
        "The answer hangs together: its parts come in a sensible order, each follows from or fits "
        "with the others, and none contradicts another."
    ),
}


def rule_metrics(rules: Mapping[str, str]) -> dict[str, Metric]:
    """By the metric's name."""
    metrics = (
        _rule(name, text, Traits(fails_below=1, cause="broke_rule")) for name, text in rules.items()
    )
    return {metric.name: metric for metric in metrics}


def asked_together(metrics: Sequence[Metric]) -> list[Metric]:
    """The same metrics, of which each rule now asks about them all."""
    rules = tuple(sorted({metric.rule for metric in metrics if metric.rule}))
    return [
        replace(metric, function=partial(_kept, metric.rule, rules)) if metric.rule else metric
        for metric in metrics
    ]


def _rule(name: str, text: str, traits: Traits) -> Metric:
    return Metric(
        name=f"rule_{name}",
        description=text,
        needs=("answer",),
        asks=(RULES,),
        traits=traits.model_copy(update={"title": f"rule: {name.replace('_', ' ')}"}),
        rule=text,
        function=partial(_kept, text, (text,)),
    )


def _kept(rule: str, rules: tuple[str, ...], sample: Sample, scoring: Scoring) -> Judged:
    if not (answer := answer_of(sample)):
        return Score.not_applicable("empty_answer", "The answer is empty.")
    question, history = asked(sample.question, sample.history)
    verdict = yield RulesQuestion(question, answer, rules, history=history)
    kept, span, reason = verdict.rulings[rules.index(rule)]
    details = {"rule": rule, "verdict": kept, "span": cited(span), "reason": reason}
    if kept == "not_applicable":
        return Score.not_applicable("rule_does_not_apply", reason, rule=rule, verdict=kept)
    where = f" It says: “{span.text}”" if span and kept == "fail" else ""
    return Score(float(kept == "pass"), f"{reason}{where}".strip(), details)


_ONLY_WHEN_NAMED = Traits(
    fails_below=1,
    cause="broke_rule",
    only_when_named="It is a ready rule, so it runs only when named.",
)
READY_RULES = [_rule(name, text, _ONLY_WHEN_NAMED) for name, text in _READY.items()]
