"""Labelled rows, whatever set they come from, and the splits that keep some of them apart."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ragtriage.base.files import digest
from ragtriage.judges.kinds.claims import ClaimsQuestion
from ragtriage.judges.local.follow_ups import standalone
from ragtriage.judges.local.needs import needs
from ragtriage.judges.local.passages import Need, needs_in
from ragtriage.text.conversation import Turn

# The sets that each split leaves out whole. Its public sets have little in common.
_LEFT_OUT = (
    ("ragtruth_qa", "nomiracl"),
    ("ragtruth_json", "written_records", "evouna"),  # those records were written to resemble it
    ("ragtruth_summary", "clapnq"),
    ("wice", "mtrag"),
    ("expertqa", "web_results"),
)
# A row's labels are those that it may have: people seldom say in which way a claim fails.
Labels = tuple[str, ...]
SUPPORTED, ABSENT, CONTRADICTED = ("entailment",), ("neutral",), ("contradiction",)
UNSUPPORTED = ABSENT + CONTRADICTED
MEETS, MISSES, UNRELATED = ("meets",), ("misses",), ("unrelated",)
UNMET = MISSES + UNRELATED
ORDERED, GARBLED = ("ordered",), ("garbled",)
GOOD = (SUPPORTED, MEETS, ORDERED)
Places = Sequence[Sequence[int]]  # the start and the end of each


@dataclass(frozen=True)
class Row:
    """Rows of one `group` share a question or a source, and are never parted by a split.

    `text` is an answer, or with `is_a_reference` the reference to which `contexts` holds an answer.
    `spans` are the places in it that are marked as unsupported. `chunk_labels` has the labels of
    each chunk, where they are known. A doubtful chunk has none, and nor has a doubtful span.
    """

    set: str
    group: str
    question: str
    labels: Labels
    text: str = ""
    contexts: tuple[str, ...] = ()
    history: tuple[Turn, ...] = ()
    spans: Places | None = None
    doubtful_spans: Places = ()
    is_a_reference: bool = False
    chunk_labels: tuple[Labels, ...] | None = None

    @property
    def is_good(self) -> bool:
        return self.labels in GOOD

    @property
    def asked(self) -> str:
        return standalone(self.question, self.history) if self.history else self.question

    @property
    def need(self) -> Need:
        """The whole question, since a label is about all of it."""
        asked = self.as_claims()
        found = needs(asked.question)
        whole = found[0] if len(found) == 1 else f"{asked.question[-300:].rstrip('?. ')}?"
        return needs_in(asked, [whole], language_of(self.set) == "english")[0]

    def as_claims(self) -> ClaimsQuestion:
        return ClaimsQuestion(
            self.asked,
            self.text,
            self.contexts,
            self.is_a_reference,
            history=self.history,
            user_is_a_source=True,
        )


class Split(NamedTuple):
    """It keeps apart some whole sets, and one fold of every other. With no number, it keeps nothing apart.

    So five rounds of training give both the cross-validation and the figures for sets left out.
    """

    number: int | None = None

    @property
    def name(self) -> str:
        return "all" if self.number is None else f"split-{self.number}"

    def leaves_out(self, set: str) -> bool:
        return self.number is not None and set in _LEFT_OUT[self.number]

    def has_in_its_fold(self, set: str, group: str) -> bool:
        folds = [split for split in SPLITS if not split.leaves_out(set)]
        return self == folds[int(digest(group)[:8], 16) % len(folds)]

    def keeps_apart(self, set: str, group: str) -> bool:
        return self.leaves_out(set) or self.has_in_its_fold(set, group)


SPLITS = [Split(number) for number in range(len(_LEFT_OUT))]


def language_of(set: str) -> str:
    """The name of the profile whose models cut up the set's texts."""
    is_foreign = (
        set == "nomiracl" or set.endswith("-languages") or set.startswith("written_foreign")
    )
    return "multilingual" if is_foreign else "english"


def lines_of(file: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, file.read_bytes().splitlines()))
