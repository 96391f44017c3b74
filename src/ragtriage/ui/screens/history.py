"""The runs in the order of time."""

from __future__ import annotations

from pathlib import Path

import streamlit as st

from ragtriage.api.history import history_document
from ragtriage.api.listing import saved_at
from ragtriage.report.saving import page_of
from ragtriage.runs.finding import run_folders
from ragtriage.ui import frame, places
from ragtriage.ui.picking import chosen_runs


def show() -> None:
    st.title("History")
    with st.container():
        folders = chosen_runs("in the history", "All of them") or run_folders(places.runs_folder())
    if not folders:
        st.info(
            "There is no run yet. A history shows how the scores move from one run to the next."
        )
        return
    with st.container():
        page = _page([(str(folder), saved_at(folder)) for folder in folders])
    frame.show(page, "history")


@st.cache_data(max_entries=4, show_spinner="Reading the runs…")  # type: ignore[untyped-decorator]
def _page(saved: list[tuple[str, float]]) -> str:
    return page_of(history_document([Path(folder) for folder, _ in saved], places.runs_folder()))


if __name__ == "__main__":
    show()
