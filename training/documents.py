"""Examples in which the same claim is right beside one premise and wrong beside another.

An adapter could otherwise learn to tell a wrong claim by its style, without reading the premise.
"""

from __future__ import annotations

from collections.abc import Iterator
from random import Random
from typing import Any

from ragtriage.text.words import share_found
from training.inputs import Example
from training.rows import ABSENT, SUPPORTED, UNSUPPORTED, Labels, lines_of
from training.written import DOCUMENTS, EXAMPLES, FOREIGN_DOCUMENTS

_FILES = {DOCUMENTS: "documents.jsonl", FOREIGN_DOCUMENTS: "foreign-documents.jsonl"}
_IDLE = 0.1  # a sentence that has less than this share of a claim's words may be left out


def document_examples() -> Iterator[Example]:
    rng = Random(0)
    for name, file in _FILES.items():
        for line in lines_of(EXAMPLES / file):
            for claim in line["claims"]:
                for premise, text, labels in _four_ways(line["source"], claim, rng):
                    yield Example(name, line["question"], (premise, text), labels)


def _four_ways(
    source: dict[str, str], claim: dict[str, Any], rng: Random
) -> Iterator[tuple[str, str, Labels]]:
    """The right claim's good premise loses a sentence too, so that length tells nothing."""
    right, wrong, needed = claim["right"], claim["wrong"], claim["rests_on"]
    changed, mended = claim["mend"]
    idle = [
        key
        for key, sentence in source.items()
        if key not in (*needed, changed) and share_found(f"{right} {wrong}", sentence) < _IDLE
    ]
    rng.shuffle(idle)
    spare, others = idle[:1], idle[1:]
    left_out = others[: rng.randint(len(others) // 2, len(others))]
    kept = {key: sentence for key, sentence in source.items() if key not in left_out}
    yield _without(kept, spare), right, SUPPORTED
    yield _without(kept, [rng.choice(needed)]), right, ABSENT
    yield _without(kept, spare), wrong, UNSUPPORTED
    yield _without(kept | {changed: mended}, spare), wrong, SUPPORTED


def _without(sentences: dict[str, str], keys: list[str]) -> str:
    return " ".join(sentence for key, sentence in sentences.items() if key not in keys)
