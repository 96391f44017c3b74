"""Whether a run is worse than its baseline, or under its floors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path

import polars as pl

from ragtriage.analysis.baseline import Baseline
from ragtriage.analysis.diagnosis import diagnoses_of
from ragtriage.analysis.falls import CHECKS, FLOOR
from ragtriage.analysis.intervals import ROUNDING
from ragtriage.analysis.labelled_baseline import relabelled
from ragtriage.analysis.labelling import labels_around, with_labels
from ragtriage.analysis.outcomes import PASS_RATE, Outcomes, outcomes_of
from ragtriage.analysis.overruling import with_corrected_scores
from ragtriage.analysis.pairing import paired
from ragtriage.analysis.regressions import LEAST_OVERLAP, Regressions, regressions
from ragtriage.base.errors import UserError
from ragtriage.metrics.composites import COMPOSITES
from ragtriage.metrics.keyword_coverage import missing_keywords
from ragtriage.runs.label_store import as_table
from ragtriage.runs.labels import combined
from ragtriage.runs.results import Results
from ragtriage.samples.table import from_frame


@dataclass(frozen=True)
class Demands:
    """`metrics` narrows what is held to the baseline, and `minimums` are floors under means."""

    metrics: Sequence[str] = ()
    minimums: Mapping[str, float] = field(default_factory=dict)
    max_errors: int = 0
    require_keywords: bool = False
    min_overlap: float = LEAST_OVERLAP


@dataclass(frozen=True)
class Gated:
    """`checks` has a row for each figure that was held to the baseline or to a floor."""

    outcomes: Outcomes
    samples: pl.DataFrame
    diagnoses: pl.DataFrame
    checks: pl.DataFrame
    since_baseline: Regressions | None
    failed_calls: int
    demands: Demands
    lacking_keywords: dict[str, list[str]]
    labelled: int  # items on which people overrule the judge

    @property
    def too_many_errors(self) -> bool:
        return self.failed_calls > self.demands.max_errors

    @property
    def passed(self) -> bool:
        return bool(self.checks["passed"].all()) and not (
            self.too_many_errors or self.lacking_keywords
        )


def run_gate(
    run: Results, baseline: Baseline | None, demands: Demands, path: Path = Path("baseline.json")
) -> Gated:
    """`path` is the baseline's file, for the advice on making it anew."""
    if not 0 <= demands.min_overlap <= 1:
        raise UserError(f"--min-overlap is a share from 0 to 1, not {demands.min_overlap}.")
    if baseline is None and demands.metrics:
        raise UserError("--metrics chooses what to hold to a baseline: give one with --baseline.")
    # The run's own come last, since a baseline's labels lack their text.
    labels = combined([as_table(baseline.labels if baseline else []), labels_around(run)])
    run = with_labels(run, labels)
    baseline = baseline and relabelled(baseline, labels, run)
    pairs = baseline and paired(baseline.marks, run.samples, baseline.format_version)
    added = pairs.left_out.get("added", []) if pairs else []
    diagnoses, failed = diagnoses_of(run), _failed_calls(run, added)
    outcomes = outcomes_of(diagnoses, run.samples)
    checks, found = _floors(with_corrected_scores(run), outcomes, demands.minimums), None
    if baseline and pairs:
        errors_allowed = failed <= demands.max_errors
        found = regressions(
            run, baseline, path, pairs, demands.metrics, demands.min_overlap, errors_allowed
        )
        checks = pl.concat([found.checks, checks])
    if checks.is_empty() and not demands.require_keywords and failed <= demands.max_errors:
        raise UserError(
            "There is nothing to gate: the baseline has no score or pass that the gated metrics could lose."
            if baseline
            else "There is nothing to gate. Give a --baseline, or a floor such as --min pass_rate=0.8."
        )
    lacking = _lacking_keywords(run) if demands.require_keywords else {}
    labelled = 0 if baseline and not baseline.diagnosed else len(run.rulings)
    return Gated(
        outcomes, run.samples, diagnoses, checks, found, failed, demands, lacking, labelled
    )


def _failed_calls(run: Results, added: list[str]) -> int:
    """One failed request, or one failed generation, counts once however many rows it cost.

    Items that were added since the baseline do not count.
    """
    failed = set(run.calls.filter("failed")["id"])
    errors = run.scores.filter(
        pl.col("status") == "error",
        ~pl.col("metric").is_in(list(COMPOSITES)),
        ~pl.col("id").is_in(added),
    )
    events: set[object] = set()
    for row in errors.iter_rows(named=True):
        source = None if row["reason"] == "generation_failed" else row["metric"]
        events.update(failed.intersection(row["call_ids"]) or [(row["id"], source)])
    return len(events)


def _floors(run: Results, outcomes: Outcomes, minimums: Mapping[str, float]) -> pl.DataFrame:
    """A floor stands in the place of the baseline. A metric with no score does not reach it."""
    rows: list[tuple[object, ...]] = []
    for name, least in minimums.items():
        if not (isinstance(least, Real) and 0 <= least <= 1):
            raise UserError(f"A floor is a number from 0 to 1, and that of {name} is {least!r}.")
        mean: float | None
        if name == PASS_RATE:
            mean, items = outcomes.pass_rate, outcomes.items
        elif name in run.metrics:
            scores = run.scores.filter(metric=name)["score"].drop_nulls().to_numpy()
            mean, items = float(scores.mean()) if len(scores) else None, len(scores)
        else:
            raise UserError(
                f"The run has no metric {name}. A floor is under one of: "
                f"{', '.join([PASS_RATE, *run.metrics])}."
            )
        fall = None if mean is None else least - mean
        passed = fall is not None and fall <= ROUNDING
        rows.append((name, FLOOR, least, mean, 0.0, items, passed, fall, False))
    return pl.DataFrame(rows, schema=CHECKS, orient="row")


def _lacking_keywords(run: Results) -> dict[str, list[str]]:
    required = [sample for sample in from_frame(run.samples) if sample.keywords]
    if not required:
        raise UserError("--require-keywords was given, but no item has keywords.")
    return {sample.id: words for sample in required if (words := missing_keywords(sample))}
