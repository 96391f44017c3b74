"""Several judges on the same samples: what each says, where they agree, and what each catches."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import polars as pl

from ragtriage.analysis.agreement import kappa, rank_correlation
from ragtriage.analysis.diagnosis import diagnose
from ragtriage.analysis.expenses import times
from ragtriage.analysis.intervals import share_interval
from ragtriage.analysis.lineup import shared_metrics
from ragtriage.analysis.measures import means, measures_of, with_groups
from ragtriage.analysis.naming import Names, names_of
from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.analysis.pairing import marks_of
from ragtriage.analysis.statistics import latency
from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.config.settings import Diagnosis
from ragtriage.runs.results import Results
from ragtriage.runs.setups import scoring_of

_TOTALS = ("requests", "prompt_tokens", "completion_tokens", "cost")
_FRACTIONS = ("mean", "ci_low", "ci_high", "kappa", "spearman", "mean_gap", "cost")
_TYPES = dict.fromkeys((*_FRACTIONS, "median_seconds", "slow_seconds"), pl.Float64)
Named = tuple[str, Results]


@dataclass(frozen=True)
class JudgesCompared:
    """Each table names a judge by its letter. `detection` is None where no sample has a variant."""

    names: Names
    judges: pl.DataFrame
    means: pl.DataFrame
    agreement: pl.DataFrame
    correlations: pl.DataFrame
    detection: pl.DataFrame | None
    titles: dict[str, str]
    items: int
    left_out: int
    unshared: list[str]


def compare_judges(named: Sequence[Named]) -> JudgesCompared:
    """Runs of one judge on different samples, as with two seeds, count together."""
    metrics, unshared = shared_metrics([run for _, run in named])
    judges = _by_judge(named, metrics)
    if len(judges) < 2:
        raise UserError("These runs have the same judge, so there are no judges to compare.")
    names = names_of(
        [" and ".join(name for name, _ in runs) for runs in judges],
        [scoring_of(runs[0][1]) for runs in judges],
    )
    limits = named[0][1].settings.diagnosis
    judged = [
        pl.concat(_verdicts(run, metrics, limits) for _, run in runs).unique(
            "_item", keep="first", maintain_order=True
        )
        for runs in judges
    ]
    common = _common_items(judged)
    rows = {
        letter: common.join(table, on="_item", maintain_order="left")
        for letter, table in zip(names.letters, judged, strict=True)
    }
    pairs = list(combinations(rows, 2))
    summaries = (_summary(table, runs) for table, runs in zip(rows.values(), judges, strict=True))
    return JudgesCompared(
        names,
        _table([{"run": letter} | one for letter, one in zip(rows, summaries, strict=True)]),
        pl.concat(
            means(table, [PASS_RATE, *metrics]).select(pl.lit(letter).alias("run"), pl.all())
            for letter, table in rows.items()
        ),
        _table([{"a": a, "b": b} | _agreement(rows[a], rows[b]) for a, b in pairs]),
        _table(
            [
                {"a": a, "b": b, "metric": metric} | _correlation(rows[a][metric], rows[b][metric])
                for a, b in pairs
                for metric in metrics
            ]
        ),
        _detection(rows),
        named[0][1].titles,
        common.height,
        pl.concat(table["_item"] for table in judged).n_unique() - common.height,
        unshared,
    )


def _by_judge(named: Sequence[Named], metrics: Sequence[str]) -> list[list[Named]]:
    """A judge's second run on the very same samples is another draw, and stands apart."""
    judges: dict[tuple[str, int], list[Named]] = defaultdict(list)
    seen: Counter[tuple[str, str]] = Counter()
    for name, run in named:
        judge = digest([scoring_of(run), [run.records[one].scale.model_dump() for one in metrics]])
        samples = digest(sorted(_items(run)))
        judges[judge, seen[judge, samples]].append((name, run))
        seen[judge, samples] += 1
    return list(judges.values())


def _items(run: Results) -> list[str]:
    return [digest([id, marks]) for id, marks in marks_of(run.samples).items()]


