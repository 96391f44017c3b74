"""The app's outputs. A run is shown as its own report page, so the two cannot drift apart."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import streamlit as st

from ragtriage.analysis.labelling import with_known_labels
from ragtriage.analysis.statistics import Tables, statistics
from ragtriage.api.comparing import compared, document_of
from ragtriage.base.console import counting
from ragtriage.base.errors import UserError
from ragtriage.config.settings import validated
from ragtriage.report.flat import FORMATS
from ragtriage.report.markdown import escaped
from ragtriage.report.run_report import estimate_summary, run_report
from ragtriage.report.saving import page_of, save_run
from ragtriage.runs.folder import read_run
from ragtriage.runs.job import Job
from ragtriage.runs.label_store import keep
from ragtriage.runs.results import Results
from ragtriage.ui.review import reviewed

_DOWNLOADS = {"JSON": "json", "Markdown": "md", "CSV": "csv"}
_PAGE_HEIGHT = 1400


@dataclass(frozen=True)
class _Shown:
    results: Results
    tables: Tables
    page: str

    @classmethod
    def of(cls, results: Results) -> _Shown:
        tables = statistics(results)
        return cls(results, tables, page_of(run_report(results, tables), (results, tables)))


@contextmanager
def messages() -> Iterator[None]:
    """Bad input gets the command line's message."""
    try:
        yield
    except UserError as error:
        st.error(escaped(str(error)))


def estimate(job: Job) -> None:
    st.caption(escaped(" ".join(job.reading_notes())))
    st.info(escaped(" ".join(estimate_summary(job.samples.height, job.estimate()))))


def run(slot: str, job: Job) -> None:
    st.session_state.pop(slot, None)
    bar = st.progress(0.0, "Starting the judge…")

    def show(done: int) -> None:
        bar.progress(done / job.rows, f"Scored {done:,} of {job.rows:,} rows")

    try:
        results = job.run(counting(job.rows, show))
        bar.progress(1.0, "Making the report…")
        st.session_state[slot] = _Shown.of(with_known_labels(results))
    finally:
        bar.empty()


def result(slot: str, runs: Path) -> None:
    if slot not in st.session_state:
        return
    shown = st.session_state[slot]
    st.divider()
    with messages():
        if labelled := reviewed(shown.results, slot):
            shown = st.session_state[slot] = _Shown.of(labelled)
            keep(labelled.extras["labels"], labelled.settings.cache.folder, runs)
            if folder := st.session_state.get(f"folder of {labelled.manifest['run_id']}"):
                save_run(labelled, shown.tables, folder, as_update=True)
    naming, saving, downloads = st.columns([3, 1, 5], vertical_alignment="bottom")
    name = naming.text_input("Save as", shown.results.manifest["name"])
    if saving.button("Save", width="stretch"):
        with messages():
            _save(shown, runs, name)
    with downloads:
        _downloads(shown)
    st.iframe(shown.page, height=_PAGE_HEIGHT)


def reopened(folder: Path) -> None:
    results = read_run(folder)
    if labelled := reviewed(results, "reopened"):
        results, _ = save_run(labelled, statistics(labelled), folder, as_update=True)
    shown = _Shown.of(results)
    _downloads(shown)
    st.iframe(shown.page, height=_PAGE_HEIGHT)


def comparison(a: Path, b: Path) -> None:
    page = page_of(document_of(compared([a, b])))
    st.download_button("Download HTML", page, "compare.html", "text/html", on_click="ignore")
    st.iframe(page, height=_PAGE_HEIGHT)


def _save(shown: _Shown, runs: Path, name: str) -> None:
    validated(shown.results.manifest["config"] | {"run": {"name": name}})  # one folder, not a path
    if (folder := runs / name).exists():
        raise UserError(f"{folder} exists. Choose another name.")
    save_run(shown.results, shown.tables, folder)
    st.session_state[f"folder of {shown.results.manifest['run_id']}"] = folder
    st.success(escaped(f"Saved in {folder}"))


def _downloads(shown: _Shown) -> None:
    button = partial(st.download_button, on_click="ignore")
    with st.container(horizontal=True, horizontal_alignment="right"):
        button("Download HTML", shown.page, "report.html", "text/html", type="primary")
        for title, suffix in _DOWNLOADS.items():
            button(title, partial(FORMATS[suffix], shown.results, shown.tables), f"report.{suffix}")
