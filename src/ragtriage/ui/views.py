"""The app's outputs. A run is shown as its own report page, so the two cannot drift apart."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import streamlit as st

from ragtriage.changes import compare
from ragtriage.errors import UserError
from ragtriage.evaluation import Job
from ragtriage.report.flat import FORMATS
from ragtriage.report.folder import page_of
from ragtriage.report.markdown import escaped
from ragtriage.report.run_report import estimate_summary, run_report
from ragtriage.run import Run, load_run
from ragtriage.settings import validated

_DOWNLOADS = {"JSON": "json", "Markdown": "md", "CSV": "csv"}


@contextmanager
def messages() -> Iterator[None]:
    """Bad input gets the command line's message."""
    try:
        yield
    except UserError as error:
        st.error(escaped(str(error)))


def estimate(job: Job) -> None:
    st.info(escaped(" ".join(estimate_summary(job.samples.height, job.estimate()))))


def run(slot: str, job: Job) -> None:
    st.session_state.pop(slot, None)
    bar, done = st.progress(0.0, "Starting the judge…"), 0

    def advance(rows: int) -> None:
        nonlocal done
        done += rows
        if done % max(1, job.rows // 200) < rows:
            bar.progress(done / job.rows, f"Scored {done:,} of {job.rows:,} rows")

    try:
        finished = Run(job.run(advance))
        bar.progress(1.0, "Making the report…")
        st.session_state[slot] = finished, _page(finished)
    finally:
        bar.empty()


def result(slot: str, runs: Path) -> None:
    if slot not in st.session_state:
        return
    finished, page = st.session_state[slot]
    st.divider()
    naming, saving, downloads = st.columns([3, 1, 5], vertical_alignment="bottom")
    name = naming.text_input("Save as", finished._results.manifest["name"])
    if saving.button("Save", width="stretch"):
        with messages():
            folder = runs / str(
                validated(finished._results.manifest["config"] | {"run": {"name": name}}).run.name
            )
            if folder.exists():
                raise UserError(f"{folder} exists. Choose another name.")
            st.success(escaped(f"Saved in {finished.save(folder)}"))
    with downloads:
        _downloads(finished, page)
    st.iframe(page, height=1400)


def reopened(folder: Path) -> None:
    loaded = load_run(folder)
    page = _page(loaded)
    _downloads(loaded, page)
    st.iframe(page, height=1400)


def comparison(a: Path, b: Path) -> None:
    page = page_of(compare(a, b)._document)
    st.download_button("Download HTML", page, "compare.html", "text/html", on_click="ignore")
    st.iframe(page, height=1400)


def _page(finished: Run) -> str:
    return page_of(
        run_report(finished._results, finished._tables), (finished._results, finished._tables)
    )


def _downloads(finished: Run, page: str) -> None:
    with st.container(horizontal=True, horizontal_alignment="right"):
        st.download_button(
            "Download HTML", page, "report.html", "text/html", on_click="ignore", type="primary"
        )
        for title, suffix in _DOWNLOADS.items():
            content = partial(FORMATS[suffix], finished._results, finished._tables)
            st.download_button(title, content, f"report.{suffix}", on_click="ignore")
