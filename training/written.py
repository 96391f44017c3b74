"""Rows from the model-written, model-labelled examples in examples/, and rows derived from them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from ragtriage.text.words import share_found
from training.rows import (
    ABSENT,
    CONTRADICTED,
    MEETS,
    MISSES,
    SUPPORTED,
    UNMET,
    UNRELATED,
    UNSUPPORTED,
    Row,
    lines_of,
)

EXAMPLES = Path(__file__).with_name("examples")
KEPT_APART = EXAMPLES / "claims-languages.jsonl"  # it measures the multilingual judge
Stretches = tuple[tuple[int, str], ...]  # where each role begins
_STRETCH = re.compile(r"\{(?P<role>[a-z]+)\|(?P<marked>[^{}]+)\}|(?:(?!\{[a-z]+\|).)+")
_OPEN_QUESTIONS = ("What should I know?", "Can you tell me more?", "How does it work?", "Explain.")


def claim_rows() -> Iterator[Row]:
    """A third get other sources beside their own, so that a long premise is no sign of anything."""
    rng, copying = Random(0), Random(1)
    for file in sorted(set(EXAMPLES.glob("claims-*.jsonl")) - {KEPT_APART}):
        lines = lines_of(file)
        for line in lines:
            contexts = [line["source"]]
            if rng.random() < 1 / 3:
                contexts += [other["source"] for other in rng.sample(lines, 2)]
                rng.shuffle(contexts)
            question = line.get("question") or rng.choice(_OPEN_QUESTIONS)
            name = "written_replies" if "question" in line else "written_claims"
            row = Row(name, line["source"], question, (), "", tuple(contexts))
            labels = {
                "supported": SUPPORTED,
                "unsupported": ABSENT if "contradicted" in line else UNSUPPORTED,
                "contradicted": CONTRADICTED,
            }
            for key, label in labels.items():
                yield from (replace(row, text=text, labels=label) for text in line.get(key, ()))
            if "question" not in line:
                yield from _joined(row, line["supported"], line["unsupported"], rng)
                yield from _copied(row, line, copying.choice(lines), copying)


def passage_rows() -> Iterator[Row]:
    """Half get other chunks around their own, since real chunks are long."""
    lines, rng = lines_of(EXAMPLES / "needs-chunks.jsonl"), Random(0)
    for line in lines:
        for key, labels in (("meets", MEETS), ("misses", UNMET)):
            for chunk in line[key]:
                around = [rng.choice(other["meets"]) for other in rng.sample(lines, 3)]
                padded = [chunk, rng.choice(line["misses"]), *around[: rng.randint(0, 3)]]
                rng.shuffle(padded)
                row = Row("written_chunks", line["question"], line["question"], labels)
                yield replace(row, contexts=(chunk,))
                if rng.random() < 0.5:
                    yield replace(row, contexts=("\n\n".join(dict.fromkeys(padded)),))
    # Above, what meets a question avoids its words. These use them, as most real passages do.
    for line in lines_of(EXAMPLES / "claims-replies.jsonl"):
        if line["supported"]:
            yield Row(
                "written_chunks", line["source"], line["question"], MEETS, "", (line["source"],)
            )


def answer_rows() -> Iterator[Row]:
    rng = Random(0)
    for line in lines_of(EXAMPLES / "needs-answers.jsonl"):
        row = Row("written_answers", line["question"], line["question"], ())
        for key, labels in (("meets", MEETS), ("misses", MISSES), ("unrelated", UNRELATED)):
            yield from (replace(row, text=text, labels=labels) for text in line[key])
        if rng.random() < 0.4:
            both = rng.sample([line["meets"][-1], line["misses"][0]], 2)
            yield replace(row, text="\n".join(both), labels=MEETS)
    for line in lines_of(EXAMPLES / "claims-replies.jsonl"):
        if line["supported"]:
            row = Row("written_answers", line["source"], line["question"], MEETS, line["source"])
            sentences = line["source"].split(". ")
            short = min(line["supported"], key=len)
            yield replace(
                row, text=next((s for s in sentences if share_found(short, s) == 1), row.text)
            )


def tagged_sentences() -> Iterator[tuple[str, str, Stretches]]:
    """Each sentence's file, its text and its roles."""
    for file in sorted(EXAMPLES.glob("roles-*.txt")):
        for line in file.read_text(encoding="utf-8").splitlines():
            text, stretches = "", []
            for found in _STRETCH.finditer(line.replace("`", "")):
                words = found["marked"] or found.group()
                stretches += [(len(text), found["role"] or "claim")] * any(map(str.isalnum, words))
                text += words
            if stretches:
                yield file.stem, text, tuple(stretches)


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
