"""Rows of chunks and of answers from the written examples, and rows derived from them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from ragtriage.judges.kinds.claims import ClaimsQuestion
from ragtriage.judges.local.needs import needs
from ragtriage.judges.local.passages import needs_in
from ragtriage.text.words import share_found
from training.rows import (
    MEETS,
    MISSES,
    UNMET,
    UNRELATED,
    Row,
    lines_of,
)
from training.written import COMPOUND, EXAMPLES, LOGS, asking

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
_DESKS = {"written_desks": "desks.jsonl", "written_foreign_desks": "foreign-desks.jsonl"}
_KINDS_OF_ANSWERS = ("hard", "chat", "talk")


def passage_rows() -> Iterator[Row]:
    yield from _alone_and_padded()
    for row, own, parts in _parts_of_questions():
        chunks = tuple(part["passage"] for part in parts)
        of_each = tuple(MEETS if part == own else UNMET for part in parts)
        yield replace(row, labels=MEETS, contexts=chunks, chunk_labels=of_each)
    for row, asked, line in _at_desks():
        chunks, answering = tuple(line["passages"]), asked["answering"]
        of_each = tuple(MEETS if place in answering else UNMET for place in range(len(chunks)))
        yield replace(
            row, labels=MEETS if answering else UNMET, contexts=chunks, chunk_labels=of_each
        )
    for name, file in _PLAIN_PASSAGES.items():
        for line in lines_of(EXAMPLES / file):
            yield from _passages(name, line)
    for name, file in _MARKED_PASSAGES.items():
        rng = Random(0)
        for line in lines_of(EXAMPLES / file):
            yield from _with_and_without(name, line, rng)
    for line in lines_of(EXAMPLES / "logs.jsonl"):
        for place, chunk in enumerate(line["passages"] if "answering" in line else ()):
            labels = MEETS if place in line["answering"] else UNMET
            yield replace(asking(LOGS, line), contexts=(chunk,), labels=labels)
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
            row = asking(f"written_{kind}_answers", line)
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
        row = asking("written_foreign_answers", line)
        other = rng.choice([o for o in lines if o["language"] == line["language"] and o != line])
        yield replace(row, text=line["reply"], labels=MEETS)
        yield replace(row, text=line["meets"][0], labels=MEETS)
        yield replace(row, text=line["wrong_reply"], labels=MISSES)
        yield replace(row, text=other["meets"][0], labels=UNRELATED)
    for kind in _KINDS_OF_ANSWERS:
        yield from _mirrors(f"written_{kind}_answers", f"answers-{kind}")
    yield from _mirrors("written_foreign_answers", "foreign-needs")
    for row, own, parts in _parts_of_questions():
        row = replace(row, set=f"{row.set}_answers")
        for labels, kept in ((MEETS, parts), (MISSES, [part for part in parts if part != own])):
            yield replace(row, text=" ".join(part["reply"] for part in kept), labels=labels)
    for row, asked, line in _at_desks():
        row = replace(row, set=f"{row.set}_answers")
        if asked["reply"]:
            yield replace(row, text=asked["reply"], labels=MEETS)
        to_others = [one["reply"] for one in line["asked"] if one != asked and one["reply"]]
        yield replace(
            row, text=max(to_others, key=partial(share_found, row.question)), labels=UNMET
        )


def _at_desks() -> Iterator[tuple[Row, dict[str, Any], dict[str, Any]]]:
    """Each question of a help desk, as a row and as it is written, with its line."""
    for name, file in _DESKS.items():
        for line in lines_of(EXAMPLES / file):
            for asked in line["asked"]:
                yield Row(name, line["passages"][0], asked["question"], ()), asked, line


def _parts_of_questions() -> Iterator[tuple[Row, dict[str, str], list[dict[str, str]]]]:
    """Each need as the judge reads it, with its own part of the line and all the parts.

    A question that the judge does not split as its writer did is left out.
    """
    for line in lines_of(EXAMPLES / "parts.jsonl"):
        question, parts = line["question"], line["parts"]
        wanted = needs_in(ClaimsQuestion(question, "", ()), needs(question), in_english=True)
        if len(wanted) == len(parts):
            for need, own in zip(wanted, parts, strict=True):
                yield Row(COMPOUND, question, need.in_context, ()), own, parts


def _alone_and_padded() -> Iterator[Row]:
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


def _passages(name: str, line: dict[str, Any]) -> Iterator[Row]:
    row = asking(name, line)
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
