"""The uploaded file, which stays with the browser session while other pages are shown."""

from __future__ import annotations

import tempfile
import uuid
from pathlib import Path
from typing import Any

import polars as pl
import streamlit as st

from ragtriage.config.settings import Dataset
from ragtriage.samples.reading import outline
from ragtriage.samples.reading.loading import load_samples
from ragtriage.samples.reading.readers import SUFFIXES
from ragtriage.ui.tasks import Watch, watched

Read = tuple[pl.DataFrame, dict[str, Any]]


class Upload:
    """Each control runs the page again, so the file is read only when the way to read it changes."""

    def __init__(self, name: str, content: bytes) -> None:
        self._folder = tempfile.TemporaryDirectory()  # it goes when this object does
        self.id, self.path = uuid.uuid4().hex, Path(self._folder.name, Path(name).name)
        self.path.write_bytes(content)
        self.warnings: list[str] = []
        self._read: tuple[Dataset, Read] | None = None
        self._outlines: dict[str, tuple[dict[str, list[list[str]]], list[str]]] = {}

    def load(self, path: Path, dataset: Dataset) -> Read:
        if self._read is None or self._read[0] != dataset:
            with watched(Watch()) as watch:
                self._read = dataset, load_samples(path, dataset)
            self.warnings = watch.notes
        return self._read[1]

    def tops(self, dataset: Dataset) -> dict[str, list[list[str]]]:
        return self._outline(dataset)[0]

    def column_names(self, dataset: Dataset) -> list[str]:
        return self._outline(dataset)[1]

    def _outline(self, dataset: Dataset) -> tuple[dict[str, list[list[str]]], list[str]]:
        if (key := dataset.model_dump_json()) not in self._outlines:
            found = outline.tops(self.path, dataset), outline.column_names(self.path, dataset)
            self._outlines[key] = found
        return self._outlines[key]


def upload() -> Upload | None:
    """Streamlit empties an uploader that leaves the page, so only a change of it is heeded."""

    def take() -> None:
        file = st.session_state["uploader"]
        st.session_state["upload"] = file and Upload(file.name, file.getvalue())

    kinds = [suffix.removeprefix(".") for suffix in SUFFIXES]
    st.file_uploader("Your questions, chunks and answers", kinds, key="uploader", on_change=take)
    found: Upload | None = st.session_state.get("upload")
    return found
