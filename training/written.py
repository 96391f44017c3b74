"""Rows from the model-written, model-labelled examples in examples/, and rows derived from them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from ragtriage.text.conversation import Turn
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
LOGS_KEPT_APART = EXAMPLES / "logs-kept-apart.jsonl"  # and this one the English judge
FOREIGN_CHAT = "written_foreign_chat"  # the only claims outside English that read like real answers
LOGS = "written_logs"  # whole answers in a chatbot's voice, each also with one error at a time
_LOGS = EXAMPLES / "logs.jsonl"
Stretches = tuple[tuple[int, str], ...]  # where each role begins
_STRETCH = re.compile(r"\{(?P<role>[a-z]+)\|(?P<marked>[^{}]+)\}|(?:(?!\{[a-z]+\|).)+")
_PLAIN_CLAIMS = {
    "written_chat": "claims-chat.jsonl",
    "written_records": "claims-records.jsonl",
    "written_foreign": "foreign-claims.jsonl",
}
_PLAIN_PASSAGES = {
    "written_search": "passages-search.jsonl",
    "written_results": "passages-results.jsonl",
    "written_foreign": "foreign-needs.jsonl",
}
_MARKED_PASSAGES = {
    "written_help": "sentences-help.jsonl",
    "written_facts": "sentences-facts.jsonl",
    "written_foreign_facts": "sentences-foreign.jsonl",
}
_KINDS_OF_ANSWERS = ("hard", "chat", "talk")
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
        row = replace(_asking(FOREIGN_CHAT, line), contexts=tuple(line["passages"]))
        yield from _claims(row, line)
    for line in lines_of(_LOGS):
        row = replace(_asking(LOGS, line), contexts=tuple(line["passages"]))
        yield replace(row, text=line["answer"], labels=SUPPORTED)
        for right, wrong in line["errors"]:
            before, _, after = line["answer"].partition(right)
            span = (len(before), len(before + wrong))
            yield replace(row, text=before + wrong + after, labels=UNSUPPORTED, spans=[span])


def passage_rows() -> Iterator[Row]:
    """Some get other chunks around their own, since real chunks are long."""
    for kind in ("hard", "manuals"):
        lines, rng = lines_of(EXAMPLES / f"passages-{kind}.jsonl"), Random(0)
        for line in lines:
            for row in _passages(f"written_{kind}", line):
                around = [rng.choice(other["meets"]) for other in rng.sample(lines, 3)]
                padded = [*row.contexts, rng.choice(line["misses"]), *around[: rng.randint(0, 3)]]
                rng.shuffle(padded)
                yield row
                if rng.random() < 0.5:
                    yield replace(row, contexts=("\n\n".join(dict.fromkeys(padded)),))
    for name, file in _PLAIN_PASSAGES.items():
        for line in lines_of(EXAMPLES / file):
            yield from _passages(name, line)
    for name, file in _MARKED_PASSAGES.items():
        rng = Random(0)
        for line in lines_of(EXAMPLES / file):
            yield from _with_and_without(name, line, rng)
    for line in lines_of(_LOGS):
        for place, chunk in enumerate(line["passages"] if "answering" in line else ()):
            labels = MEETS if place in line["answering"] else UNMET
            yield replace(_asking(LOGS, line), contexts=(chunk,), labels=labels)
    # What meets a hard question avoids its words. These use them, as most real passages do.
    for line in lines_of(EXAMPLES / "claims-replies.jsonl"):
        if line["supported"]:
            yield Row(
                "written_hard", line["source"], line["question"], MEETS, "", (line["source"],)
            )
    for kind in ("hard", "manuals", "search"):
        for row in _mirrors(f"written_{kind}", f"passages-{kind}"):
            yield replace(row, text="", contexts=(row.text,))
    for row in _mirrors("written_foreign", "foreign-needs"):
        yield replace(row, text="", contexts=(row.text,))


def answer_rows() -> Iterator[Row]:
    for kind in _KINDS_OF_ANSWERS:
        rng = Random(0)
        for line in lines_of(EXAMPLES / f"answers-{kind}.jsonl"):
            row = _asking(f"written_{kind}_answers", line)
            for key, labels in (("meets", MEETS), ("misses", MISSES), ("unrelated", UNRELATED)):
                yield from (replace(row, text=text, labels=labels) for text in line[key])
            if rng.random() < 0.4:
                both = rng.sample([line["meets"][-1], line["misses"][0]], 2)
                yield replace(row, text="\n".join(both), labels=MEETS)
    for line in lines_of(EXAMPLES / "claims-replies.jsonl"):
        if line["supported"]:
            row = Row(
                "written_hard_answers", line["source"], line["question"], MEETS, line["source"]
            )
            sentences = line["source"].split(". ")
            short = min(line["supported"], key=len)
            yield replace(
                row, text=next((s for s in sentences if share_found(short, s) == 1), row.text)
            )
    lines = lines_of(EXAMPLES / "foreign-needs.jsonl")
    for line in lines:
        row = _asking("written_foreign_answers", line)
        other = rng.choice([o for o in lines if o["language"] == line["language"] and o != line])
        yield replace(row, text=line["reply"], labels=MEETS)
        yield replace(row, text=line["meets"][0], labels=MEETS)
        yield replace(row, text=line["wrong_reply"], labels=MISSES)
        yield replace(row, text=other["meets"][0], labels=UNRELATED)
    for kind in _KINDS_OF_ANSWERS:
        yield from _mirrors(f"written_{kind}_answers", f"answers-{kind}")
    yield from _mirrors("written_foreign_answers", "foreign-needs")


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


def _claims(row: Row, line: dict[str, Any]) -> Iterator[Row]:
    labels = {
        "supported": SUPPORTED,
        "unsupported": ABSENT if "contradicted" in line else UNSUPPORTED,
        "contradicted": CONTRADICTED,
    }
    for key, label in labels.items():
        yield from (replace(row, text=text, labels=label) for text in line.get(key, ()))


def _asking(name: str, line: dict[str, Any]) -> Row:
    history = (Turn("user", line["earlier"]),) if line.get("earlier") else ()
    return Row(name, line["question"], line["question"], (), history=history)


def _passages(name: str, line: dict[str, Any]) -> Iterator[Row]:
    row = _asking(name, line)
    for key, labels in (("meets", MEETS), ("misses", UNMET)):
        yield from (replace(row, contexts=(chunk,), labels=labels) for chunk in line[key])


def _with_and_without(name: str, line: dict[str, Any], rng: Random) -> Iterator[Row]:
    """A passage whole, without the sentences that bear most on a question, and those alone.

    So the same words both meet and miss a question, and so do texts of every length.
    """
    sentences = line["sentences"]
    for question, places in line["questions"].items():
        answering = [sentences[place] for place in places]
        closest = answering or [max(sentences, key=partial(share_found, question))]
        others = [sentence for sentence in sentences if sentence not in closest]
        parts = [sentences, closest]
        if answering and others:
            idle = rng.choice(others)
            parts.append(rng.choice([others, others, [one for one in sentences if one != idle]]))
        for text, part in {" ".join(part): part for part in parts}.items():
            labels = MEETS if set(part) & set(answering) else UNMET
            yield Row(name, sentences[0], question, labels, "", (text,))


def _mirrors(name: str, file: str) -> Iterator[Row]:
    """A text that misses its question echoes it, so an echo would be learned as a sign of a miss.
    Here the same text meets another question, which it echoes too."""
    for line in lines_of(EXAMPLES / f"{file}.jsonl"):
        for place, question in line.get("mirrors", {}).items():
            yield Row(name, line["question"], question, MEETS, line["misses"][int(place)])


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
