"""A run beside its baseline: what has fallen, and in which items."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from ragtriage.analysis import rules
from ragtriage.analysis.baseline import Baseline
from ragtriage.analysis.causes import with_harm
from ragtriage.analysis.diagnosis import diagnose
from ragtriage.analysis.falls import CLEAN, Series, falls
from ragtriage.analysis.intervals import ROUNDING, question_numbers
from ragtriage.analysis.inventions import FAITHFULNESS, loses_credit
from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.analysis.overruling import with_corrected_scores
from ragtriage.analysis.pairing import Pairs
from ragtriage.analysis.rebuilding import how_to_rebuild
from ragtriage.analysis.scales import off_scale
from ragtriage.base.errors import UserError
from ragtriage.runs.results import Results
from ragtriage.samples.conversations import groups

LEAST_OVERLAP = 0.8
_STOPPED = {"id": pl.String, "cause_before": pl.String}
_FALLEN = {"id": pl.String, "metric": pl.String, "before": pl.Float64, "now": pl.Float64}


@dataclass(frozen=True)
class Regressions:
    """`stopped` has the items that passed and no longer do, the most harmful first. `fallen` has
    the scores that fell, in the metrics that failed a check. `no_outcomes` says why the outcomes
    were not gated, if they were not, and `new_metrics` are those that the baseline lacks."""

    checks: pl.DataFrame
    stopped: pl.DataFrame
    fallen: pl.DataFrame
    left_out: dict[str, list[str]]
    no_outcomes: str | None
    new_metrics: list[str]


def regressions(
    run: Results,
    baseline: Baseline,
    path: Path,
    pairs: Pairs,
    named: Sequence[str],
    min_overlap: float,
    errors_allowed: bool,
) -> Regressions:
    by_default = [name for name, record in baseline.metrics.items() if record.traits.gated]
    gated = [name for name in named if name != PASS_RATE] if named else by_default
    behind_outcomes = [n for n, r in baseline.metrics.items() if r.traits.subject == "system"]
    needed = [name for name in behind_outcomes if name in by_default]
    no_outcomes = _why_no_outcomes(baseline, named, needed)
    _check_comparable(run, baseline, path, [*gated, *([] if no_outcomes else needed)])
    _check_overlap(pairs, len(baseline.items), min_overlap)

    items = groups(run.samples).filter(pl.col("id").is_in(list(pairs.earlier)))
    # A baseline of format 1 does not know its answers, so no label can apply to both sides.
    scored = with_corrected_scores(run) if baseline.diagnosed else run
    series = [_series(scored, baseline, name, items, pairs) for name in dict.fromkeys(gated)]
    passes, stopped = None, pl.DataFrame(schema=_STOPPED)
    if baseline.diagnosed and not no_outcomes:
        found = diagnose(run.only(behind_outcomes), baseline.diagnosed.limits)
        found = with_harm(items.join(found, on="id", maintain_order="left"))
        passes = _passes(run, baseline, found, pairs, errors_allowed)
        stopped = _stopped(baseline, found, pairs, passes)
    checks = falls(series, passes, question_numbers(items["group"]))
    return Regressions(
        checks,
        stopped,
        _fallen(run, items["id"], series, checks),
        pairs.left_out,
        no_outcomes,
        [name for name in run.about("system") if name not in baseline.metrics],
    )


def _why_no_outcomes(baseline: Baseline, named: Sequence[str], needed: list[str]) -> str | None:
    if baseline.diagnosed is None or baseline.diagnosed.version != rules.VERSION:
        why = "the baseline is from an earlier release. Make it again from the same runs."
        if PASS_RATE in named:
            raise UserError(f"Outcomes cannot be gated: {why}")
        return why
    if named and PASS_RATE not in named and not set(needed) <= set(named):
        return f"--metrics leaves out some metrics that they rest on. Add {PASS_RATE} to it."
    return None


def _check_comparable(run: Results, baseline: Baseline, path: Path, metrics: list[str]) -> None:
    for name in metrics:
        if name not in run.metrics or name not in baseline.metrics:
            lacking = "baseline" if name in run.metrics else "run"
            raise UserError(
                f"The {lacking} has no metric {name}. Score it, or choose others with --metrics."
            )
    if not (unlike := off_scale(baseline.metrics, run.records, metrics)):
        return
    name, difference = next(iter(unlike.items()))
    lines = [f"The run and the baseline are not comparable: for {name}, {difference}."]
    if alike := ",".join(name for name in dict.fromkeys(metrics) if name not in unlike):
        folder = shlex.quote(os.path.relpath(run.read_from)) if run.read_from else "RUN"
        command = f"ragtriage gate {folder} --baseline {shlex.quote(str(path))} --metrics {alike}"
        lines += ["The other metrics can still be gated:", f"  {command}"]
    raise UserError("\n".join([*lines, *how_to_rebuild(baseline, path, run)]))


def _check_overlap(pairs: Pairs, in_baseline: int, least: float) -> None:
    if (shared := len(pairs.earlier)) and shared >= least * in_baseline - ROUNDING:
        return
    why = "; ".join(
        f"{len(ids):,} {why}, such as {ids[0]}"
        for why, ids in pairs.left_out.items()
        if why != "added"
    )
    remedy = "make a new baseline, or lower --min-overlap" if shared else "make a new baseline"
    needed = f"{least:.0%}" if least else "some"
    raise UserError(
        f"The run has only {shared:,} of the baseline's {in_baseline:,} items, and the gate needs "
        f"{needed} of them ({why}). Run the whole set. If it has changed, {remedy}."
    )


def _series(
    run: Results, baseline: Baseline, name: str, items: pl.DataFrame, pairs: Pairs
) -> Series:
    """Rows that are errors are left to --max-errors and to the outcomes."""
    rows = items.join(run.scores.filter(metric=name), on="id", maintain_order="left")
    before = [baseline.items[pairs.earlier[id]].scores[name] for id in rows["id"]]
    record = run.records[name]
    return Series(
        name,
        np.array(before, dtype=float),
        rows["score"].to_numpy(),
        (rows["status"] == "error").to_numpy(),
        exact=record.scale.judge is None and record.source is None,
        loses_credit=loses_credit(name, record),
    )


def _passes(
    run: Results, baseline: Baseline, found: pl.DataFrame, pairs: Pairs, errors_allowed: bool
) -> Series:
    """--max-errors excuses the items that it allows for, unless they fail for another reason too."""
    before = [baseline.items[pairs.earlier[id]].outcomes for id in found["id"]]
    errored = found["id"].is_in(run.scores.filter(status="error")["id"].implode())
    for_that_alone = (found["outcome"] == "unsure") | (found["cause"] == "crashed")
    return Series(
        PASS_RATE,
        (np.array(before) == "pass").astype(float),
        (found["outcome"] == "pass").to_numpy().astype(float),
        (errored & for_that_alone).to_numpy() & errors_allowed,
    )


def _stopped(baseline: Baseline, found: pl.DataFrame, pairs: Pairs, passes: Series) -> pl.DataFrame:
    """Among equally harmful items, those that always passed come first."""
    steadiness = passes.before.mean(axis=1)
    stopped = found.with_columns(steadiness=steadiness).filter(
        (steadiness > 0) & (passes.now == 0) & ~passes.excused
    )
    earlier = (baseline.items[pairs.earlier[id]] for id in stopped["id"])
    before = pl.Series(
        [item.causes[item.outcomes.index("pass")] for item in earlier], dtype=pl.String
    )
    ranked = stopped.with_columns(cause_before=before).sort(
        "rank", -pl.col("steadiness"), maintain_order=True
    )
    return ranked.select("id", "cause_before", "outcome", "cause", "worst", "evidence")


def _fallen(
    run: Results, ids: pl.Series, series: list[Series], checks: pl.DataFrame
) -> pl.DataFrame:
    """What failed by inventions alone is laid to the fall of faithfulness."""
    failed = checks.filter(~pl.col("passed")).select(
        metric=pl.when("by_inventions").then(pl.lit(FAITHFULNESS)).otherwise("metric"),
        check=pl.when("by_inventions").then(pl.lit(CLEAN)).otherwise("check"),
    )
    tables = [pl.DataFrame(schema=_FALLEN)]
    for one in (one for one in series if one.metric in failed["metric"]):
        before = pl.DataFrame(one.before, orient="row").fill_nan(None).mean_horizontal()
        table = pl.DataFrame({"id": ids, "metric": one.metric, "before": before, "now": one.now})
        # An answer that made no claim was as clean as one whose claims were all supported.
        kinds = set(failed.filter(metric=one.metric)["check"])
        fall = pl.col("before").fill_null(float(CLEAN in kinds))
        fall -= pl.col("now").fill_null(float(kinds == {CLEAN}))
        table = table.fill_nan(None).filter(~one.excused)
        table = table.filter(
            fall > ROUNDING, pl.any_horizontal(pl.col("before", "now").is_not_null())
        )
        tables.append(table.sort(fall, descending=True, maintain_order=True))
    explanations = run.scores.select("id", "metric", "explanation")
    tables.sort(key=lambda table: FAITHFULNESS not in table["metric"])  # the most harmful first
    return pl.concat(tables).join(explanations, on=["id", "metric"], maintain_order="left")
