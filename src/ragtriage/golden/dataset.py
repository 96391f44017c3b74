"""A golden set as the pipeline's dataset. Its writer is no part of the `judge` settings."""

from __future__ import annotations

import logging
import shlex
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.base.characters import visible
from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.config.composing import load_settings, parse_overrides
from ragtriage.config.settings import Dataset, JudgeSettings, Settings
from ragtriage.golden.documents import read_corpus
from ragtriage.golden.files import rows_of
from ragtriage.golden.making import Maker
from ragtriage.golden.notes import what_was_made, what_was_not_read
from ragtriage.samples.reading.loading import load_samples

log = logging.getLogger(__name__)


def build_golden_set(settings: Settings, conf: Path) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The samples, and where they came from."""
    dataset = settings.dataset
    if not dataset.path or dataset.path.endswith(".yaml"):
        raise UserError("dataset=documents needs dataset.path, the folder of your documents.")
    writer, place = _writer(dataset.writer or "", conf), Path(dataset.path).expanduser()
    corpus = read_corpus(place, dataset.encoding)
    for line in what_was_not_read(corpus):
        log.warning(visible(line))
    made = Maker(corpus, dataset.questions or 0, dataset.seed).make(writer, settings.cache.folder)
    for line in what_was_made(made, corpus):
        print(visible(line))
    if any(failure.reason == "request_failed" for failure in made.failed):
        # DVC would keep this set, which the same settings would not give again.
        raise UserError("Some requests got no answer. Run the same command to retry only those.")
    if not made.kept:
        raise UserError("No question was kept.")
    samples, read = load_samples(rows_of(made.kept, writer.model), Dataset(name="file", path=None))
    return samples, read | {"source": place.name, "source_sha256": digest(corpus.texts)}


def _writer(spec: str, conf: Path) -> JudgeSettings:
    try:
        preset, *words = shlex.split(spec)
    except ValueError:
        preset, words = "local", []
    if preset == "local":
        raise UserError(
            "dataset.writer names the LLM that writes the questions: a judge's preset and its "
            "overrides, as in dataset.writer='ollama judge.model=NAME'."
        )
    return load_settings({"judge": preset, **parse_overrides(words)}, conf).judge
