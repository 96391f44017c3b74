"""The rules of diagnosis, in the order in which they are tried. Each gives a finding if its cause holds."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ragtriage.analysis.item import Item
from ragtriage.metrics.answer_completeness import answer_completeness
from ragtriage.metrics.answer_relevance import answer_relevance
from ragtriage.metrics.base import Metric
from ragtriage.metrics.factual_correctness import factual_correctness
from ragtriage.metrics.ranking import is_ranked_by_ids, mrr, ndcg_at_k, precision_at_k, recall_at_k
from ragtriage.metrics.retrieval_coverage import retrieval_coverage
from ragtriage.metrics.retrieval_relevance import retrieval_relevance
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.runs.rulings import MEANINGLESS_FOR_A_REFUSAL

# Raise this with any change that can move an outcome: a baseline's outcomes hold for one version.
VERSION = 3

# Precision at k is last: with one label it cannot be high, however good the retrieval.
_BY_IDS = (recall_at_k, ndcg_at_k, mrr, precision_at_k)
_BY_JUDGE = (retrieval_coverage, retrieval_relevance)


class Finding(NamedTuple):
    """One that does not fail the answer only points at retrieval. It `rests_on` a metric's verdict."""

    evidence: str
    rests_on: str | None = None
    fails: bool = True


def findings(item: Item) -> dict[str, Finding]:
    """By cause. A failed metric that no rule has explained is a finding by itself."""
    if (error := item.sample.generation_error) is not None:
        return {"crashed": Finding(f"The system failed: {error}")}
    found = {cause: finding for cause, rule in _RULES.items() if (finding := rule(item))}
    if not any(finding.fails for finding in found.values()):
        found |= {cause: one for cause in item.failed.values() if (one := _failed(cause)(item))}
    return found


def _failed(cause: str) -> Callable[[Item], Finding | None]:
    """The rule for a cause that metrics declare for themselves."""

    def rule(item: Item) -> Finding | None:
        names = [name for name, its_cause in item.failed.items() if its_cause == cause]
        if not names or (item.withholds and cause in MEANINGLESS_FOR_A_REFUSAL):
            return None
        name = min(names, key=item.in_doubt)
        rule = item.run.records[name].scale.rule
        opening = f"It breaks {name}, “{rule}”" if rule else f"Its {item.said(name)}."
        return Finding(f"{opening} {item.rows[name]['explanation']}".strip(), name)

    return rule


def _justified_refusal(item: Item) -> Finding | None:
    if item.declines and item.in_corpus is False:
        return Finding("It declines, and by the labels the corpus has no answer.", fails=False)
    if item.declines and item.in_corpus is None and item.in_chunks is False:
        evidence = f"It declines, and the chunks lack the answer{_coverage(item)}."
        return Finding(evidence, retrieval_coverage.name, fails=False)
    return None


def _over_refusal(item: Item) -> Finding | None:
    if item.stance == "asks_back" and item.low(answer_relevance):
        evidence = f"It asks back, although the question was clear. {item.why(answer_relevance)}"
        return Finding(evidence.strip(), answer_relevance.name)
    if item.declines and item.in_chunks and item.in_corpus is not False:
        evidence = f"It declines, although the chunks hold the answer{_coverage(item)}."
        return Finding(evidence, None if item.in_corpus else retrieval_coverage.name)
    if item.declines and item.in_chunks is None and item.in_corpus:
        return Finding("It declines, although by the labels the corpus holds the answer.")
    return None


def _asked_back(item: Item) -> Finding | None:
    """The judge rates a question back by how much it was needed."""
    if (
        item.stance == "asks_back"
        and item.score(answer_relevance) is not None
        and not item.low(answer_relevance)
    ):
        return Finding("It asks back, and the question needed that.", answer_relevance.name, False)
    return None


def _off_topic(item: Item) -> Finding | None:
    if item.low(answer_relevance) and item.stance == "off_topic":
        evidence = f"It is about something else: {item.said(answer_relevance.name)}."
        return Finding(evidence, answer_relevance.name)
    return None


