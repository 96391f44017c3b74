"""Measure what `ragtriage fit` and the cascade gain on sets that the local judge never saw.

It uses what training.train and benchmarks.local_judge left in the work folder.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from ragtriage.analysis.fitting import trial
from ragtriage.analysis.fitting.heads import Labelled, rows_of
from ragtriage.analysis.fitting.lessons import Lesson
from ragtriage.config.composing import load_settings
from ragtriage.judges.local.judge import LocalJudge
from ragtriage.judges.local.profile import Profiles
from ragtriage.metrics.registry import BUILT_IN
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.runs.preparing import prepare
from ragtriage.samples.reading.loading import load_samples
from ragtriage.samples.table import from_frame
from ragtriage.scoring.cascade import chosen, if_all_were_sent
from ragtriage.scoring.inline import Recipe
from training.calibration import calibrated
from training.public import FAITHFULNESS, group_of
from training.rows import SPLITS, lines_of
from training.workshop import Workshop, arguments, workshop_from

_SETS = {
    **dict.fromkeys(FAITHFULNESS, "strict_faithfulness"),
    "evouna": "factual_correctness",
    **dict.fromkeys(("clapnq", "nomiracl"), "retrieval_coverage"),
}
_LABELS = 100
_DRAWS = 40
_SHARES = (0, 0.1, 0.2, 0.3, 0.35, 0.5, 0.75, 1)


def labelled_rows(workshop: Workshop, name: str) -> Labelled:
    """Those of the decision that most of the set's rows rest on, by the judge that left it out."""
    [split] = (split for split in SPLITS if split.leaves_out(name))
    profiles = Profiles(*(calibrated(workshop, language, split) for language in Profiles._fields))
    judge = LocalJudge(profiles, workshop.cache, infer=workshop.store.infer)
    settings, metric = load_settings({"dataset": "file"}), BUILT_IN[_SETS[name]]
    lines, mark = (
        lines_of(workshop.data / f"{name}.jsonl"),
        metric.traits.pass_mark(settings.diagnosis),
    )
    lessons = [
        Lesson(sample, metric, mark, group_of(line), line[f"label_{metric.name}"] == 1, True)
        for sample, line in zip(
            from_frame(load_samples(lines, settings.dataset)[0]), lines, strict=True
        )
    ]
    found = rows_of(lessons, judge, settings.scoring, lambda rows: None)
    language, decision = most = max(found, key=lambda decision: len(found[decision]))
    return Labelled(found[most], getattr(profiles, language).weights[decision])


def gain(workshop: Workshop, name: str) -> dict[str, Any]:
    """Each draw fits on the labels of some questions, as the command would, and is tested on the rest."""
    labelled, rng, draws = labelled_rows(workshop, name), np.random.default_rng(0), []
    groups = np.array([row.lesson.group for row in labelled.rows])
    for _ in range(_DRAWS):
        place = {group: n for n, group in enumerate(rng.permutation(np.unique(groups)))}
        given = np.zeros(len(groups), dtype=bool)
        given[np.argsort([place[group] for group in groups], kind="stable")[:_LABELS]] = True
        known, rest = labelled.only(given), labelled.only(~np.isin(groups, groups[given]))
        is_used = known.tried().result == trial.USED
        weights = (labelled.shipped, known.refitted() if is_used else labelled.shipped)
        draws.append(
            [*(trial.balanced_accuracy(rest.is_good, rest.passes(w)) for w in weights), is_used]
        )
    before, after, used = 100 * np.array(draws).T
    return {
        "set": name,
        "rows": len(groups),
        "before": before.mean(),
        "after": after.mean(),
        "gain": (after - before).mean(),
        "worst draw": (after - before).min(),
        "% of draws used": used.mean(),
    }


def curve(workshop: Workshop) -> Iterator[dict[str, Any]]:
    """People's labels stand in for the LLM, in one run of all the sets."""
    lines = [
        line | {"id": f"{name}/{line['id']}"}
        for name in FAITHFULNESS
        for line in lines_of(workshop.data / f"{name}.jsonl")
    ]
    job = prepare(lines, [strict_faithfulness], "cascade")
    asked = if_all_were_sent(
        job.samples, Recipe(job.metrics, job.settings.scoring, job.judge, job.cache)
    )
    scored = pl.read_parquet(workshop.work / "scored.parquet")
    scored = scored.filter(pl.col("set").is_in(FAITHFULNESS), metric=strict_faithfulness.name)
    scored = scored.with_columns(id=pl.format("{}/{}", "set", "id"))
    for share in _SHARES:
        row: dict[str, Any] = {"judge.share": share}
        for (is_left_out,), local in scored.sort("is_left_out", descending=True).group_by(
            "is_left_out", maintain_order=True
        ):
            sent, _ = chosen(local, asked, job.metrics, share, job.settings.judge.sample)
            ids = [id for id, _ in sent]
            is_good, is_sent = (local["label"] == 1).to_numpy(), local["id"].is_in(ids).to_numpy()
            passes = np.where(is_sent, is_good, (local["score"].fill_null(1) == 1).to_numpy())
            requests = (
                asked.scores.filter(pl.col("id").is_in(ids))["call_ids"].explode().drop_nulls()
            )
            name = "left out" if is_left_out else "cross-validated"
            row[name] = 100 * trial.balanced_accuracy(is_good, passes)
            row[f"% of requests, {name}"] = 100 * requests.n_unique() / asked.calls.height
        yield row


def main(workshop: Workshop) -> None:
    sets = [name for name, metric in _SETS.items() if workshop.measures(name, metric)]
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=2):
        gains = pl.DataFrame(workshop.each(gain, ((workshop, name) for name in sets)))
        print(gains, f"The mean gain is {gains['gain'].mean()!s:.4}.", sep="\n")
        if workshop.measures(FAITHFULNESS[0], strict_faithfulness.name):
            print(pl.DataFrame(curve(workshop), infer_schema_length=None))


if __name__ == "__main__":
    main(workshop_from(arguments(__doc__).parse_args()))
