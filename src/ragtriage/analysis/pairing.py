"""Which items of two runs are the same item."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from ragtriage.base.files import FORMAT_VERSION
from ragtriage.samples.digests import content, fingerprint, made_id
from ragtriage.samples.table import from_frame

_REPEAT = re.compile(r"-\d+$")


class Marks(NamedTuple):
    """An item's fingerprint, and the digest of each content that it has been seen with."""

    fingerprint: str
    contents: Sequence[str]


@dataclass(frozen=True)
class Pairs:
    """`earlier` gives the earlier id of each paired item. `left_out` has the other ids, by why."""

    earlier: dict[str, str]
    left_out: dict[str, list[str]]


def marks_of(samples: pl.DataFrame, format_version: int = FORMAT_VERSION) -> dict[str, Marks]:
    return {
        sample.id: Marks(fingerprint(sample, format_version), [content(sample)])
        for sample in from_frame(samples)
    }


def paired(
    before: Mapping[str, Marks], samples: pl.DataFrame, format_version: int = FORMAT_VERSION
) -> Pairs:
    return paired_marks(before, marks_of(samples, format_version), made_ids(samples))


def made_ids(samples: pl.DataFrame) -> set[str]:
    """The ids that these questions get if they are given none."""
    return set(map(made_id, samples["question"].unique()))


def paired_marks(before: Mapping[str, Marks], after: Mapping[str, Marks], made: set[str]) -> Pairs:
    """By id, if the question and its labels are unchanged.

    The ids that we make for the repeats of a question only count them, so they shift when a row
    comes or goes. Those repeats are paired by their content.
    """
    groups: dict[tuple[str, str], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate((before, after)):
        for id, marks in items.items():
            stem = _REPEAT.sub("", id)
            groups[stem if stem in made else id, marks.fingerprint][side].append(id)
    found: dict[str, str] = {}
    ambiguous: list[str] = []
    unknown_before: list[str] = []
    for old, new in groups.values():
        same, old, new = _by_content(old, new, before, after)
        found |= same
        if len(old) == len(new):
            found.update(zip(new, old, strict=True))
        elif old and new:
            ambiguous += new
            unknown_before += old
    accounted, unclear = {*found.values(), *unknown_before}, set(ambiguous)
    gone = [id for id in before if id not in accounted]
    fresh = [id for id in after if id not in found and id not in unclear]
    edited = set(gone) & set(fresh)
    left_out = {
        "added": [id for id in fresh if id not in edited],
        "edited": [id for id in fresh if id in edited],
        "removed": [id for id in gone if id not in edited],
        "repeated questions that need ids to tell them apart": ambiguous,
    }
    return Pairs(
        {id: found[id] for id in after if id in found},
        {why: ids for why, ids in left_out.items() if ids},
    )


def _by_content(
    old: list[str], new: list[str], before: Mapping[str, Marks], after: Mapping[str, Marks]
) -> tuple[dict[str, str], list[str], list[str]]:
    """The pairs of equal content, and the ids that are left on each side."""
    holders = defaultdict(list)
    for id in reversed(old):
        for seen in before[id].contents:
            holders[seen].append(id)
    same: dict[str, str] = {}
    left = dict.fromkeys(old)
    for id in new:
        candidates = holders[after[id].contents[0]]
        while candidates and id not in same:
            if (candidate := candidates.pop()) in left:
                same[id] = candidate
                del left[candidate]
    return same, list(left), [id for id in new if id not in same]