def _verdicts(run: Results, metrics: Sequence[str], limits: Diagnosis) -> pl.DataFrame:
    """By the judge alone: people's labels would hide how the judges differ. Beside the metrics,
    whose names users choose, the other columns begin with an underscore."""
    diagnoses = diagnose(run.only(metrics), limits, by_the_judge_alone=True)
    seconds = latency(run).filter(system="ragtriage").select("id", _seconds="seconds")
    if not run.has_times:
        seconds = seconds.clear()
    return (
        run.samples.select("id", _variant="variant", _item=pl.Series(_items(run)))
        .join(diagnoses.select("id", _outcome="outcome"), on="id", maintain_order="left")
        .join(seconds, on="id", how="left", maintain_order="left")
        .join(with_groups(measures_of(run, diagnoses), run), on="id", maintain_order="left")
        .select("id", "group", "^_.*$", PASS_RATE, *metrics)
    )


def _common_items(judged: Sequence[pl.DataFrame]) -> pl.DataFrame:
    common, ids = judged[0].select("id", "_item"), set(judged[0]["id"])
    for table in judged[1:]:
        common = common.join(table, on="_item", how="semi", maintain_order="left")
        ids &= set(table["id"])
    if changed := sorted(ids - set(common["id"])):
        raise UserError(
            f"Judges are compared on the same samples, and the item {changed[0]} is not the same in "
            "these runs. Score one frozen file with each judge."
        )
    if common.is_empty():
        raise UserError("Judges are compared on the same samples, and these runs share no item.")
    return common.drop("id")


def _summary(rows: pl.DataFrame, runs: Sequence[Named]) -> dict[str, Any]:
    """What is spent is for one item with an empty cache, over all that the judge scored."""
    totals = [run.manifest["totals"]["cold"] for _, run in runs]
    items = sum(run.samples.height for _, run in runs)
    spent = {name: [total[name] for total in totals] for name in _TOTALS}
    return {
        **{one: (rows["_outcome"] == one).sum() for one in ("pass", "fail", "unsure")},
        "errors": sum(run.errors for _, run in runs),
        **times(rows["_seconds"]),
        **{name: None if None in each else sum(each) / items for name, each in spent.items()},
    }


def _agreement(a: pl.DataFrame, b: pl.DataFrame) -> dict[str, Any]:
    """Two judges that are both unsure have not agreed on anything."""
    is_sure = (a["_outcome"] != "unsure") & (b["_outcome"] != "unsure")
    fails_a, fails_b = (side["_outcome"].filter(is_sure) == "fail" for side in (a, b))
    found = {"both_sure": is_sure.sum(), **_share(fails_a == fails_b, a["group"].filter(is_sure))}
    return found | {
        "kappa": kappa(fails_a.to_numpy(), fails_b.to_numpy()),
        "only_a_fails": (fails_a & ~fails_b).sum(),
        "only_b_fails": (fails_b & ~fails_a).sum(),
    }


def _correlation(a: pl.Series, b: pl.Series) -> dict[str, Any]:
    both = pl.DataFrame({"a": a, "b": b}).drop_nulls()
    return {
        "n": both.height,
        "spearman": rank_correlation(both["a"], both["b"]),
        "mean_gap": (both["a"] - both["b"]).abs().mean(),
    }


def _detection(rows: dict[str, pl.DataFrame]) -> pl.DataFrame | None:
    """The share of each variant that a judge fails."""
    found = [
        {"run": letter, "variant": variant, "items": part.height}
        | {one: (part["_outcome"] == one).sum() for one in ("fail", "unsure")}
        | _share(part["_outcome"] == "fail", part["group"])
        for letter, table in rows.items()
        for (variant,), part in table.drop_nulls("_variant").group_by(
            "_variant", maintain_order=True
        )
    ]
    return _table(found) if found else None


def _share(holds: pl.Series, questions: pl.Series) -> dict[str, Any]:
    low, high = share_interval(holds, questions) if len(holds) else (None, None)
    return {"mean": holds.mean(), "ci_low": low, "ci_high": high}


def _table(rows: list[dict[str, Any]]) -> pl.DataFrame:
    types = {name: kind for name, kind in _TYPES.items() if name in rows[0]}
    return pl.DataFrame(rows, schema_overrides=types, infer_schema_length=None)
