"""Cases as the data of a page, within a size that can be emailed."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from ragtriage.analysis.causes import CAUSES
from ragtriage.analysis.item import BLAME_NEEDS
from ragtriage.metrics.answer_completeness import answer_completeness
from ragtriage.metrics.base import Metric
from ragtriage.metrics.citations import citation_precision, marks_in_answer
from ragtriage.metrics.retrieval_coverage import retrieval_coverage
from ragtriage.metrics.retrieval_relevance import retrieval_relevance
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.report.document import label
from ragtriage.report.glossary import meanings
from ragtriage.report.text_layout import Part, layout_of, layout_of_answer
from ragtriage.runs.results import Results
from ragtriage.samples.conversations import asked
from ragtriage.samples.sample import Sample

MOST_CASES = 10_000
MOST_MEGABYTES = 20
_OF_A_SCORE = ("score", "status", "explanation", "decided_by", "confidence")
_OF_A_SAMPLE = ("id", "answer", "context_ids")
_OF_A_DIAGNOSIS = ("outcome", "cause", "other_causes", "evidence")


class Texts:
    """A chunk, a turn or a reference that many cases have is stored once. `size` is in bytes."""

    def __init__(self) -> None:
        self.places: dict[str, int] = {}
        self.layouts: dict[int, list[Part]] = {}
        self.size = 0

    def place(self, text: str) -> int:
        if text not in self.places:
            self.places[text] = place = len(self.places)
            if layout := layout_of(text):
                self.layouts[place] = layout
            self.size += _size([text, layout])
        return self.places[text]


def in_order(results: Results, ids: pl.Series) -> Results:
    """Those items alone."""
    samples = ids.to_frame("id").join(results.samples, on="id", maintain_order="left")
    scores = results.scores.filter(pl.col("id").is_in(ids.implode()))
    return replace(results, samples=samples, scores=scores)


def page_data(
    results: Results, metrics: Sequence[str], cases: Iterable[dict[str, Any]], texts: Texts
) -> dict[str, Any]:
    """As many of the cases as fit, and what explains them. Making a case adds to `texts`."""
    kept: list[dict[str, Any]] = []
    size = used = 0
    for case in cases:
        size += _size(case)
        if size + texts.size > MOST_MEGABYTES * 1e6 and kept:
            break
        kept.append(case)
        used = len(texts.places)
    meaning = meanings(results)
    return {
        "metrics": [{"title": results.titles[one], "meaning": meaning[one]} for one in metrics],
        "causes": {name: {"title": label(name), **one._asdict()} for name, one in CAUSES.items()},
        "tau": results.settings.scoring.tau,
        "sure_from": BLAME_NEEDS,
        "texts": list(texts.places)[:used],
        "layouts": {place: layout for place, layout in texts.layouts.items() if place < used},
        "cases": kept,
    }


def case_of(
    sample: Sample,
    rows: dict[str, dict[str, Any]],
    diagnosis: dict[str, Any],
    metrics: Sequence[str],
    texts: Texts,
) -> dict[str, Any]:
    def details(metric: Metric) -> Any:
        return json.loads(rows[metric.name]["details"]) if metric.name in rows else {}

    faithfulness = details(strict_faithfulness)
    claims = [*faithfulness.get("claims", ()), *faithfulness.get("set_aside", ())]
    aspects: dict[str, dict[str, Any]] = {}
    for side, metric in (("retrieved", retrieval_coverage), ("answered", answer_completeness)):
        for found in details(metric).get("aspects", ()):
            aspect = aspects.setdefault(found["aspect"], {"text": found["aspect"]})
            aspect[side] = _place(found["span"])
    question, history = asked(sample.question, sample.history)
    is_usual_advice = diagnosis["advice"] == CAUSES[diagnosis["cause"]].advice
    only_if_any = {
        "citations": _citations(sample, details(citation_precision).get("citations", ())),
        "layout": layout_of_answer(sample.answer or ""),
        "history": [[role, texts.place(text)] for role, text in history],
    }
    return {
        **{name: found for name, found in only_if_any.items() if found},
        **{name: getattr(sample, name) for name in _OF_A_SAMPLE},
        **{name: diagnosis[name] for name in _OF_A_DIAGNOSIS},
        **({} if is_usual_advice else {"advice": diagnosis["advice"]}),
        "question": question,
        "reference": texts.place(sample.reference) if sample.reference else None,
        "chunks": sample.contexts and list(map(texts.place, sample.contexts)),
        "scores": [[rows[metric][key] for key in _OF_A_SCORE] for metric in metrics],
        "relevance": details(retrieval_relevance).get("relevance"),
        "aspects": list(aspects.values()),
        "claims": [_claim(claim) for claim in claims if claim["verdict"] != "no_claim"],
    }


def _size(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode())


def _citations(sample: Sample, judged: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Every mark leads to its chunk, whether or not the citations were judged."""
    verdicts = {(one["mark"]["start"], one["label"]): one for one in judged if "mark" in one}
    marks = dict.fromkeys((one.span, one.label, one.chunks) for one in marks_in_answer(sample))
    found = []
    for span, name, chunks in marks:
        one = verdicts.get((span.start, name), {})
        found.append(
            {
                "span": [span.start, span.end],
                "label": name,
                "chunks": chunks,
                "verdict": one.get("verdict", "unjudged" if chunks else "nowhere"),
                "evidence": list(map(_place, one.get("evidence", ()))),
            }
        )
    return found


def _claim(claim: dict[str, Any]) -> dict[str, Any]:
    """Its text is left out where the page can take it from the answer."""
    as_written = claim["span"] and claim["claim"] == claim["span"]["text"]
    is_contradicted = claim["verdict"] == "unsupported" and claim.get("contradicted")
    return {
        "text": None if as_written else claim["claim"],
        "verdict": "contradicted" if is_contradicted else claim["verdict"],
        "reason": claim["reason"],
        "span": _place(claim["span"]),
        "evidence": list(map(_place, claim["evidence"])),
        **({"confidence": claim["confidence"]} if "confidence" in claim else {}),
    }


def _place(span: dict[str, Any] | None) -> list[int | None] | None:
    """Its start, its end and its chunk, and then its turn if it is of the history."""
    if not span:
        return None
    return [
        span["start"],
        span["end"],
        span.get("chunk"),
        *([span["turn"]] if "turn" in span else ()),
    ]
