"""The samples that a `dataset` setting stands for."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.base.errors import UserError
from ragtriage.base.files import checksum
from ragtriage.config.settings import Settings
from ragtriage.samples.benchmark.strategyqa import download, read_entries
from ragtriage.samples.benchmark.variants import build_variants
from ragtriage.samples.reading.loading import load_samples
from ragtriage.samples.table import to_frame


def build_dataset(settings: Settings) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The samples, and where they came from."""
    dataset = settings.dataset
    unset = (dataset.path or ".yaml").endswith(".yaml")
    if dataset.url and dataset.sha256 and unset:
        path = download(dataset.url, dataset.sha256, settings.cache.folder / "downloads")
    elif dataset.path and not unset:
        path = Path(dataset.path).expanduser()
    else:
        raise UserError(f"dataset={dataset.name} needs dataset.path.")
    if dataset.name == "file":
        return load_samples(path, dataset)
    entries = read_entries(path)
    questions = dataset.questions or len(entries)
    if questions > len(entries):
        raise UserError(
            f"dataset.questions is {questions}, but {path.name} has {len(entries)}. "
            "Lower it, or set it to null for all."
        )
    samples = to_frame(list(build_variants(entries, questions, dataset.seed, dataset.reword)))
    return samples, {"source": path.name, "source_sha256": checksum(path)}
