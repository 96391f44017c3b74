"""What `compare --judges` says."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import polars as pl

from ragtriage.analysis.judges_compared import JudgesCompared
from ragtriage.analysis.measures import with_pass_rate
from ragtriage.report import comparison_figures as figures
from ragtriage.report.across_runs import (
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
    number,
    titled,
)

_MOST_PAIRS_DRAWN = 6
_TAKEN = {
    "median_seconds": "Median seconds",
    "slow_seconds": "95th percentile",
    "requests": "Calls",
    "prompt_tokens": "Prompt tokens",
    "completion_tokens": "Completion tokens",
    "cost": "Cost",
}


def judges_report(found: JudgesCompared) -> Document:
    titles, labels = with_pass_rate(found.titles), found.names.labels
    draw = partial(
        figures.dots, titled(found.means, titles), "metric", labels, "Mean, with its 95% interval"
    )
    means: list[Block] = [
        means_table(found.means, titles, labels),
        Figure("means", "Each judge's means.", draw),
    ]
    sections = [
        Section("The judges", [_judges(found), *settings_that_differ(found.names, "Judge")]),
        Section("Means", means),
        Section("Agreement", [_agreement(found), *_correlations(found)]),
    ]
    if found.detection is not None:
        sections.append(Section("Detection of each variant", _detection(found.detection, labels)))
    return Document("ragtriage comparison of judges", list(_lead(found)), sections)


def _lead(found: JudgesCompared) -> Iterator[Block]:
    yield Headline(f"{found.judges.height} judges on the same {counted(found.items, 'item')}")
    labels = found.names.labels
    for pair in found.agreement.drop_nulls("mean").sort("mean").head(1).iter_rows(named=True):
        opening = f"{labels[pair['a']]} and {labels[pair['b']]}"
        opening += " differ most. They" if found.agreement.height > 1 else ""
        yield (
            f"{opening} give the same outcome to {pair['mean']:.0%} of the "
            f"{counted(pair['both_sure'], 'item')} that both are sure of."
        )
    yield (
        "Agreement is not truth, and a higher mean shows only a milder judge. “ragtriage audit” "
        "measures a judge against people's labels, which play no part here."
    )
    if erring := [f"{run} ({n:,})" for run, n in found.judges["run", "errors"].iter_rows() if n]:
        yield Notice(f"Some checks ended in an error for {listed(erring)}. They have no score.")
    if found.left_out:
        yield Notice(
            f"Left out, as not every judge scored them: {counted(found.left_out, 'item')}."
        )
    yield from not_compared(found.unshared)


def _judges(found: JudgesCompared) -> Table:
    judges = found.judges
    shown = pl.DataFrame(
        {
            "Judge": list(found.names.labels.values()),
            **{name.title(): judges[name] for name in ("pass", "fail", "unsure")},
            **amounts(judges, _TAKEN),
        }
    )
    caption = (
        "Outcomes, and what one item took with an empty cache. Seconds are the service time of its "
        "calls, without queueing. Replies that came in a batch have no times."
    )
    return Table(shown, caption, "judges", judges)


def _agreement(found: JudgesCompared) -> Table:
    shown = pl.DataFrame(
        {
            "Judges": f"{pair['a']} and {pair['b']}",
            "Both sure": pair["both_sure"],
            "Same outcome": with_interval(pair),
            "Kappa": number(pair["kappa"]),
            "Only the first fails": pair["only_a_fails"],
            "Only the second fails": pair["only_b_fails"],
        }
        for pair in found.agreement.iter_rows(named=True)
    )
    caption = (
        "On the items that both judges pass or fail, with a 95% interval. Cohen's kappa is 0 for the "
        "agreement that chance would give, and 1 for full agreement."
    )
    return Table(shown, caption, "agreement", found.agreement.rename({"mean": "same_outcome"}))


def _correlations(found: JudgesCompared) -> list[Block]:
    long = titled(found.correlations, found.titles).with_columns(
        run=pl.format("{} and {}", "a", "b"), mean="spearman"
    )
    cells = [f"{number(rho)} ({n})" for rho, n in long["spearman", "n"].iter_rows()]
    shown = long.with_columns(cell=pl.Series(cells)).pivot("run", index="metric", values="cell")
    caption = (
        "Spearman's ρ between two judges' scores (items that both scored). It is a dash where one "
        "judge gave every item the same score."
    )
    table = Table(shown.rename({"metric": "Metric"}), caption, "spearman", found.correlations)
    if len(pairs := shown.columns[1:]) > _MOST_PAIRS_DRAWN:
        return [table]
    least = min([0.0, *long["mean"].drop_nulls()])
    labels = {pair: pair for pair in pairs}
    draw = partial(figures.dots, long, "metric", labels, "Spearman's ρ", least=least)
    return [table, Figure("spearman", "How alike the judges rank the items.", draw)]


def _detection(detection: pl.DataFrame, labels: dict[str, str]) -> list[Block]:
    cells = [
        f"{row['fail']} of {row['items']}" + f" ({row['unsure']} unsure)" * bool(row["unsure"])
        for row in detection.iter_rows(named=True)
    ]
    shown = detection.with_columns(pl.col("run").replace(labels), cell=pl.Series(cells)).pivot(
        "run", index="variant", values="cell"
    )
    caption = (
        "The answers of each variant that a judge fails. Where a variant has no flaw, as the "
        "benchmark's ideal has none, those are false alarms."
    )
    title = "Answers that fail, with the 95% interval"
    draw = partial(figures.dots, detection, "variant", labels, title, as_shares=True)
    data = detection.rename({"mean": "share_failed"})
    return [
        Table(shown.rename({"variant": "Variant"}), caption, "detection", data),
        Figure("detection", "The share of each variant that each judge fails.", draw),
    ]
