"""The data behind the page's case explorer, worst case first, within a size that can be emailed."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from ragtriage.analysis.causes import CAUSES
from ragtriage.analysis.review import drawn_at_random, queues
from ragtriage.analysis.statistics import Tables
from ragtriage.metrics.answer_completeness import answer_completeness
from ragtriage.metrics.base import Metric
from ragtriage.metrics.citations import citation_precision, parts_of
from ragtriage.metrics.retrieval_coverage import retrieval_coverage
from ragtriage.metrics.retrieval_relevance import retrieval_relevance
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.report.cause_sections import worst_first
from ragtriage.report.document import label
from ragtriage.runs.labels import overruling
from ragtriage.runs.results import Results
from ragtriage.samples.conversations import asked
from ragtriage.samples.digests import content, table_digest
from ragtriage.samples.sample import Sample
from ragtriage.samples.slices import group_of
from ragtriage.samples.table import own_columns
from ragtriage.text.thinking import thoughts

MOST_CASES = 10_000
MOST_MEGABYTES = 20
_MOST_COLUMNS = 30
_OF_A_SCORE = ("score", "status", "explanation", "decided_by", "confidence")
_FIELDS = ("id", "answer", "reference", "context_ids")


def explorer_data(results: Results, tables: Tables) -> dict[str, Any]:
    worst = worst_first(results, tables["diagnoses"]).head(MOST_CASES)
    samples = worst.select("id").join(results.samples, on="id", maintain_order="left")
    scores = results.scores.filter(pl.col("id").is_in(worst["id"].implode()))
    columns = [
        name
        for name in ("variant", *own_columns(samples))
        if _can_filter_by(samples.get_column(name))
    ][:_MOST_COLUMNS]
    values = samples.select("id", *(group_of(name).str.head(200) for name in columns)).iter_rows()
    items = replace(results, samples=samples, scores=scores).items()
    metrics, size = results.metrics, 0
    cases: list[dict[str, Any]] = []
    chunks: dict[str, int] = {}  # a chunk or a turn that many items have is stored once
    for (sample, rows), diagnosis, (_, *own) in zip(
        items, worst.iter_rows(named=True), values, strict=True
    ):
        case = _case(sample, rows, metrics) | {
            key: diagnosis[key] for key in ("outcome", "cause", "other_causes", "evidence")
        }
        if diagnosis["advice"] != CAUSES[diagnosis["cause"]].advice:
            case["advice"] = diagnosis["advice"]
        question, history = asked(sample.question, sample.history)
        new = [
            t for t in (*(sample.contexts or ()), *(t.content for t in history)) if t not in chunks
        ]
        case |= {"question": question, **_for_review(results, sample, rows, diagnosis)}
        size += len(
            json.dumps([case, own, new], ensure_ascii=False, separators=(",", ":")).encode()
        )
        if size > MOST_MEGABYTES * 1e6 and cases:
            break
        places = sample.contexts and [
            chunks.setdefault(text, len(chunks)) for text in sample.contexts
        ]
        if history:
            case["history"] = [
                [role, chunks.setdefault(text, len(chunks))] for role, text in history
            ]
        cases.append(case | {"chunks": places, "columns": own})
    return {
        "total": results.samples.height,
        "metrics": [[metric, results.titles[metric]] for metric in metrics],
        "causes": {name: [label(name), cause.advice] for name, cause in CAUSES.items()},
        "columns": columns,
        "tau": results.settings.scoring.tau,
        "review": _review(results, tables, {case["id"] for case in cases}),
        "chunks": list(chunks),
        "cases": cases,
    }


def _review(results: Results, tables: Tables, on_the_page: set[str]) -> dict[str, Any]:
    """A page that keeps only the worst cases has no random sample to offer."""
    found = queues(results, tables["diagnoses"])
    is_whole = len(on_the_page) == results.samples.height
    causes = {name: results.records[name].traits.cause for name in results.about("system")}
    return {
        "run": table_digest(results.samples)[:12],
        "doubtful": [id for id in found["doubtful"] if id in on_the_page],
        "random": found["random"] if is_whole else [],
        "drawn": drawn_at_random(results),
        "faults": [[m, f"fails {results.records[m].in_prose(m)}"] for m in causes if causes[m]],
    }


def _for_review(
    results: Results, sample: Sample, rows: dict[str, dict[str, Any]], diagnosis: dict[str, Any]
) -> dict[str, Any]:
    """`suspect` is the metric that the judge blames or doubts."""
    found: dict[str, Any] = {"content": content(sample)}
    causes = [diagnosis["cause"], *diagnosis["other_causes"]]
    by_cause = {results.records[name].traits.cause: name for name in reversed(rows)}
    if suspect := next(filter(None, map(by_cause.get, causes)), None):
        found["suspect"] = suspect
    if ruling := results.rulings.get(sample.id):
        given = (
            overruling(results.extras["labels"])
            .filter(content=found["content"])["given"]
            .unique()
            .sort()
        )
        found["labelled"] = {
            "is_right": ruling.is_right,
            "claims": [[ruling.texts[key], is_right] for key, is_right in ruling.claims.items()],
            "given": [time.isoformat() for time in given],
        }
    return found


def _can_filter_by(column: pl.Series) -> bool:
    has_text = not (column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration))
    return has_text and column.count() > 0


def _case(sample: Sample, rows: dict[str, dict[str, Any]], metrics: list[str]) -> dict[str, Any]:
    def details(metric: Metric) -> Any:
        return json.loads(rows[metric.name]["details"]) if metric.name in rows else {}

    faithfulness = details(strict_faithfulness)
    claims = [*faithfulness.get("claims", ()), *faithfulness.get("set_aside", ())]
    aspects: dict[str, dict[str, Any]] = {}
    for side, metric in (("retrieved", retrieval_coverage), ("answered", answer_completeness)):
        for found in details(metric).get("aspects", ()):
            aspect = aspects.setdefault(found["aspect"], {"text": found["aspect"]})
            aspect[side] = _place(found["span"])
    citations = details(citation_precision).get("citations", ())
    only_if_any = {
        "citations": _citations(sample, citations),
        "thoughts": thoughts(sample.answer or ""),
    }
    return {
        **{name: found for name, found in only_if_any.items() if found},
        **{name: getattr(sample, name) for name in _FIELDS},
        "scores": [[rows[metric][key] for key in _OF_A_SCORE] for metric in metrics],
        "relevance": details(retrieval_relevance).get("relevance"),
        "aspects": list(aspects.values()),
        "claims": [_claim(claim) for claim in claims if claim["verdict"] != "no_claim"],
    }


def _citations(sample: Sample, judged: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Every mark leads to its chunk, whether or not the citations were judged."""
    verdicts = {(one["mark"]["start"], one["label"]): one for one in judged if "mark" in one}
    parts = parts_of(sample) if sample.contexts is not None else []
    found = []
    for span, name, chunks in dict.fromkeys(
        (m.span, m.label, m.chunks) for p in parts for m in p.marks
    ):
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
    return {
        "text": None if as_written else claim["claim"],
        "verdict": claim["verdict"],
        "reason": claim["reason"],
        "span": _place(claim["span"]),
        "evidence": list(map(_place, claim["evidence"])),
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
