"""Sentences in their order and out of it, for the head that finds garbled text."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from random import Random

from ragtriage.judges.local.clarity import as_read, prose_of
from training import written
from training.inputs import Example
from training.rows import GARBLED, ORDERED, lines_of

_OF_A_SET = 500  # sentences
# Chunks and users' questions are often terse or ungrammatical, and are not garbled for that.
_TEXTS = (
    ("ragtruth_qa", "answer"),
    ("ragtruth_qa", "contexts"),
    ("expertqa", "answer"),
    ("mtrag", "contexts"),
    ("evouna", "question"),
)


def order_examples(data: Path) -> Iterator[Example]:
    rng = Random(0)
    sets = {"written_roles": [text for _, text, _ in written.tagged_sentences() if text.isascii()]}
    for name, field in _TEXTS:
        found = [line[field] for line in lines_of(data / f"{name}.jsonl")]
        sets[f"{name}_{field}"] = (
            ["\n".join(one) for one in found] if field == "contexts" else found
        )
    for name, texts in sets.items():
        sentences = [read for text in texts for one in prose_of(text) if (read := as_read(one))]
        sentences = list(dict.fromkeys(sentences))
        for sentence in rng.sample(sentences, min(len(sentences), _OF_A_SET)):
            yield Example(name, sentence, (sentence,), ORDERED)
            yield Example(name, sentence, (garbled(sentence, rng),), GARBLED)


def garbled(sentence: str, rng: Random) -> str:
    """Its words in any order. Sometimes the first few stay, so that a good start proves nothing."""
    words = sentence.split()
    kept = rng.choice((0, 0, len(words) // 4))
    return " ".join([*words[:kept], *rng.sample(words[kept:], len(words) - kept)])
