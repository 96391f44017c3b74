"""What `compare` says of which run is best."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import polars as pl

from ragtriage.analysis.causes import CAUSES
from ragtriage.analysis.expenses import common_cost
from ragtriage.analysis.intervals import FEWEST_QUESTIONS
from ragtriage.analysis.lineup import Lineup
from ragtriage.analysis.measures import with_pass_rate
from ragtriage.analysis.naming import Names
from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.analysis.standings import BEST, TIED, WORSE, Standings
from ragtriage.report import comparison_figures as figures
from ragtriage.report.across_runs import (
    amount,
    amounts,
    listed,
    means_table,
    not_compared,
    settings_that_differ,
    with_interval,
)
from ragtriage.report.document import (
    Block,
    Document,
    Figure,
    Headline,
    Notice,
    Section,
    Table,
    counted,
    interval,
    label,
    number,
)
from ragtriage.report.gate_report import left_out
from ragtriage.report.lead import unconfirmed_refusals

_EXPENSES = {
    "median_seconds": "Median seconds",
    "slow_seconds": "95th percentile",
    "cost": "Cost",
    "tokens": "Tokens",
    "characters_retrieved": "Characters retrieved",
    "judging_cost": "Cost of judging the run",
}
_LEAST = {
    "cost": "costs least, at {} an answer",
    "tokens": "uses the fewest tokens, {} an answer",
    "characters_retrieved": "retrieves the least text, {} characters an answer",
}


def standings_report(lineup: Lineup, names: Names, found: Standings) -> Document:
    [best], titles = found.of(BEST), with_pass_rate(lineup.runs[0].titles)
    opening = (
        f"{best['run']} has the highest " if found.of(TIED) else f"{best['run']} has the best "
    )
    measure = "pass rate" if found.by == PASS_RATE else "score"
    lead: list[Block] = [
        Headline(f"{opening}{measure} of {len(names.letters)} runs: {with_interval(best)}"),
        f"{best['run']} is {best['name']}. The runs are compared on {counted(lineup.items.height, 'item')}.",
        *verdict(lineup, names, found),
        *cautions(lineup, names),
    ]
    sections = [
        Section("Ranking", _ranking(names, found, titles[found.by])),
        Section("Settings that differ", settings_that_differ(names)),
        latency_and_cost(lineup, names, found),
        Section("Means", [means_table(found.means, titles, names.labels)]),
        Section("Causes", [_causes(found, names)]),
    ]
    return Document("ragtriage comparison", lead, sections)


def verdict(lineup: Lineup, names: Names, found: Standings) -> Iterator[str]:
    [best], tied, labels = found.of(BEST), found.of(TIED), names.labels
    measure = "the pass rate" if found.by == PASS_RATE else found.by
    if found.ranked_items < lineup.items.height:
        yield f"Only the {counted(found.ranked_items, 'item')} with {measure} in every run are ranked."
    if not tied:
        yield f"{labels[best['run']]} is best on {measure}, by more than noise."
        return
    others = listed(run["run"] for run in tied)
    if tied[0]["behind_low"] is None:
        yield (
            f"No run can be called best: that takes at least {FEWEST_QUESTIONS} questions, and a "
            "whole conversation counts as one."
        )
    else:
        are = "is" if len(tied) == 1 else "are"
        yield f"On {measure}, {others} {are} tied with {labels[best['run']]}: the gap may be noise."
    if parted := [run for run in tied if run["more_questions"]]:
        hardest = max(run["more_questions"] for run in parted)
        yield (
            f"If {best['run']} is really as far ahead as it looks, about {_rounded(hardest):,} more "
            f"questions would tell it from {listed(run['run'] for run in parted)}."
        )
    if level := [run["run"] for run in tied if not run["more_questions"]]:
        yield f"{listed([best['run'], *level])} are so level that more questions may never part them."
    leaders = found.runs.filter(pl.col("standing") != WORSE)
    if (cost := common_cost(leaders)) and leaders[cost].n_unique() > 1:
        cheapest = leaders.sort(cost, maintain_order=True).row(0, named=True)
        least = _LEAST[cost].format(amount(cheapest[cost]))
        yield f"Of the tied runs, {labels[cheapest['run']]} {least}."


def cautions(lineup: Lineup, names: Names) -> Iterator[Block]:
    """What can make a run look better or worse than its system is."""
    runs = dict(zip(names.letters, lineup.runs, strict=True))
    if erring := [f"{letter} ({run.errors:,})" for letter, run in runs.items() if run.errors]:
        yield Notice(
            f"Some checks ended in an error in {listed(erring)}. Their items cannot pass, so retry them "
            "before you choose."
        )
    for (letter, run), diagnoses in zip(runs.items(), lineup.diagnoses, strict=True):
        yield from (
            Notice(f"In {letter}, {s}") for s in unconfirmed_refusals(diagnoses, run.samples)
        )
    if len({run.settings.diagnosis for run in lineup.runs}) > 1:
        yield Notice("The settings of diagnosis differ. Those of A decide every outcome here.")
    yield from not_compared(lineup.unshared)
    yield from left_out(lineup.left_out)


def latency_and_cost(lineup: Lineup, names: Names, found: Standings) -> Section:
    runs, measure = found.runs, with_pass_rate(lineup.runs[0].titles)[found.by]
    in_order = pl.DataFrame({"run": names.letters}).join(runs, on="run", maintain_order="left")
    if not (columns := amounts(in_order, _EXPENSES)):
        return Section("Latency and cost", ["No run records its system's latency or cost."])
    caption = (
        "What the system took for one answer. A figure is shown only where every answer of the run "
        "reported it."
    )
    shown = pl.DataFrame({"Run": list(names.labels.values()), **columns})
    data = in_order.select("run", "name", *_EXPENSES)
    blocks: list[Block] = [Table(shown, caption, "latency_and_cost", data)]
    known = (name for name in (common_cost(runs), "median_seconds") if name)
    costs = {
        name: f"{_EXPENSES[name]} for an answer" for name in known if not runs[name].has_nulls()
    }
    if costs:
        caption = (
            "Quality against cost, with 95% intervals. Up and to the left is better. A dotted line "
            "joins the runs that no other beats on both."
        )
        draw = partial(figures.quality_against_cost, runs, costs, measure)
        blocks.append(Figure("quality_against_cost", caption, draw))
    return Section("Latency and cost", blocks)


def _ranking(names: Names, found: Standings, measure: str) -> list[Block]:
    shown = pl.DataFrame(
        {
            "Run": names.labels[run["run"]],
            measure: with_interval(run),
            "Standing": "highest"
            if run["standing"] == BEST and found.of(TIED)
            else run["standing"],
            "Behind by": "–" if run["standing"] == BEST else _gap(run),
            "More questions": number(
                run["more_questions"] and f"{_rounded(run['more_questions']):,}"
            ),
            "Pass / fail / unsure": f"{run['pass']} / {run['fail']} / {run['unsure']}",
        }
        for run in found.runs.iter_rows(named=True)
    )
    caption = (
        "Each gap is paired by item, and its interval is widened to allow for the number of runs. A "
        "run is tied if that interval holds 0. More questions is how many would settle the tie four "
        "times in five, if the gap is real."
    )
    if found.by != PASS_RATE:
        caption += " An answer that is mostly invented earns no credit here."
    draw = partial(figures.ranking, found.runs, names.labels, measure)
    beside = (
        "Two runs can differ though their own intervals overlap, since the gap is paired by item."
    )
    return [Table(shown, caption, "ranking", found.runs), Figure("ranking", beside, draw)]


def _gap(run: dict[str, float | None]) -> str:
    known = (
        "" if run["behind_low"] is None else f" {interval(run['behind_low'], run['behind_high'])}"
    )
    return number(run["behind"]) + known


def _causes(found: Standings, names: Names) -> Table:
    counts = found.causes.pivot("run", index="cause", values="items").fill_null(0)
    counts = counts.sort(pl.col("cause").replace_strict(list(CAUSES), range(len(CAUSES))))
    shown = counts.select(pl.Series("Cause", list(map(label, counts["cause"]))), *names.letters)
    return Table(shown, "Items by primary cause, the most harmful first.", "causes", counts)


def _rounded(questions: int) -> int:
    """Up, to two digits: the estimate is not finer than that."""
    step = 10 ** max(0, len(str(questions)) - 2)
    return int(-(-questions // step) * step)
