"""Calibrate the local judge, and measure it on rows and on whole sets that it was not trained on.

It trains the adapters again for each split. It rewrites the fitted weights in the package's
profiles, and the figures that reports quote.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

import ragtriage
from ragtriage.base.files import digest
from ragtriage.config.composing import load_settings
from ragtriage.judges.cache import Cache
from ragtriage.judges.factory import set_up
from ragtriage.judges.local.judge import LocalJudge
from ragtriage.judges.local.profile import Profile, Profiles, shipped_profiles
from ragtriage.judges.local.setup import MEASURED
from ragtriage.metrics.registry import resolve
from training import heads, inputs
from training.figures import Figure, figure
from training.public import FAITHFULNESS, group_of
from training.rows import SPLITS, Row, Split, lines_of
from training.train import ship
from training.workshop import Workshop, from_the_command_line

_SUPPORT = (("english", "support"),)
_MEETING = (("english", "meeting"), ("multilingual", "meeting"))


class Measure(NamedTuple):
    """`adapters` are those that its metrics use. A metric is held against the label beside it."""

    set: str
    adapters: tuple[tuple[str, str], ...]
    labels: dict[str, str]
    with_history: bool = True


def _own(*metrics: str) -> dict[str, str]:
    return {metric: metric for metric in metrics}


# A row of expertqa is one sentence with all that it cites, and one of clapnq has one passage.
_ALSO = {"expertqa": {"citation_precision": "strict_faithfulness"}}
_OF_A_PASSAGE = dict.fromkeys(("retrieval_coverage", "retrieval_relevance"), "retrieval_coverage")
_OF_A_TURN = _own("strict_faithfulness", "answer_completeness", "answer_relevance")
MEASURES = [
    *(Measure(s, _SUPPORT, _own("strict_faithfulness") | _ALSO.get(s, {})) for s in FAITHFULNESS),
    Measure("mtrag", (*_SUPPORT, _MEETING[0]), _OF_A_TURN),
    Measure("mtrag", _SUPPORT, _own("strict_faithfulness"), with_history=False),
    Measure("evouna", _SUPPORT, _own("factual_correctness")),
    Measure("clapnq", _MEETING[:1], _OF_A_PASSAGE),
    Measure("nomiracl", _MEETING, _own("retrieval_coverage")),
]


def validate(workshop: Workshop) -> None:
    workshop.prepare()
    wanted = [(*one, split) for m in MEASURES for split in SPLITS for one in m.adapters]
    workshop.train(dict.fromkeys(wanted))
    cases = _cases(workshop)
    for language, profile in _calibrated(shipped_profiles(), cases, Split())._asdict().items():
        ship(language, profile)
    jobs = [(m, split) for m in MEASURES for split in SPLITS]
    arguments = ((workshop, m, split, _profiles(workshop, m, split, cases)) for m, split in jobs)
    scored = pl.concat(workshop.each(_scored, arguments))
    scored.write_parquet(workshop.work / "scored.parquet")
    _record(list(_figures(scored)))


def _cases(workshop: Workshop) -> dict[str, list[heads.Case]]:
    """By profile. Each row is read by the adapters of the fold that kept it apart."""
    kinds = [
        ("english", heads.claim_cases, workshop.claim_rows(), ["support"]),
        *(
            (name, heads.passage_cases, workshop.passage_rows(), ["meeting"])
            for name in Profiles._fields
        ),
        *(
            (name, heads.answer_cases, workshop.answer_rows(), ["meeting"])
            for name in Profiles._fields
        ),
    ]
    jobs, languages = [], []
    for language, step, rows, tasks in kinds:
        for split in SPLITS:
            own = [row for row in rows if split.has_in_its_fold(row.set, row.group)]
            own = [row for row in own if _calibrates(language, row)]
            profile = workshop.profile(language, split, tasks)
            for start in range(0, len(own), 400):
                jobs.append((step, own[start : start + 400], profile, workshop.work))
                languages.append(language)
    cases: dict[str, list[heads.Case]] = {language: [] for language in Profiles._fields}
    for language, found in zip(languages, workshop.each(inputs.run, jobs), strict=True):
        cases[language] += found
    return cases


def _calibrates(language: str, row: Row) -> bool:
    """A quarter of the English rows is enough for the few multilingual weights."""
    if row.set == "nomiracl":
        return language != "english"
    return language == "english" or int(digest(row.group)[-4:], 16) % 4 == 0


def _calibrated(profiles: Profiles, cases: dict[str, list[heads.Case]], split: Split) -> Profiles:
    """No claims in other languages have people's labels, so those take the English weights."""

    def fit(language: str, profile: Profile) -> Profile:
        known = [one for one in cases[language] if not split.keeps_apart(one.set, one.group)]
        return heads.fitted(known, profile)

    english = fit("english", profiles.english)
    borrowed = profiles.multilingual.model_copy(update={"weights": english.weights})
    return Profiles(english, fit("multilingual", borrowed))


def _profiles(
    workshop: Workshop, measure: Measure, split: Split, cases: dict[str, list[heads.Case]]
) -> Profiles:
    adapted = (
        workshop.profile(
            language, split, [task for its, task in measure.adapters if its == language]
        )
        for language in Profiles._fields
    )
    return _calibrated(Profiles(*adapted), cases, split)


def _scored(workshop: Workshop, measure: Measure, split: Split, profiles: Profiles) -> pl.DataFrame:
    """The rows that the split keeps apart, scored as a user's would be."""
    lines = lines_of(workshop.data / f"{measure.set}.jsonl")
    lines = [line for line in lines if split.keeps_apart(measure.set, group_of(line))]
    items = lines if measure.with_history else [line | {"history": []} for line in lines]
    judge = LocalJudge(profiles, Cache(workshop.work / "cache"))
    scores = ragtriage.evaluate(items, list(measure.labels), judge).scores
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
    return labels.join(
        scores["id", "metric", "score", "confidence"], on=["id", "metric"]
    ).with_columns(
        set=pl.lit(measure.set),
        with_history=measure.with_history,
        is_left_out=split.leaves_out(measure.set),
    )


def _figures(scored: pl.DataFrame) -> Iterator[Figure]:
    keys = ["set", "metric", "with_history", "is_left_out"]
    for values, rows in scored.group_by(keys, maintain_order=True):
        about = dict(zip(keys, values, strict=True))
        languages = rows.partition_by("language", maintain_order=True)
        if len(languages) > 1:
            yield about | {"language": "all"} | figure(rows)
        yield from (about | {"language": own["language"][0]} | figure(own) for own in languages)


def _record(figures: list[Figure]) -> None:
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, tbl_formatting="MARKDOWN"):
        print(pl.DataFrame(figures))
    quoted = [
        {key: value for key, value in one.items() if key not in ("with_history", "is_left_out")}
        for one in figures
        if one["is_left_out"] and one["with_history"] and one["language"] != "all"
    ]
    asked = resolve({str(one["metric"]) for one in quoted})
    judge = set_up(load_settings().judge).identity([kind for m in asked for kind in m.asks])
    recorded = {"versions": dict(sorted(judge["versions"].items())), "measured": quoted}
    MEASURED.write_text(json.dumps(recorded, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    validate(from_the_command_line(__doc__))