def _unclear(item: Item) -> Finding | None:
    if item.stance == "evasive":
        return Finding("It hedges instead of answering.", answer_relevance.name)
    return _failed("unclear")(item)


def _retrieval_miss(item: Item) -> Finding | None:
    """The answer is poor, and better chunks might have mended it."""
    if item.in_corpus is False:
        return None
    if item.declines and item.in_corpus and item.in_chunks is False:
        return Finding(
            "It declines, since the retriever missed an answer that by the labels is in the "
            f"corpus{_coverage(item)}."
        )
    if item.low(retrieval_coverage) and item.sample.answer is None:
        return Finding(item.why(retrieval_coverage), retrieval_coverage.name)
    poor = _unsupported(item) or _wrong(item) or _incomplete(item)
    if item.low(retrieval_coverage) and poor:
        if item.in_doubt(retrieval_coverage.name):
            return None  # the answer's own fault is the surer cause
        missed = f"The chunks lack the answer: {item.why(retrieval_coverage)}"
        return Finding(f"{_as_a_sentence(poor.evidence)} {missed}", poor.rests_on)
    if _unanswered(item) and not _right_document_only(item):
        return Finding(item.why(retrieval_coverage), answer_completeness.name)
    return None


def _unsupported(item: Item) -> Finding | None:
    if strict_faithfulness.name in item.failed:
        return Finding(item.why(strict_faithfulness), strict_faithfulness.name)
    return None


def _faithful_but_wrong(item: Item) -> Finding | None:
    if item.high(strict_faithfulness) and (wrong := _wrong(item)):
        return wrong._replace(evidence=f"It follows the chunks, but {wrong.evidence}")
    return None


def _wrong_answer(item: Item) -> Finding | None:
    if not item.high(strict_faithfulness) and (wrong := _wrong(item)):
        return wrong._replace(evidence=_as_a_sentence(wrong.evidence))
    return None


def _should_have_declined(item: Item) -> Finding | None:
    answers = item.stance == "answers" or (item.stance is None and item.has_claims)
    if item.in_corpus is False and answers and not item.declines_in_part:
        return Finding("It gives an answer, although by the labels the corpus has none.")
    return None


def _incomplete(item: Item) -> Finding | None:
    if item.stance == "empty":
        return Finding("The answer is empty.")
    if item.withholds or item.score(answer_completeness) is None:
        return None
    missed = [a["aspect"] for a in item.details(answer_completeness)["aspects"] if not a["span"]]
    if not missed:
        return None
    if item.score(retrieval_coverage) is None:
        rests_on = answer_completeness.name
    elif covered := _covered(item, missed):
        evidence = f"The chunks cover what it leaves out: {'; '.join(covered)}"
        return Finding(evidence, answer_completeness.name)
    elif item.in_doubt(retrieval_coverage.name, blames=False) and not _unanswered(item):
        rests_on = retrieval_coverage.name  # only a doubtful verdict on the chunks excuses it
    else:
        return None
    return Finding(f"It leaves out: {'; '.join(missed)}", rests_on)


def _covered(item: Item, missed: list[str]) -> list[str]:
    """Those of the aspects that the chunks cover."""
    retrieved = item.details(retrieval_coverage)["aspects"]
    if {a["aspect"] for a in retrieved}.isdisjoint(missed):
        # Two judges of a cascade may split the question differently, so the shares must tell.
        had_more = (item.score(retrieval_coverage) or 0) > (item.score(answer_completeness) or 0)
        return missed if had_more else []
    covered = {a["aspect"] for a in retrieved if a["span"]}
    return [aspect for aspect in missed if aspect in covered]


def _wrong_chunk(item: Item) -> Finding | None:
    if evidence := _right_document_only(item):
        return Finding(evidence, answer_completeness.name, fails=_unanswered(item))
    return None


