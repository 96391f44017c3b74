"""The model-written, model-labelled examples in examples/, and what their readers share."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ragtriage.text.conversation import Turn
from training.rows import Row

EXAMPLES = Path(__file__).with_name("examples")
KEPT_APART = EXAMPLES / "claims-languages.jsonl"  # it measures the multilingual judge
LOGS_KEPT_APART = (EXAMPLES / "logs-kept-apart.jsonl", EXAMPLES / "logs-languages-kept-apart.jsonl")
# Each has good and unfaithful answers of one kind that is hard to check.
HARD_KEPT_APART = tuple(
    EXAMPLES / f"{name}-kept-apart.jsonl"
    for name in ("structured", "verdicts-languages", "numbers-languages")
)
FOREIGN_CHAT = "written_foreign_chat"  # claims outside English that read like those of real answers
LOGS = "written_logs"  # whole answers in a chatbot's voice, each also with one error at a time
FOREIGN_LOGS = "written_foreign_logs"
VERDICTS = "written_verdicts"  # questions that take a yes or a no
COMPOUND = "written_parts"  # questions that ask several things
DOCUMENTS = "written_documents"  # sources in many genres, whose claims say what they rest on
FOREIGN_DOCUMENTS = "written_foreign_documents"
Stretches = tuple[tuple[int, str], ...]  # where each role begins
_MARKED = re.compile(r"\{([a-z]+)\|([^{}]+)\}")


def labelled_pieces(line: str, unmarked: str) -> list[tuple[str, str]]:
    """Each piece with its label. Every second one is marked as {label|words}, and those around
    them, which may be empty, get the label `unmarked`."""
    first, *rest = _MARKED.split(line)
    pieces = [(unmarked, first)]
    for label, marked, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        pieces += [(label, marked), (unmarked, after)]
    return pieces


def tagged_sentences() -> Iterator[tuple[str, str, Stretches]]:
    """Each sentence's file, its text and its roles."""
    for file in sorted(EXAMPLES.glob("roles-*.txt")):
        for line in file.read_text(encoding="utf-8").splitlines():
            text, stretches = "", []
            for role, words in labelled_pieces(line.replace("`", ""), "claim"):
                stretches += [(len(text), role)] * any(map(str.isalnum, words))
                text += words
            if stretches:
                yield file.stem, text, tuple(stretches)


def asking(name: str, line: dict[str, Any]) -> Row:
    history = (Turn("user", line["earlier"]),) if line.get("earlier") else ()
    return Row(name, line["question"], line["question"], (), history=history)
