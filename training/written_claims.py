"""Rows of claims from the written examples, and rows derived from them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

from training.rows import (
    ABSENT,
    CONTRADICTED,
    SUPPORTED,
    UNSUPPORTED,
    Row,
    lines_of,
)
from training.written import EXAMPLES, FOREIGN_CHAT, FOREIGN_LOGS, LOGS, VERDICTS, asking

_PLAIN_CLAIMS = {
    "written_chat": "claims-chat.jsonl",
    "written_records": "claims-records.jsonl",
    "written_foreign": "foreign-claims.jsonl",
}
_OPEN_QUESTIONS = ("What should I know?", "Can you tell me more?", "How does it work?", "Explain.")


def claim_rows() -> Iterator[Row]:
    """A third get other sources beside their own, so that a long premise is no sign of anything."""
    rng, copying = Random(0), Random(1)
    for kind in ("hard", "prose", "replies", "structured"):
        lines = lines_of(EXAMPLES / f"claims-{kind}.jsonl")
        for line in lines:
            contexts = [line["source"]]
            if rng.random() < 1 / 3:
                contexts += [other["source"] for other in rng.sample(lines, 2)]
                rng.shuffle(contexts)
            question = line.get("question") or rng.choice(_OPEN_QUESTIONS)
            name = "written_replies" if "question" in line else "written_claims"
            row = Row(name, line["source"], question, (), "", tuple(contexts))
            yield from _claims(row, line)
            if "question" not in line:
                yield from _joined(row, line["supported"], line["unsupported"], rng)
                yield from _copied(row, line, copying.choice(lines), copying)
    for name, file in _PLAIN_CLAIMS.items():
        for line in lines_of(EXAMPLES / file):
            source = line["source"]
            if isinstance(source, dict):
                source = json.dumps(source, ensure_ascii=False)
            yield from _claims(Row(name, source, _OPEN_QUESTIONS[0], (), "", (source,)), line)
    for line in lines_of(EXAMPLES / "foreign-chat.jsonl"):
        row = replace(asking(FOREIGN_CHAT, line), contexts=tuple(line["passages"]))
        yield from _claims(row, line)
    yield from _logs(LOGS, "logs.jsonl")
    yield from _logs(LOGS, "logs-own-cases.jsonl")
    yield from _logs(FOREIGN_LOGS, "foreign-logs.jsonl")


def verdict_rows() -> Iterator[Row]:
    """Some come with grounds, and those may be the grounds of another question. So neither
    having grounds nor their being beside the point tells whether the source leaves a question open."""
    rng = Random(0)
    for line in lines_of(EXAMPLES / "verdicts.jsonl"):
        true_things = [grounds for _, grounds in (*line["yes"], *line["no"])]
        for labels, (question, grounds) in (
            *((SUPPORTED, pair) for pair in line["yes"]),
            *((CONTRADICTED, pair) for pair in line["no"]),
            *((ABSENT, (question, rng.choice(true_things))) for question in line["open"]),
        ):
            [said] = rng.choices(["", grounds, rng.choice(true_things)], [4, 5, 1])
            text = f"Yes. {said[:1].upper()}{said[1:]}"
            row = Row(VERDICTS, line["source"], question, labels, text, (line["source"],))
            yield replace(row, spans=[(0, len("Yes"))])


def _logs(name: str, file: str) -> Iterator[Row]:
    for line in lines_of(EXAMPLES / file):
        row = replace(asking(name, line), contexts=tuple(line["passages"]))
        yield replace(row, text=line["answer"], labels=SUPPORTED)
        for right, wrong in line["errors"]:
            before, _, after = line["answer"].partition(right)
            span = (len(before), len(before + wrong))
            yield replace(row, text=before + wrong + after, labels=UNSUPPORTED, spans=[span])


def _claims(row: Row, line: dict[str, Any]) -> Iterator[Row]:
    labels = {
        "supported": SUPPORTED,
        "unsupported": ABSENT if "contradicted" in line else UNSUPPORTED,
        "contradicted": CONTRADICTED,
    }
    for key, label in labels.items():
        yield from (replace(row, text=text, labels=label) for text in line.get(key, ()))


def _joined(row: Row, supported: list[str], unsupported: list[str], rng: Random) -> Iterator[Row]:
    """One clause too many makes the whole sentence unsupported."""
    first, second = rng.sample(supported, 2)
    is_good = rng.random() < 0.5
    clauses = rng.sample([first, second if is_good else rng.choice(unsupported)], 2)
    if all(clause.endswith(".") for clause in clauses):
        text = f"{clauses[0][:-1]}, and {clauses[1][0].lower()}{clauses[1][1:]}"
        yield replace(row, text=text, labels=SUPPORTED if is_good else UNSUPPORTED)


def _copied(row: Row, line: dict[str, Any], other: dict[str, Any], rng: Random) -> Iterator[Row]:
    """The wrong claims keep close to their source's words. So must some right ones, or that would
    be learned as a sign of error. Each wrong claim is right for a source that has it as a clause."""
    for claim in (*line["unsupported"], *line.get("contradicted", ())):
        clauses = rng.sample([claim, rng.choice(other["supported"])], 2)
        if all(clause.endswith(".") for clause in clauses) and rng.random() < 0.75:
            link = rng.choice((", and ", "; ", ", while "))
            source = f"{clauses[0][:-1]}{link}{clauses[1][0].lower()}{clauses[1][1:]}"
            contexts = (source, other["source"])[: rng.randint(1, 2)]
            yield replace(row, text=claim, contexts=contexts, labels=SUPPORTED)
