"""Rows from the public sets, with the labels of the people who made them."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from ragtriage.text.conversation import Turn
from ragtriage.text.words import share_found, terms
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
from training.written import EXAMPLES

FAITHFULNESS = ("ragtruth_qa", "ragtruth_json", "ragtruth_summary", "wice", "expertqa")
_KEPT_FOR_THE_BENCHMARK = 200  # the first questions of StrategyQA
_INFERENCES = 900
# People said that one of a row's chunks answers it. Which ones do is model-labelled.
_CHUNK_LABELS = EXAMPLES / "chunks-of-nomiracl.jsonl"
# People rated these answers below the top grade. Which sentences are at fault is model-labelled.
_SENTENCE_LABELS = EXAMPLES / "spans-of-mtrag.jsonl"
# Real results of web searches, with model-labelled grades from 0 (unrelated) to 3 (the exact answer).
_GRADES = EXAMPLES / "grades-of-passages.jsonl"
_LEAST_GRADE_THAT_MEETS = 2


def group_of(line: dict[str, Any]) -> str:
    """A conversation of mtrag is one group."""
    return str(line.get("question_id", line["question"])).partition("<::>")[0]


def claim_rows(data: Path) -> Iterator[Row]:
    for name in FAITHFULNESS:
        for line in lines_of(data / f"{name}.jsonl"):
            row = _row(name, line, SUPPORTED if line["label_strict_faithfulness"] else UNSUPPORTED)
            yield replace(row, spans=line.get("unsupported_spans"))
    marks_of = {line["id"]: line for line in lines_of(_SENTENCE_LABELS)}
    for line in lines_of(data / "mtrag.jsonl"):
        if line["label_strict_faithfulness"] == 1:
            yield _row("mtrag", line, SUPPORTED)
        elif (marks := marks_of.get(line["id"])) and marks["unsupported"]:
            row = _row("mtrag", line, UNSUPPORTED)
            yield replace(row, spans=marks["unsupported"], doubtful_spans=marks["doubtful"])
    for line in lines_of(data / "evouna.jsonl"):
        row = _row("evouna", line, SUPPORTED if line["label_factual_correctness"] else UNSUPPORTED)
        yield replace(row, text=line["reference"], contexts=(line["answer"],), is_a_reference=True)
    for n, (row, yes, others) in enumerate(list(_inferences(data))[::2]):
        right, wrong = ("Yes", "No") if yes else ("No", "Yes")
        yield replace(row, text=right, labels=SUPPORTED)
        yield replace(row, text=wrong, labels=CONTRADICTED)
        if n % 4 == 0:
            yield replace(row, text=(right, wrong)[n % 8 == 0], contexts=others, labels=ABSENT)


def passage_rows(data: Path) -> Iterator[Row]:
    chunks_of = {line["id"]: line for line in lines_of(_CHUNK_LABELS)}
    for name in ("clapnq", "nomiracl"):
        for line in lines_of(data / f"{name}.jsonl"):
            row = _row(name, line, MEETS if line["label_retrieval_coverage"] else UNMET)
            if places := chunks_of.get(line["id"]):
                known = dict.fromkeys(places["doubtful"], ()) | dict.fromkeys(
                    places["meets"], MEETS
                )
                labels = tuple(known.get(place, UNMET) for place in range(len(row.contexts)))
                row = replace(row, chunk_labels=labels)
            yield row
    yield from _graded_passages(data)
    for row, _, others in list(_inferences(data))[::2]:
        yield replace(row, contexts=(" ".join(row.contexts),), labels=MEETS)
        yield replace(row, contexts=(" ".join(others),), labels=UNMET)
    for line in lines_of(data / "evouna.jsonl")[1::3]:
        if line["label_factual_correctness"]:
            yield replace(_row("evouna", line, MEETS), contexts=(line["answer"],))
    for turns in _conversations(data):
        chunks = list(dict.fromkeys(chunk for turn in turns for chunk in turn.contexts))
        for turn in turns:
            # What a person's answer was written from meets the question, and what it ignores does not.
            used = [c for c in turn.contexts if share_found(turn.text, c) >= 0.45]
            idle = [
                c for c in chunks if c not in turn.contexts and share_found(turn.text, c) < 0.25
            ]
            yield from (replace(turn, contexts=(chunk,), labels=MEETS) for chunk in used[:3])
            yield from (replace(turn, contexts=(chunk,), labels=UNMET) for chunk in idle[:2])


def answer_rows(data: Path) -> Iterator[Row]:
    """Each real answer meets its own question, and no question of another group."""
    real = [_row("ragtruth_qa", line, MEETS) for line in lines_of(data / "ragtruth_qa.jsonl")[::2]]
    real += [_row("evouna", line, MEETS) for line in lines_of(data / "evouna.jsonl")[::3]]
    real += [
        _row("mtrag", line, MEETS)
        for line in lines_of(data / "mtrag.jsonl")
        if line["label_answer_completeness"] > 0.5
    ]
    for n, (row, yes, _) in enumerate(list(_inferences(data))[::3]):
        said = ["Yes." if yes else "No.", *row.contexts[: n % 4]]
        real.append(replace(row, text=" ".join(said[:: 1 if n % 3 else -1]), labels=MEETS))
    rng = Random(0)
    for row in real:
        yield row
        other = rng.choice([one for one in real if one.set == row.set and one.group != row.group])
        if row.set == "strategyqa":
            yield replace(row, text=" ".join(other.contexts[:2]), labels=UNRELATED)
        elif len(terms(other.text)) > 5 and rng.random() < 0.6:
            yield replace(row, text=other.text, labels=UNRELATED)
    for turns in _conversations(data):
        for turn in turns:
            other = rng.choice(turns)
            if share_found(turn.text, other.text) < 0.15:
                yield replace(turn, text=other.text, labels=MISSES)


def unseen_inferences(data: Path) -> list[dict[str, Any]]:
    """The questions of StrategyQA that neither training nor the benchmark asks."""
    return _strategyqa(data)[_INFERENCES:]


def _graded_passages(data: Path) -> Iterator[Row]:
    grades_of = {(one["set"], one["id"]): one["grades"] for one in lines_of(_GRADES)}
    for name in ("ragtruth_qa", "expertqa"):
        for line in lines_of(data / f"{name}.jsonl"):
            for place, grade in grades_of.get((name, line["id"]), {}).items():
                row = _row(
                    "web_results", line, MEETS if grade >= _LEAST_GRADE_THAT_MEETS else UNMET
                )
                yield replace(row, contexts=(row.contexts[int(place)],))


def _strategyqa(data: Path) -> list[dict[str, Any]]:
    return list(json.loads((data / "strategyqa_train.json").read_bytes())[_KEPT_FOR_THE_BENCHMARK:])


def _row(name: str, line: dict[str, Any], labels: tuple[str, ...]) -> Row:
    history = tuple(Turn(**turn) for turn in line.get("history", ()))
    answer, contexts = line.get("answer", ""), tuple(line.get("contexts", ()))
    return Row(name, group_of(line), line["question"], labels, answer, contexts, history)


def _conversations(data: Path) -> list[list[Row]]:
    """The turns of mtrag, with the answers that people wrote."""
    turns = defaultdict(list)
    for line in lines_of(data / "mtrag.jsonl"):
        if line["generator"] == "reference" and line["contexts"]:
            turns[group_of(line)].append(_row("mtrag", line, MEETS))
    return list(turns.values())


def _inferences(data: Path) -> Iterator[tuple[Row, bool, tuple[str, ...]]]:
    """A question with its facts, its answer, and the facts of the question that is most like it."""
    entries = _strategyqa(data)
    known = [set(terms(" ".join(entry["facts"]))) for entry in entries]
    for n, entry in enumerate(entries[:_INFERENCES]):
        wanted = set(terms(entry["question"]))
        nearest = max(range(len(entries)), key=lambda m: (m != n, len(wanted & known[m])))
        row = Row("strategyqa", entry["qid"], entry["question"], (), "", tuple(entry["facts"]))
        yield row, entry["answer"], tuple(entries[nearest]["facts"])
