"""Whether a run is worse than its baseline."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ragtriage.analysis.baseline import Baseline
from ragtriage.analysis.comparable import check_scales, fingerprints, paired, scales
from ragtriage.analysis.intervals import ROUNDING, Floats, question_numbers
from ragtriage.analysis.tolerance import spread, tolerances, varies
from ragtriage.base.errors import UserError
from ragtriage.metrics.composites import COMPOSITES
from ragtriage.metrics.keyword_coverage import missing_keywords
from ragtriage.metrics.registry import BUILT_IN
from ragtriage.runs.results import Results
from ragtriage.samples.table import from_frame

_CHECKS: dict[str, Any] = {
    "metric": pl.String,
    "check": pl.String,
    **dict.fromkeys(("baseline", "now", "tolerance"), pl.Float64),
    "n": pl.Int64,
    "passed": pl.Boolean,
}


@dataclass(frozen=True)
class Series:
    """One metric on the shared items: a column for each baseline run, and NaN for no score."""

    metric: str
    before: Floats
    now: Floats
    question: NDArray[np.int64]

    def where(self, kept: NDArray[np.bool_]) -> Series:
        return Series(self.metric, self.before[kept], self.now[kept], self.question[kept])


class _Check(NamedTuple):
    name: str
    on: Series
    may_vary: bool


@dataclass(frozen=True)
class Outcome:
    checks: pl.DataFrame
    failures: list[str]
    left_out: dict[str, list[str]]


def run_gate(
    run: Results,
    baseline: Baseline,
    metrics: Sequence[str] | None,
    minimums: Mapping[str, float],
    max_errors: int,
    require_keywords: bool,
) -> Outcome:
    gated = list(metrics or filter(_gated_by_default, baseline.metrics))
    for metric in [*gated, *minimums]:
        if metric not in run.metrics or (metric in gated and metric not in baseline.metrics):
            lacking = "baseline" if metric in run.metrics else "run"
            raise UserError(
                f"The {lacking} has no metric {metric}. Score it, or choose others with --metrics."
            )
    check_scales(baseline.metrics, scales(run), gated)
    same, left_out = paired(
        {id: item.fingerprint for id, item in baseline.items.items()}, fingerprints(run)
    )
    checks = drops([_series(run, baseline, metric, same) for metric in gated])
    if checks.is_empty() and not (minimums or require_keywords or run.errors):
        raise UserError("There is nothing to gate: no gated metric has a score in the baseline.")
    failures = [_described(row) for row in checks.filter(~pl.col("passed")).iter_rows(named=True)]
    for metric, least in minimums.items():
        scores = run.scores.filter(metric=metric)["score"].drop_nulls().to_numpy()
        if not len(scores) or scores.mean() < least - ROUNDING:
            found = f"{scores.mean():.3f}" if len(scores) else "without a score"
            failures.append(f"{metric} is {found}, and must be at least {least}.")
    if (failed := failed_calls(run)) > max_errors:
        failures.append(f"{failed} calls failed, and --max-errors is {max_errors}.")
    return Outcome(checks, failures + (_keywords(run) if require_keywords else []), left_out)


def drops(series: Sequence[Series]) -> pl.DataFrame:
    """Two checks a metric: its mean on the items scored then and now, and the share with a score.

    So an item that turns into a refusal leaves both means, and lowers the share.
    """
    noisy = any(varies(one.before) for one in series)
    checks = [check for one in series for check in _checks(one, noisy)]
    limits = tolerances([spread(c.on.before, c.on.question, c.may_vary) for c in checks])
    rows = []
    for (name, on, _), limit in zip(checks, limits, strict=True):
        before, now = float(np.nanmean(on.before, axis=1).mean()), float(on.now.mean())
        passed = before - now <= limit + ROUNDING
        rows.append((on.metric, name, before, now, limit, len(on.now), passed))
    return pl.DataFrame(rows, schema=_CHECKS, orient="row")


def _checks(one: Series, noisy: bool) -> Iterator[_Check]:
    """If any metric varies between runs, every judged one may, even where none was seen to."""
    had, has = ~np.isnan(one.before), ~np.isnan(one.now)
    ever = had.sum(axis=1) > 0
    if (both := ever & has).any():
        exact = one.metric in BUILT_IN and not BUILT_IN[one.metric].judged
        yield _Check("mean", one.where(both), varies(one.before) if exact else noisy)
    if ever.any():
        scored = replace(one, before=had.astype(float), now=has.astype(float))
        # Where having a score is steady, a new one must not make up for one that was lost.
        flickers = varies(scored.before)
        yield _Check("share scored", scored.where(ever | flickers), flickers)


def failed_calls(run: Results) -> int:
    """One failed request, or one failed generation, counts once however many rows it cost."""
    failed = set(run.calls.filter("failed")["id"])
    errors = run.scores.filter(
        pl.col("status") == "error", ~pl.col("metric").is_in(list(COMPOSITES))
    )
    events: set[object] = set()
    for row in errors.iter_rows(named=True):
        source = None if row["reason"] == "generation_failed" else row["metric"]
        events.update(failed.intersection(row["call_ids"]) or [(row["id"], source)])
    return len(events)


def _gated_by_default(metric: str) -> bool:
    return not (metric.endswith("answer_relevancy") or metric.startswith("calibration_"))


def _series(run: Results, baseline: Baseline, metric: str, same: list[str]) -> Series:
    """Rows that are errors are left to --max-errors."""
    rows = run.scores.filter(
        pl.col("metric") == metric, pl.col("status") != "error", pl.col("id").is_in(same)
    )
    rows = rows.select("id", "score").join(
        run.samples.select("id", "question_id"), on="id", maintain_order="left"
    )
    before = np.array([baseline.items[id].scores[metric] for id in rows["id"]], dtype=float)
    question = question_numbers(rows["question_id"])
    return Series(
        metric, before.reshape(-1, len(baseline.runs)), rows["score"].to_numpy(), question
    )


def _described(check: dict[str, Any]) -> str:
    metric = check["metric"]
    what = metric if check["check"] == "mean" else f"The share of items with a {metric} score"
    return (
        f"{what} fell from {check['baseline']:.3f} to {check['now']:.3f}, by more than its "
        f"tolerance of {check['tolerance']:.3f}."
    )


def _keywords(run: Results) -> list[str]:
    required = [sample for sample in from_frame(run.samples) if sample.keywords]
    if not required:
        raise UserError("--require-keywords was given, but no item has keywords.")
    lacking = {sample.id: missing_keywords(sample) for sample in required}
    return [f"Item {id} lacks: {', '.join(words)}." for id, words in lacking.items() if words]
