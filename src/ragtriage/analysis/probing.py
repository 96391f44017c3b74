"""Auditing with no labels: plant one error in answers that the judge passed, and judge them again."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace
from random import Random

import polars as pl
from scipy.stats import binomtest

from ragtriage.base.errors import UserError
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.runs.results import Results
from ragtriage.samples.benchmark import planting
from ragtriage.samples.sample import Sample
from ragtriage.samples.table import to_frame

KINDS = ("changed_number", "changed_date", "swapped_name", "negation", "invented_sentence")
_MOST_OF_A_KIND = 50


def spoiled_samples(results: Results) -> pl.DataFrame:
    """Copies of fully supported answers, each with one error, whose kind is its `variant`."""
    passed = [
        (sample, json.loads(row["details"]))
        for sample, scores in results.items()
        if (row := scores.get(strict_faithfulness.name)) and row["score"] == 1
    ]
    if not passed:
        raise UserError(
            "No answer has a strict_faithfulness of 1, so there is none to plant an error in. "
            "To audit against labels instead, export rows to label with --export."
        )
    rng = Random(results.settings.stats.seed)
    rng.shuffle(passed)
    names = sorted(
        {m.group() for sample, _ in passed for m in planting.names_in(sample.answer or "")}
    )
    spoiled: dict[str, list[Sample]] = {kind: [] for kind in KINDS}
    for sample, details in passed:
        spans = [c["span"] for c in details["claims"] if c["verdict"] == "supported" and c["span"]]
        for kind, edit in _edits(sample, names, rng).items():
            if len(spoiled[kind]) < _MOST_OF_A_KIND and (
                answer := _edited(sample, spans, edit, rng)
            ):
                spoiled[kind].append(
                    replace(sample, id=f"{sample.id}/{kind}", answer=answer, variant=kind, extra={})
                )
    return to_frame([sample for kind in KINDS for sample in spoiled[kind]])


def catch_rates(spoiled: pl.DataFrame, scores: pl.DataFrame) -> pl.DataFrame:
    """An error is caught when faithfulness falls below 1. The intervals are Wilson's."""
    joined = spoiled.select("id", "variant").join(scores, on="id")
    rows = []
    for kind in KINDS:
        found = joined.filter(variant=kind)["score"]
        judged, caught = found.count(), int((found < 1).sum())
        rate: list[float | None] = [None] * 3
        if judged:
            rate = [caught / judged, *binomtest(caught, judged).proportion_ci(method="wilson")]
        rows.append((kind, len(found), found.null_count(), caught, *rate))
    names = ["kind", "planted", "no_score", "caught", "rate", "ci_low", "ci_high"]
    return pl.DataFrame(rows, schema=names, orient="row")


def _edits(sample: Sample, names: list[str], rng: Random) -> dict[str, Callable[[str], str | None]]:
    sources = " ".join([sample.question, *(sample.contexts or ())])
    topic = next((found.group() for found in planting.names_in(sources)), "this")
    return {
        "changed_number": lambda text: planting.change_number(text, sources, rng),
        "changed_date": lambda text: planting.change_date(text, sources, rng),
        "swapped_name": lambda text: planting.swap_name(text, sources, names, rng),
        "negation": planting.negate,
        "invented_sentence": lambda text: f"{text.rstrip('.')}. {planting.invent(topic, rng)}",
    }


def _edited(
    sample: Sample, spans: list[dict[str, int]], edit: Callable[[str], str | None], rng: Random
) -> str | None:
    answer = sample.answer or ""
    for span in rng.sample(spans, len(spans)):
        if changed := edit(answer[span["start"] : span["end"]]):
            return answer[: span["start"]] + changed + answer[span["end"] :]
    return None
