"""A saved run's report, with its downloads and the labels that people give in it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from ragtriage.analysis.label_files import labels_in_rows
from ragtriage.analysis.labelling import with_new_labels
from ragtriage.analysis.statistics import Tables, statistics
from ragtriage.api.listing import saved_at
from ragtriage.report.document import counted
from ragtriage.report.flat import FORMATS
from ragtriage.report.run_report import run_report
from ragtriage.report.saving import page_of, save_run
from ragtriage.runs.folder import read_run
from ragtriage.runs.results import Results
from ragtriage.samples.reading.rows import numbered
from ragtriage.ui import frame
from ragtriage.ui.tasks import Watch, watched
from ragtriage.ui.wording import messages, said

_EXPORTS = {"JSON": "json", "Markdown": "md", "CSV": "csv"}


@dataclass(frozen=True)
class _Shown:
    """The frame reloads if its page changes, so this stays while the reader goes from case to case."""

    version: tuple[Path, float]
    results: Results
    tables: Tables
    page: str


def show(folder: Path) -> None:
    # A widget's state ends when it leaves the page, so the listener's tells a new visit.
    is_new_visit = "listener" not in st.session_state
    shown, case = st.session_state.get("shown"), st.query_params.get("case")
    sent = frame.labels_sent()
    with st.container():
        if sent and shown:
            case = sent["case"]
            with messages():
                _save_labels(shown.results, sent["rows"], folder)
        version = (folder, saved_at(folder))
        if is_new_visit or not shown or shown.version != version:
            with st.spinner("Opening the report…"):
                results = read_run(folder)
                tables = statistics(results)
                page = page_of(run_report(results, tables), (results, tables), case)
            shown = st.session_state["shown"] = _Shown(version, results, tables, page)
    exports = {
        title: (suffix, partial(FORMATS[suffix], shown.results, shown.tables))
        for title, suffix in _EXPORTS.items()
    }
    frame.show(shown.page, "report", exports)


def _save_labels(results: Results, rows: list[Any], folder: Path) -> None:
    with watched(Watch()) as watch, st.spinner("Saving the labels…"):
        labelled = with_new_labels(results, labels_in_rows(results, "The review", numbered(rows)))
        save_run(labelled, folder, as_update=True)
    st.toast(said(" ".join([f"Saved {counted(len(rows), 'label')}.", *watch.notes])))
