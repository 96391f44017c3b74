"""A baseline under the labels that the gate also applies to the run."""

from __future__ import annotations

import polars as pl

from ragtriage.analysis.baseline import Baseline, Item
from ragtriage.analysis.diagnosis import diagnose
from ragtriage.analysis.overruling import corrected_scores
from ragtriage.config.settings import Diagnosis, Settings
from ragtriage.runs.label_store import as_table
from ragtriage.runs.labels import contents
from ragtriage.runs.results import Results
from ragtriage.runs.rulings import Ruling, deciding_marks, rulings_by_content
from ragtriage.scoring.records import Records


def relabelled(baseline: Baseline, labels: pl.DataFrame, run: Results) -> Baseline:
    """`run` already has the labels. Where it has the very same answer, both sides get its outcome."""
    if baseline.diagnosed is None or labels.is_empty():
        return baseline
    records, limits = baseline.metrics, baseline.diagnosed.limits
    then, now = (
        rulings_by_content(one, records, limits) for one in (as_table(baseline.labels), labels)
    )
    labelled = run.of_items(run.rulings).only(records)
    diagnosed = diagnose(labelled, limits).join(contents(labelled.samples), on="id")
    same = {
        content: rest for content, *rest in diagnosed["content", "outcome", "cause"].iter_rows()
    }
    baseline = baseline.model_copy(deep=True)
    for item in baseline.items.values():
        for number, content in enumerate(item.contents):
            if ruling := now.get(content):
                if content in same:
                    item.outcomes[number], item.causes[number] = same[content]
                elif ruling != then.get(content):
                    _decide(item, number, ruling, records, limits)
                _correct(item, number, ruling, records, run.settings)
    return baseline


def _decide(item: Item, number: int, ruling: Ruling, records: Records, limits: Diagnosis) -> None:
    """A baseline lacks the evidence for a new diagnosis, but knows what kept each item from passing."""
    marks = deciding_marks(records, limits)
    labels = {name: ruling.label(name, records, item.judged_in(number)) for name in marks}
    good = {name for name, label in labels.items() if label is not None and label >= marks[name]}
    newly_bad = [
        name
        for name, label in labels.items()
        if label is not None and name not in good
        if (score := item.scores[name][number]) is None or score >= marks[name]
    ]
    obstacles = item.obstacles[number] if item.obstacles else None
    if ruling.is_right is False or (newly_bad and not ruling.is_right):
        item.outcomes[number] = "fail"
    elif ruling.is_right or (obstacles and good >= set(obstacles)):
        item.outcomes[number], item.causes[number] = "pass", "ok"


def _correct(item: Item, number: int, ruling: Ruling, records: Records, settings: Settings) -> None:
    scores = {name: own[number] for name, own in item.scores.items()}
    found = corrected_scores(scores, ruling, item.judged_in(number), records, settings)
    for name, score in found.items():
        item.scores[name][number] = score
