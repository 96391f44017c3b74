"""Why an item in which no fault was found still cannot be said to pass."""

from __future__ import annotations

from typing import NamedTuple

from ragtriage.analysis.item import Item
from ragtriage.metrics.answer_relevance import answer_relevance
from ragtriage.metrics.factual_correctness import factual_correctness
from ragtriage.metrics.strict_faithfulness import strict_faithfulness


class Gap(NamedTuple):
    evidence: str
    advice: str


_READ_IT = "Read these answers yourself, or score them with a stronger judge."
_SAY_IF_ANSWERABLE = "Say in an answerable column whether the corpus holds each question's answer."


def gap_in(item: Item) -> Gap | None:
    if item.sample.answer is None:
        return Gap(
            "There is no answer to check.",
            "Give each item its answer, or have your system write them with “ragtriage freeze”.",
        )
    last_checks = {"declines": _open_refusal, "asks_back": _open_question}
    last_check = last_checks.get(item.stance or "", _unchecked)
    return _without_verdict(item) or _open_conclusion(item) or last_check(item)


def in_doubt(item: Item, name: str) -> Gap:
    confidence = item.rows[name]["confidence"]
    return Gap(f"The judge is only {confidence:.0%} sure that {item.said(name)}.", _READ_IT)


def _without_verdict(item: Item) -> Gap | None:
    """An error in any check leaves the item open. Declining does so only where a check can fail it."""
    for name, row in item.rows.items():
        record = item.run.records[name]
        if row["status"] == "error":
            return Gap(
                f"The check of {record.in_prose(name)} failed. {row['explanation']}",
                "Score the same samples again to retry the errors.",
            )
    for name, row in item.rows.items():
        record = item.run.records[name]
        if record.traits.cause and row["reason"] == "judge_cannot":
            return Gap(
                f"The judge could not judge {record.in_prose(name)}. {row['explanation']}",
                "Score these items with a judge that can read them.",
            )
        if record.traits.cause and item.in_doubt(name, blames=False):
            return in_doubt(item, name)
    return None


def _open_refusal(item: Item) -> Gap | None:
    if item.in_corpus is False:
        return None
    if item.in_chunks is None:
        return Gap(
            "It declines, and nothing shows whether it could have answered.", _SAY_IF_ANSWERABLE
        )
    if any(item.run.records[name].checks_the_answer for name in item.failed):
        return Gap(
            "It declines, yet its reference or its keywords expect an answer.", _SAY_IF_ANSWERABLE
        )
    return None


def _open_question(item: Item) -> Gap | None:
    if item.score(answer_relevance) is None:
        return Gap(
            "It asks back, and no metric that ran tells whether it needed to.",
            "Add answer_relevance to the metrics.",
        )
    if any(item.run.records[name].checks_the_answer for name in item.failed):
        return Gap("It asks back, yet its reference or its keywords expect an answer.", _READ_IT)
    return None


def _open_conclusion(item: Item) -> Gap | None:
    claims = item.details(strict_faithfulness).get("claims", ())
    left_open = [claim["claim"] for claim in claims if claim["verdict"] == "unverifiable"]
    if left_open and not item.high(factual_correctness):
        return Gap(
            f"The judge could neither confirm nor refute the conclusion “{left_open[0]}”",
            "Read these answers yourself, or score them with an LLM judge, which can follow an "
            "inference from the grounds to the conclusion.",
        )
    return None


def _unchecked(item: Item) -> Gap | None:
    checks = [name for name in item.rows if item.run.records[name].checks_the_answer]
    if any(item.rows[name]["score"] is not None for name in checks):
        return None
    sample = item.sample
    if sample.contexts is None and sample.reference is None and not sample.keywords:
        return Gap(
            "The answer was checked against nothing: the item has no chunks, reference or keywords.",
            "Give each item its chunks, a reference or keywords. If they are in a column of another "
            "name, name it, as in dataset.columns.contexts=NAME.",
        )
    if name := next((n for n in checks if item.rows[n]["reason"] != "missing_field"), None):
        return Gap(f"The answer could not be checked. {item.rows[name]['explanation']}", _READ_IT)
    return Gap(
        "No metric that ran holds the answer against the item's chunks, reference or keywords.",
        "Run “ragtriage agentic” with no --metrics, or add to the usual ones, as in "
        "--metrics default,my_module:my_metric.",
    )
