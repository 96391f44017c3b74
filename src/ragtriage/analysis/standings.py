"""Which of several runs is best, and which are tied with it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import polars as pl

from ragtriage.analysis import expenses
from ragtriage.analysis.intervals import ROUNDING, difference_interval, questions_to_settle
from ragtriage.analysis.lineup import Lineup
from ragtriage.analysis.measures import means, measures_of, without_credit_for_inventions
from ragtriage.analysis.naming import Names
from ragtriage.analysis.outcomes import PASS_RATE, counted
from ragtriage.base.errors import UserError

BEST, TIED, WORSE = "best", "tied", "worse"
_PLACES = {
    "standing": pl.String,
    **dict.fromkeys(("behind", "behind_low", "behind_high"), pl.Float64),
    "more_questions": pl.Int64,
}


@dataclass(frozen=True)
class Standings:
    """`runs` has one row a run, the best first, and `means` one for each run and measure. They are
    ranked `by` one measure, on the `ranked_items` that have it in every run."""

    by: str
    runs: pl.DataFrame
    means: pl.DataFrame
    causes: pl.DataFrame
    ranked_items: int

    def of(self, standing: str) -> list[dict[str, Any]]:
        return self.runs.filter(standing=standing).to_dicts()


def standings(lineup: Lineup, names: Names, by: str | None = None) -> Standings:
    by, known = by or PASS_RATE, [PASS_RATE, *lineup.metrics]
    if by not in known:
        raise UserError(f"The runs cannot be ranked by {by}. They all have: {', '.join(known)}.")
    rows, all_means, causes, ranked = [], [], [], {}
    for number, (run, letter) in enumerate(zip(lineup.runs, names.letters, strict=True)):
        diagnoses = lineup.rows_of(number, lineup.diagnoses[number])
        measures = lineup.rows_of(number, measures_of(run, lineup.diagnoses[number]))
        ranked[letter] = without_credit_for_inventions(measures, run.records)[by]
        outcomes = counted(diagnoses)
        rows.append(
            {"pass": outcomes.passed, "fail": outcomes.failed, "unsure": outcomes.unsure}
            | expenses.expenses(run, lineup.ids[number])
        )
        all_means.append(means(measures, known).select(pl.lit(letter).alias("run"), pl.all()))
        causes.append(diagnoses.select("cause", run=pl.lit(letter)))
    scores = pl.DataFrame(ranked).with_columns(lineup.items["group"]).drop_nulls()
    if scores.is_empty():
        raise UserError(
            f"The runs cannot be ranked by {by}: no item has that score in all of them."
        )
    runs = pl.concat(
        [
            pl.DataFrame({"run": names.letters, "name": names.full}),
            pl.concat(
                means(scores.select("group", pl.col(letter).alias(by)), [by])
                for letter in names.letters
            ).select("mean", "ci_low", "ci_high"),
            places(scores.drop("group"), scores["group"]),
            pl.DataFrame(rows, schema_overrides=expenses.SCHEMA),
        ],
        how="horizontal",
    )
    return Standings(
        by,
        runs.sort(pl.col("standing") != BEST, "behind", maintain_order=True),
        pl.concat(all_means),
        pl.concat(causes).group_by("run", "cause", maintain_order=True).len("items"),
        scores.height,
    )


def places(scores: pl.DataFrame, questions: pl.Series) -> pl.DataFrame:
    """A row for each column of `scores`: how far it is behind the one with the highest mean.

    It is the sole winner if it beats every other, allowing for that many comparisons. Failing that,
    any run might have come out on top, so one is called worse only allowing for every pair of runs.
    """
    best = max(scores.iter_columns(), key=lambda run: round(float(run.sum()) / ROUNDING))
    gaps = {run.name: best - run for run in scores.iter_columns() if run.name != best.name}
    against_the_best = max(1, len(gaps) / 2)  # only the lower end of each interval matters
    for comparisons in (against_the_best, scores.width * len(gaps) / 2):
        found = {run: difference_interval(gap, questions, comparisons) for run, gap in gaps.items()}
        worse = [run for run, (low, _) in found.items() if low is not None and low > ROUNDING]
        if len(worse) == len(gaps):
            break
    rows: dict[str, tuple[Any, ...]] = {best.name: (BEST, 0.0, None, None, None)}
    for run, gap in gaps.items():
        more = None if run in worse else questions_to_settle(gap, questions, against_the_best)
        rows[run] = (WORSE if run in worse else TIED, gap.mean(), *found[run], more)
    return pl.DataFrame([rows[run] for run in scores.columns], schema=_PLACES, orient="row")
