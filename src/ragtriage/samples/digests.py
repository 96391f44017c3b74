"""Short names for what a sample holds, by which two runs can tell that they hold the same."""

from __future__ import annotations

import hashlib

import polars as pl

from ragtriage.base.files import FORMAT_VERSION, digest
from ragtriage.samples.sample import Sample

_ROWS_AT_ONCE = 2000


def fingerprint(sample: Sample, format_version: int = FORMAT_VERSION) -> str:
    """Of the question and its labels: what the system under test does not control."""
    keywords = sample.keywords and sorted(sample.keywords)
    asked = [sample.question, sample.reference, sample.relevant_ids, keywords]
    said_before = [turn["content"] for turn in sample.history or () if turn["role"] == "user"]
    added = [sample.answerable, sample.reference_contexts, said_before or None]
    if format_version > 1 and any(label is not None for label in added):
        return digest([*asked, *added])[:12]
    return digest(asked)[:12]


def content(sample: Sample) -> str:
    """Of what a judge or a person reads: the conversation, the chunks and the answer."""
    return digest([sample.history or None, sample.question, sample.contexts, sample.answer])[:12]


def made_id(question: str) -> str:
    """The id of an item that was given none. Repeats of its question add -2, -3 and so on."""
    return f"q{digest(question)[:8]}"


def table_digest(samples: pl.DataFrame) -> str:
    whole = hashlib.sha256(ascii(samples.columns).encode())
    for part in samples.iter_slices(_ROWS_AT_ONCE):
        whole.update(ascii(part.rows()).encode())
    return whole.hexdigest()[:32]