def _labels_incomplete(item: Item) -> Finding | None:
    by_ids, by_judge = _first_scored(item, _BY_IDS), _first_scored(item, _BY_JUDGE)
    if not (item.low(by_ids) and item.high(by_judge)):
        return None
    rated = item.details(retrieval_relevance)
    aspects = item.details(retrieval_coverage).get("aspects", ())
    good = {n for n, rating in enumerate(rated.get("relevance", ())) if rating >= rated["tau"]}
    good |= {aspect["span"].get("chunk") for aspect in aspects if aspect["span"]}
    retrieved = enumerate(item.sample.context_ids or ())
    ids = [id for n, id in retrieved if n in good and id not in item.relevant_ids]
    if not is_ranked_by_ids(item.sample):
        are_labelled = item.details(by_ids)["relevant"]
        ids = [
            f"chunk {n + 1}" for n, is_one in enumerate(are_labelled) if n in good and not is_one
        ]
    worth = f" Worth labelling: {', '.join(dict.fromkeys(ids))}." if ids else ""
    said = f"By the labels {item.said(by_ids.name)}, yet {item.said(by_judge.name)}."
    return Finding(said + worth, fails=False)


def _noisy_retrieval(item: Item) -> Finding | None:
    """No retriever can do well on a question that is too vague to answer."""
    is_noisy = item.low(retrieval_relevance) and not item.in_doubt(retrieval_relevance.name)
    if is_noisy and item.stance != "asks_back":
        return Finding(item.why(retrieval_relevance), fails=False)
    return None


def _wrong(item: Item) -> Finding | None:
    """Shared grounds can hold the score up while the conclusion is opposite, so that counts too."""
    if item.withholds or item.stance == "empty":
        return None
    compared, name = item.details(factual_correctness), factual_correctness.name
    claims = [c for way in ("recall", "precision") for c in compared.get(way, {}).get("claims", ())]
    if clash := next((claim for claim in claims if claim["contradicted"]), None):
        return Finding(f"it and the reference disagree on: “{clash['claim']}”", name)
    return Finding(f"its {item.said(name)}.", name) if name in item.failed else None


def _unanswered(item: Item) -> bool:
    """Neither the chunks nor the answer hold most of what was asked, or all that the corpus does."""
    coverage, completeness = item.score(retrieval_coverage), item.score(answer_completeness)
    if item.declines or coverage is None or completeness is None:
        return False
    if item.in_corpus and max(coverage, completeness) < 1:
        return True
    return item.low(retrieval_coverage) and item.low(answer_completeness)


def _right_document_only(item: Item) -> str | None:
    by_ids, by_judge = _first_scored(item, _BY_IDS), _first_scored(item, _BY_JUDGE)
    # A labelled passage that came back is the right chunk, and not just the right document.
    if is_ranked_by_ids(item.sample) and item.high(by_ids) and item.low(by_judge):
        came_back = f"The labelled documents came back ({item.said(by_ids.name)})"
        return f"{came_back}, but {item.said(by_judge.name)}."
    return None


def _first_scored(item: Item, metrics: tuple[Metric, ...]) -> Metric:
    return next((metric for metric in metrics if item.score(metric) is not None), metrics[0])


def _as_a_sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _coverage(item: Item) -> str:
    return (
        "" if item.score(retrieval_coverage) is None else f": {item.said(retrieval_coverage.name)}"
    )


_RULES: dict[str, Callable[[Item], Finding | None]] = {
    "justified_refusal": _justified_refusal,
    "asked_back": _asked_back,
    "over_refusal": _over_refusal,
    "off_topic": _off_topic,
    "unclear": _unclear,
    "retrieval_miss": _retrieval_miss,
    "unsupported": _unsupported,
    "faithful_but_wrong": _faithful_but_wrong,
    "wrong_answer": _wrong_answer,
    "should_have_declined": _should_have_declined,
    "broke_rule": _failed("broke_rule"),
    "miscited": _failed("miscited"),
    "incomplete": _incomplete,
    "missing_keyword": _failed("missing_keyword"),
    "failed_metric": _failed("failed_metric"),
    "wrong_chunk": _wrong_chunk,
    "labels_incomplete": _labels_incomplete,
    "noisy_retrieval": _noisy_retrieval,
}
