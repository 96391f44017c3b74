"""The two citation metrics, which share one verdict."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Mapping, Sequence
from typing import Any

from ragtriage.config.settings import Scoring
from ragtriage.judges.kinds.citations import CITATIONS, Check, CitationsQuestion
from ragtriage.judges.kinds.claims import Claim
from ragtriage.judges.protocol import Question
from ragtriage.metrics.base import Judged, Score, built_in, cited
from ragtriage.metrics.questions import answer_of
from ragtriage.samples.conversations import asked
from ragtriage.samples.sample import Sample
from ragtriage.text.citations import Mark, Names
from ragtriage.text.cited import Cited, cited_parts
from ragtriage.text.spans import Span

Claims = Mapping[Check, Claim]
_COUNTED = ("supported", "partial", "unsupported")
_LONGEST_PART = 4000


def parts_of(sample: Sample) -> list[Cited]:
    chunks, ids = sample.contexts or (), sample.context_ids or ()
    return cited_parts(answer_of(sample), len(chunks), ids, _LONGEST_PART)


def marks_in_answer(sample: Sample) -> list[Mark]:
    """A JSON answer may list its sources with no sign of a mark."""
    answer, names = answer_of(sample), Names(len(sample.contexts or ()), sample.context_ids or ())
    if sample.contexts is None or not ("{" in answer or names.may_be_in(answer)):
        return []
    return [mark for part in parts_of(sample) for mark in part.marks]


def cites(sample: Sample) -> bool:
    return bool(marks_in_answer(sample))


@built_in(
    needs=["answer", "contexts"],
    asks=[CITATIONS],
    needs_citations=True,
    fails_below=1,
    cause="miscited",
)
def citation_precision(sample: Sample, scoring: Scoring) -> Judged:
    """The share of the answer's citations whose chunk supports the sentence.

    A chunk that supports only some of it is right if the sentence's other citations supply the
    rest. A mark that points nowhere is wrong. It does not apply to an answer with no citation.
    """
    parts = parts_of(sample)
    stands_for: dict[Mark, list[Cited]] = defaultdict(list)
    for part in parts:
        for mark in part.marks:
            stands_for[mark].append(part)
    if not stands_for:
        return Score.not_applicable("no_citations", "It cites nothing.")
    claims = (yield from _judged(sample, parts)) if any(m.chunks for m in stands_for) else {}
    found = [_citation(mark, its_parts, claims) for mark, its_parts in stands_for.items()]
    counted = [one for one in found if one["verdict"] in ("right", "wrong", "nowhere")]
    if not counted and any(one["verdict"] == "unverifiable" for one in found):
        return Score.not_applicable(
            "judge_cannot", "No citation could be verified.", citations=found
        )
    if not counted:
        return Score.not_applicable("no_claims", "What it cites for is no claim.", citations=found)
    wrong = [one for one in counted if one["verdict"] != "right"]
    explanation = f"{len(counted) - len(wrong)} of {len(counted)} citations are right."
    if wrong:
        explanation += f" {_fault(wrong[0])}"
    return Score(1 - len(wrong) / len(counted), explanation, {"citations": found})


@built_in(needs=["answer", "contexts"], asks=[CITATIONS], needs_citations=True)
def citation_recall(sample: Sample, scoring: Scoring) -> Judged:
    """The share of the answer's claims that their own citations back.

    Here a claim is a sentence, a list item, a table row or a code block. One that cites nothing is
    not backed.
    """
    if not (parts := parts_of(sample)):
        return Score.not_applicable("no_claims", "The answer is empty.")
    claims = yield from _judged(sample, parts)
    judged = [(part, claims[_jointly(part)]) for part in parts]
    found = [
        {
            "span": cited(part.unit),
            "chunks": _jointly(part).chunks,
            "backed": claim.verdict == "supported",
        }
        for part, claim in judged
        if claim.verdict in _COUNTED
    ]
    if not found and any(claim.verdict == "unverifiable" for _, claim in judged):
        return Score.not_applicable("judge_cannot", "No claim could be verified.")
    if not found:
        return Score.not_applicable("no_claims", "It makes no claim.")
    backed = sum(claim.verdict == "supported" for _, claim in judged)
    explanation = f"{backed} of {len(found)} claims are backed by their own citations."
    if bare := sum(not part.marks and claim.verdict in _COUNTED for part, claim in judged):
        explanation += f" {bare} cite{'s' * (bare == 1)} nothing."
    return Score(backed / len(found), explanation, {"claims": found})


def _judged(sample: Sample, parts: Sequence[Cited]) -> Generator[Question, Any, Claims]:
    """Each part is held against all that it cites, and against each citation alone."""
    checks: dict[Check, None] = {}
    for part in parts:
        alone = (Check(part.unit, mark.chunks) for mark in part.marks if mark.chunks)
        checks.update(dict.fromkeys([_jointly(part), *alone]))
    question, history = asked(sample.question, sample.history)
    verdict = yield CitationsQuestion(
        question,
        answer_of(sample),
        sample.contexts or (),
        sample.context_ids or (),
        tuple(checks),
        history=history,
    )
    return dict(zip(checks, verdict.claims, strict=True))


def _jointly(part: Cited) -> Check:
    return Check(part.unit, tuple(sorted({chunk for mark in part.marks for chunk in mark.chunks})))


def _citation(mark: Mark, parts: Sequence[Cited], claims: Claims) -> dict[str, Any]:
    """A mark that stands for several parts is as good as the best of them."""
    verdict, part = "nowhere", parts[0]
    evidence: Sequence[Span] = ()
    if mark.chunks:
        best_first = ("right", "wrong", "unverifiable", "no_claim")
        part = min(parts, key=lambda part: best_first.index(_verdict(mark, part, claims)))
        verdict, evidence = (
            _verdict(mark, part, claims),
            claims[Check(part.unit, mark.chunks)].evidence,
        )
    return {
        "mark": cited(mark.span),
        "label": mark.label,
        "chunks": mark.chunks,
        "verdict": verdict,
        "span": cited(part.unit),
        "evidence": list(map(cited, evidence)),
    }


def _verdict(mark: Mark, part: Cited, claims: Claims) -> str:
    alone, jointly = claims[Check(part.unit, mark.chunks)].verdict, claims[_jointly(part)].verdict
    if alone == "supported" or (alone, jointly) == ("partial", "supported"):
        return "right"
    if alone in _COUNTED:
        return "wrong"
    return "unverifiable" if alone == "unverifiable" else "no_claim"


def _fault(citation: Mapping[str, Any]) -> str:
    if citation["verdict"] == "nowhere":
        return f"The citation “{citation['label']}” points to no chunk."
    return f"Chunk {citation['chunks'][0] + 1} does not support: “{citation['span']['text']}”"
