"""What runs can teach a judge: for an item and a metric, whether it should pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from ragtriage.analysis.item import Item
from ragtriage.analysis.labelling import labels_around, with_labels
from ragtriage.analysis.labels import labels_of
from ragtriage.analysis.overruling import as_judged, judged_by
from ragtriage.metrics.base import Metric
from ragtriage.metrics.registry import BUILT_IN
from ragtriage.metrics.rules import asked_together, rule_metrics
from ragtriage.runs.results import Results
from ragtriage.runs.rulings import OF_CLAIMS, Ruling
from ragtriage.samples.conversations import groups
from ragtriage.samples.digests import content
from ragtriage.samples.sample import Sample


@dataclass(frozen=True)
class Lesson:
    """`is_good` is None where people labelled only some of its claims. `mark` is the metric's pass
    mark. Lessons of one `group` share a question or a conversation."""

    sample: Sample
    metric: Metric
    mark: float
    group: str
    is_good: bool | None
    by_a_person: bool
    ruling: Ruling = field(default_factory=Ruling)


def lessons_in(runs: Sequence[Results]) -> list[Lesson]:
    """One for each content and metric. A person's word comes before an LLM's, and then the later run's."""
    labels = labels_around(*runs)
    found = [lesson for run in runs for lesson in _lessons(with_labels(run, labels))]
    found.sort(key=lambda lesson: lesson.by_a_person)
    return list({(content(one.sample), one.metric.name): one for one in found}.values())


def _lessons(run: Results) -> Iterator[Lesson]:
    known = BUILT_IN | rule_metrics(run.settings.rules)
    ours = [name for name in run.metrics if name in known and not run.records[name].source]
    metrics = [metric for metric in asked_together([known[name] for name in ours]) if metric.asks]
    measuring = {
        (id, m): label for id, m, label in labels_of(run)["id", "metric", "label"].iter_rows()
    }
    by_an_llm = run.scores.filter(judged_by() == "llm", pl.col("status") == "ok")
    taught = {(id, m): score for id, m, score in by_an_llm["id", "metric", "score"].iter_rows()}
    group_of, limits = dict(groups(run.samples)["id", "group"].iter_rows()), run.settings.diagnosis
    for sample, rows in run.items():
        item, ruling = Item(sample, rows, run, limits), run.rulings.get(sample.id, Ruling())
        for metric in metrics:
            if sample.generation_error is not None or metric.missing(sample):
                continue
            key, mark = (sample.id, metric.name), metric.traits.pass_mark(limits)
            label = ruling.label(metric.name, run.records, as_judged(item))
            label = measuring.get(key) if label is None else label
            by_a_person = label is not None or (metric.name == OF_CLAIMS and bool(ruling.claims))
            label = label if by_a_person else taught.get(key)
            if by_a_person or label is not None:
                is_good = None if label is None else label >= mark
                yield Lesson(
                    sample, metric, mark, str(group_of[sample.id]), is_good, by_a_person, ruling
                )
