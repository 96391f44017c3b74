"""The app's inputs, which add up to the same job that the command line makes."""

from __future__ import annotations

import tempfile
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
import streamlit as st

from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings, presets
from ragtriage.config.settings import Dataset
from ragtriage.judges.factory import set_up
from ragtriage.metrics.registry import BUILT_IN
from ragtriage.runs.job import Job
from ragtriage.runs.preparing import prepare
from ragtriage.samples.reading.guessing import Guesser
from ragtriage.samples.reading.loading import load_samples
from ragtriage.samples.reading.readers import SUFFIXES, file_rows
from ragtriage.samples.reading.tables import layout_of

_ENCODINGS = ("utf-8", "windows-1252", "gbk", "shift_jis", "windows-1251")
_ROWS_LOOKED_AT = 200
_FIELDS = (
    "question",
    "answer",
    "contexts",
    "reference",
    "id",
    "context_ids",
    "relevant_ids",
    "keywords",
)


def job() -> Job | None:
    upload = st.file_uploader("Your questions, chunks and answers", type=[s[1:] for s in SUFFIXES])
    if upload is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(upload.name).name)
        path.write_bytes(upload.getvalue())
        try:
            overrides = _reading(path, upload.file_id)
            left, right = st.columns(2, border=True)
            with left:
                agentic, metrics = _metrics()
            with right:
                judge, key = _judge()
            return prepare(path, metrics, overrides=overrides | judge, agentic=agentic, api_key=key)
        except UserError as error:
            raise UserError(str(error).replace(str(path), path.name)) from None


def saved_run(title: str, runs: Path) -> Path | None:
    found = sorted(runs.glob("*/run.json"), key=lambda path: -path.stat().st_mtime)
    hint = "Choose a run, or type the path of a run folder"
    name = st.selectbox(
        title, [path.parent.name for path in found], None, placeholder=hint, accept_new_options=True
    )
    if not name:
        return None
    return runs / name if (runs / name).exists() else Path(name)


def _reading(path: Path, upload: str) -> dict[str, Any]:
    """The mapping opens by itself when the file cannot be read without it."""
    place = st.container()
    chosen = {
        key.removeprefix(upload): value
        for key, value in st.session_state.items()
        if key.startswith(upload) and value
    }
    dataset = load_settings({"dataset": "file", **chosen}).dataset
    samples = None
    try:
        samples = load_samples(path, dataset)[0]
    finally:
        with place.expander("Columns and encoding", expanded=samples is None):
            st.selectbox("Encoding", _ENCODINGS, key=f"{upload}dataset.encoding")
            names = _column_names(path, dataset)
            for field, column in zip(_FIELDS, st.columns(4) * 2, strict=True):
                column.selectbox(
                    field,
                    names,
                    None,
                    key=f"{upload}dataset.columns.{field}",
                    placeholder="automatic",
                )
    st.caption(f"{samples.height:,} items. The first few, as they were read:")
    shown = samples.select(column for column in samples if column.count()).drop("question_id")
    st.dataframe(
        shown.head(5).with_columns(pl.selectors.by_dtype(pl.List(pl.String)).list.join(" ¶ "))
    )
    return chosen


def _column_names(path: Path, dataset: Dataset) -> list[str]:
    """With the paths inside them."""
    try:
        rows = [row for _, row in islice(file_rows(path, layout_of(dataset)), _ROWS_LOOKED_AT)]
    except UserError:
        return []  # loading the samples has raised the same error
    return Guesser([row for row in rows if isinstance(row, dict)]).paths


def _metrics() -> tuple[bool, list[str] | None]:
    captions = ("You choose the metrics.", "Each item gets every metric that its fields allow.")
    if st.radio("Mode", ("Manual", "Agentic"), captions=captions, horizontal=True) == "Agentic":
        return True, None
    return False, st.multiselect("Metrics", list(BUILT_IN), load_settings().metrics)


def _judge() -> tuple[dict[str, Any], str | None]:
    """A pasted key goes to this job's client and nowhere else: it is never one of the settings."""
    default = load_settings().judge.name
    name = st.selectbox("Judge", sorted(presets("judge"), key=lambda name: name != default))
    preset = load_settings({"judge": name}).judge
    if not (judge := set_up(preset)).sends_requests:
        st.caption(judge.summary)
        return {"judge": name}, None
    left, right = st.columns(2)
    model = left.text_input("Model", preset.model or "", key=f"{name}.model")
    endpoint = right.text_input("Endpoint", preset.base_url or "", key=f"{name}.endpoint")
    key = st.text_input(
        "API key",
        type="password",
        key=f"{name}.key",
        autocomplete="off",
        help="Kept in this browser session only.",
    )
    left, right = st.columns(2)
    overrides = {
        "judge": name,
        "judge.model": model.strip() or None,
        "judge.base_url": endpoint.strip() or None,
        "judge.price.input": left.number_input("Price of a million prompt tokens", 0.0, value=None),
        "judge.price.output": right.number_input(
            "Price of a million reply tokens", 0.0, value=None
        ),
    }
    if not key and endpoint.strip() != (preset.base_url or endpoint.strip()):
        overrides["judge.api_key_env"] = None  # the machine's own key is not for a typed endpoint
    return overrides, key or None
