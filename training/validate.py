"""Measure the local judge on rows, and on whole sets, that it was not trained on.

It uses the folds that training.train left in the work folder, and rewrites the figures that
reports quote.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

import ragtriage
from ragtriage.base.files import write_text
from ragtriage.judges.local.judge import LocalJudge
from ragtriage.judges.local.profile import Profiles, shipped_profiles
from ragtriage.judges.local.setup import MEASURED
from training.calibration import calibrated
from training.figures import Figure, figure
from training.public import FAITHFULNESS, group_of
from training.record import renewed
from training.rows import SPLITS, Split, lines_of
from training.workshop import Workshop


class Measure(NamedTuple):
    """Each metric is held against the label beside it."""

    set: str
    labels: dict[str, str]


def _own(*metrics: str) -> dict[str, str]:
    return {metric: metric for metric in metrics}


# A row of expertqa is one sentence with all that it cites, and one of clapnq has one passage.
_ALSO = {"expertqa": {"citation_precision": "strict_faithfulness"}}
_OF_A_PASSAGE = dict.fromkeys(("retrieval_coverage", "retrieval_relevance"), "retrieval_coverage")
_OF_A_TURN = _own("strict_faithfulness", "answer_completeness", "answer_relevance")
MEASURES = [
    *(Measure(name, _own("strict_faithfulness") | _ALSO.get(name, {})) for name in FAITHFULNESS),
    Measure("mtrag", _OF_A_TURN),
    Measure("evouna", _own("factual_correctness")),
    Measure("clapnq", _OF_A_PASSAGE),
    Measure("nomiracl", _own("retrieval_coverage")),
]


def validate(workshop: Workshop) -> list[Figure]:
    judges = {
        split: Profiles(*(calibrated(workshop, language, split) for language in Profiles._fields))
        for split in SPLITS
    }
    # Every row of a set is first met by one job, so that no two jobs read the same text.
    jobs = [(measure, split) for measure in _measures(workshop) for split in SPLITS]
    jobs.sort(key=lambda job: not job[1].leaves_out(job[0].set))
    figures = []
    if jobs:  # no public set has claims in other languages
        scored = pl.concat(workshop.each(_scored, ((workshop, m, s, judges[s]) for m, s in jobs)))
        scored.write_parquet(workshop.work / "scored.parquet")
        figures = list(_figures(scored))
    write_text(workshop.work / "figures.json", json.dumps(figures, indent=1))
    _record(figures)
    return figures


def _measures(workshop: Workshop) -> Iterator[Measure]:
    for name, labels in MEASURES:
        if own := {one: label for one, label in labels.items() if workshop.measures(name, one)}:
            yield Measure(name, own)


def _scored(workshop: Workshop, measure: Measure, split: Split, profiles: Profiles) -> pl.DataFrame:
    """The rows that the split keeps apart, scored as a user's would be."""
    lines = lines_of(workshop.data / f"{measure.set}.jsonl")
    lines = [line for line in lines if split.keeps_apart(measure.set, group_of(line))]
    judge = LocalJudge(profiles, workshop.cache, infer=workshop.store.infer)
    scores = ragtriage.evaluate(lines, list(measure.labels), judge).scores
    labels = pl.DataFrame(
        {
            "id": str(line["id"]),
            "metric": metric,
            "group": group_of(line),
            "language": line.get("language", "en"),
            "label": float(line[f"label_{label}"]),
        }
        for line in lines
        for metric, label in measure.labels.items()
    )
    return labels.join(scores.drop("call_ids"), on=["id", "metric"]).with_columns(
        set=pl.lit(measure.set),
        is_left_out=split.leaves_out(measure.set),
    )


def _figures(scored: pl.DataFrame) -> Iterator[Figure]:
    keys = ["set", "metric", "is_left_out"]
    for values, rows in scored.group_by(keys, maintain_order=True):
        about = dict(zip(keys, values, strict=True))
        languages = rows.partition_by("language", maintain_order=True)
        if len(languages) > 1:
            yield about | {"language": "all"} | figure(rows)
        yield from (about | {"language": own["language"][0]} | figure(own) for own in languages)


def _record(figures: list[Figure]) -> None:
    quoted = [
        {key: value for key, value in one.items() if key != "is_left_out"}
        for one in figures
        if one["is_left_out"] and one["language"] != "all"
    ]
    record = renewed(json.loads(MEASURED.read_bytes()), quoted, shipped_profiles())
    write_text(MEASURED, json.dumps(record, indent=1) + "\n")
