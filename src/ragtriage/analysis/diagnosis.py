"""Why each item failed. Each rule returns its sentence of evidence if its cause holds."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from ragtriage.analysis.causes import ADVICE
from ragtriage.config.settings import Diagnosis
from ragtriage.metrics.registry import REFERENCE_FREE
from ragtriage.runs.results import Results
from ragtriage.samples.sample import Sample

_SCHEMA: dict[str, Any] = {
    "id": pl.String,
    "cause": pl.String,
    "other_causes": pl.List(pl.String),
    "evidence": pl.String,
    "advice": pl.String,
}
# Precision at k is last: with one label it cannot be high, however good the retrieval.
_BY_IDS = ("recall_at_k", "ndcg_at_k", "mrr", "precision_at_k")
_BY_JUDGE = ("retrieval_coverage", "retrieval_relevance")


@dataclass(frozen=True)
class _Item:
    sample: Sample
    rows: dict[str, dict[str, Any]]
    limits: Diagnosis

    def score(self, metric: str) -> float | None:
        found: float | None = self.rows.get(metric, {}).get("score")
        return found

    def low(self, metric: str) -> bool:
        return (score := self.score(metric)) is not None and score < self.limits.low

    def high(self, metric: str) -> bool:
        return (score := self.score(metric)) is not None and score >= self.limits.high

    def first(self, metrics: tuple[str, ...]) -> str:
        return next((metric for metric in metrics if self.score(metric) is not None), "")

    def details(self, metric: str) -> dict[str, Any]:
        row = self.rows.get(metric, {"details": {}})
        if isinstance(row["details"], str):
            row["details"] = json.loads(row["details"])
        return dict(row["details"])

    def said(self, metric: str) -> str:
        return f"{metric.replace('_', ' ')} is {self.score(metric):.2f}"

    def why(self, metric: str) -> str:
        return str(self.rows[metric]["explanation"])

    @property
    def stance(self) -> str | None:
        for metric in ("answer_relevance", "answer_completeness"):
            if stance := self.details(metric).get("stance"):
                return str(stance)
        found = self.details("strict_faithfulness")
        declines = any(part["verdict"] == "declines" for part in found.get("set_aside", ()))
        return "declines" if declines and not found["claims"] else None


def diagnose(results: Results, limits: Diagnosis) -> pl.DataFrame:
    rows = [_diagnosed(_Item(sample, scores, limits)) for sample, scores in results.items()]
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def _diagnosed(item: _Item) -> tuple[Any, ...]:
    found = {cause: evidence for cause, rule in _RULES.items() if (evidence := rule(item))}
    if not found and item.low("retrieval_coverage") and item.low("answer_completeness"):
        # True to its chunks, but neither they nor it answer the question: that is not "ok".
        found["retrieval_miss"] = item.why("retrieval_coverage")
    if not found:
        gap = _undetermined(item)
        found = {"undetermined": gap} if gap else {"ok": "Every check passed."}
    cause, *others = found
    return item.sample.id, cause, others, found[cause], ADVICE[cause]


def _justified_refusal(item: _Item) -> str | None:
    if item.stance == "declines" and item.low("retrieval_coverage"):
        return f"It declines, and the chunks lack the answer: {item.said('retrieval_coverage')}."
    return None


def _over_refusal(item: _Item) -> str | None:
    covered = item.score("retrieval_coverage") is not None and not item.low("retrieval_coverage")
    if item.stance == "declines" and covered:
        return f"It declines, although {item.said('retrieval_coverage')}."
    return None


def _off_topic(item: _Item) -> str | None:
    if item.low("answer_relevance") and item.stance == "off_topic":
        return f"It is about something else: {item.said('answer_relevance')}."
    return None


def _unclear(item: _Item) -> str | None:
    if item.stance == "evasive":
        return "It hedges instead of answering."
    return f"Its {item.said('clarity')}. {item.why('clarity')}" if item.low("clarity") else None


def _retrieval_miss(item: _Item) -> str | None:
    absent = not (item.sample.answer or "").strip()
    failed = absent or _unsupported(item) or _faithful_but_wrong(item) or _incomplete(item)
    return item.why("retrieval_coverage") if item.low("retrieval_coverage") and failed else None


def _unsupported(item: _Item) -> str | None:
    score = item.score("strict_faithfulness")
    return item.why("strict_faithfulness") if score is not None and score < 1 else None


def _faithful_but_wrong(item: _Item) -> str | None:
    """Shared grounds can hold the score up while the conclusion is opposite, so that counts too."""
    if not item.high("strict_faithfulness"):
        return None
    compared = item.details("factual_correctness")
    claims = [c for way in ("recall", "precision") for c in compared.get(way, {}).get("claims", ())]
    if clash := next((claim for claim in claims if claim["contradicted"]), None):
        return f"It follows the chunks, but it and the reference disagree on: “{clash['claim']}”"
    if item.low("factual_correctness"):
        return f"It follows the chunks, but its {item.said('factual_correctness')}."
    return None


def _incomplete(item: _Item) -> str | None:
    if item.score("answer_completeness") is None:
        return None
    addressed = {a["aspect"] for a in item.details("answer_completeness")["aspects"] if a["span"]}
    covered = [
        a["aspect"] for a in item.details("retrieval_coverage").get("aspects", ()) if a["span"]
    ]
    missed = [aspect for aspect in covered if aspect not in addressed]
    return f"The chunks cover what it leaves out: {'; '.join(missed)}" if missed else None


def _wrong_chunk(item: _Item) -> str | None:
    by_ids, by_judge = item.first(_BY_IDS), item.first(_BY_JUDGE)
    if item.high(by_ids) and item.low(by_judge):
        return f"The labelled documents came back ({item.said(by_ids)}), but {item.said(by_judge)}."
    return None


def _labels_incomplete(item: _Item) -> str | None:
    by_ids, by_judge = item.first(_BY_IDS), item.first(_BY_JUDGE)
    if not (item.low(by_ids) and item.high(by_judge)):
        return None
    rated = item.details("retrieval_relevance")
    aspects = item.details("retrieval_coverage").get("aspects", ())
    good = {
        n for n, relevance in enumerate(rated.get("relevance", ())) if relevance >= rated["tau"]
    }
    good |= {aspect["span"].get("chunk") for aspect in aspects if aspect["span"]}
    labelled = {id for id, grade in (item.sample.relevant_ids or {}).items() if grade > 0}
    ids = [
        id for n, id in enumerate(item.sample.context_ids or ()) if n in good and id not in labelled
    ]
    worth = f" Worth labelling: {', '.join(dict.fromkeys(ids))}." if ids else ""
    return f"By the labels {item.said(by_ids)}, yet {item.said(by_judge)}.{worth}"


def _noisy_retrieval(item: _Item) -> str | None:
    return item.why("retrieval_relevance") if item.low("retrieval_relevance") else None


def _undetermined(item: _Item) -> str | None:
    if item.sample.generation_error is not None:
        return f"The system failed: {item.sample.generation_error}"
    allowed = [metric.name for metric in REFERENCE_FREE if not metric.missing(item.sample)]
    for metric in allowed:
        row = item.rows.get(metric)
        if row is None:
            return f"No fault was found, but {metric} did not run."
        if row["status"] == "error" or row["reason"] in ("judge_cannot", "skipped"):
            return f"No fault was found, but {metric} has no score. {row['explanation']}"
    if item.sample.contexts is None and (item.stance in ("declines", "empty") or not allowed):
        return "It gives no answer, and there are no chunks to show whether it could have."
    return None


_RULES: dict[str, Callable[[_Item], str | None]] = {
    "justified_refusal": _justified_refusal,
    "over_refusal": _over_refusal,
    "off_topic": _off_topic,
    "unclear": _unclear,
    "retrieval_miss": _retrieval_miss,
    "unsupported": _unsupported,
    "faithful_but_wrong": _faithful_but_wrong,
    "incomplete": _incomplete,
    "wrong_chunk": _wrong_chunk,
    "labels_incomplete": _labels_incomplete,
    "noisy_retrieval": _noisy_retrieval,
}
