"""Runs of one scale, set side by side on the items and the metrics that they all have."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from ragtriage.analysis.causes import with_harm
from ragtriage.analysis.diagnosis import diagnose
from ragtriage.analysis.labelling import labels_around, with_labels
from ragtriage.analysis.pairing import made_ids, marks_of, paired_marks
from ragtriage.analysis.scales import check_scales
from ragtriage.base.errors import UserError
from ragtriage.base.messages import ByDoor
from ragtriage.runs.results import Results
from ragtriage.samples.conversations import groups


@dataclass(frozen=True)
class Lineup:
    """`runs` are whole, with people's labels. An item is known by its id in the last run: `items`
    has that `id` and its `group`, and `ids` what each run calls those items, in the same order."""

    runs: list[Results]
    metrics: list[str]
    unshared: list[str]
    items: pl.DataFrame
    ids: list[pl.Series]
    diagnoses: list[pl.DataFrame]
    left_out: dict[str, list[str]]

    def rows_of(self, run: int, table: pl.DataFrame) -> pl.DataFrame:
        """The rows of one of that run's tables, for the common items, with their ids and groups."""
        own = self.items.with_columns(own=self.ids[run])
        joined = own.join(table, left_on="own", right_on="id", maintain_order="left_right")
        return joined.drop("own")


def line_up(runs: Sequence[Results]) -> Lineup:
    metrics, unshared = shared_metrics(runs)
    for run in runs[1:]:
        try:
            check_scales(runs[0].records, run.records, metrics)
        except UserError as refusal:
            how = ByDoor("with --judges", "by choosing “Judges”", library="with judges=True")
            raise UserError(refusal, " Or compare the judges, ", how, ".") from None
    labels = labels_around(*runs)
    runs = [with_labels(run, labels) for run in runs]
    last, made = marks_of(runs[-1].samples), made_ids(runs[-1].samples)
    pairs = [paired_marks(marks_of(run.samples), last, made) for run in runs[:-1]]
    common = [id for id in last if all(id in one.earlier for one in pairs)]
    if not common:
        raise UserError(
            "The runs are not comparable: they share no item with the same id, question and labels."
        )
    left_out: dict[str, list[str]] = {}
    for why, ids in (entry for one in pairs for entry in one.left_out.items()):
        why = why if len(runs) == 2 else "they are not the same in every run"
        left_out[why] = list(dict.fromkeys([*left_out.get(why, ()), *ids]))
    items = pl.DataFrame({"id": common}).join(
        groups(runs[-1].samples), on="id", maintain_order="left"
    )
    own_ids = [pl.Series([one.earlier[id] for id in common]) for one in pairs]
    # Diagnosed afresh, by the same limits and on the shared metrics, so a shift is the system's.
    limits = runs[0].settings.diagnosis
    diagnoses = [with_harm(diagnose(run.only(metrics), limits)) for run in runs]
    return Lineup(runs, metrics, unshared, items, [*own_ids, items["id"]], diagnoses, left_out)


def shared_metrics(runs: Sequence[Results]) -> tuple[list[str], list[str]]:
    """Those that every run has, and the others."""
    shared = [metric for metric in runs[0].metrics if all(metric in run.metrics for run in runs)]
    if not shared:
        raise UserError("The runs are not comparable: they have no metric in common.")
    return shared, sorted({metric for run in runs for metric in run.metrics} - set(shared))
