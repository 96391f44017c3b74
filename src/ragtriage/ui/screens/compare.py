"""Two runs item by item, several in a ranking, or the judges of the same answers."""

from __future__ import annotations

from pathlib import Path

import streamlit as st

from ragtriage.analysis.lineup import shared_metrics
from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.api.comparing import compared, document_of
from ragtriage.api.listing import saved_at
from ragtriage.report.saving import page_of
from ragtriage.runs.finding import runs_named
from ragtriage.ui import frame
from ragtriage.ui.picking import chosen_runs

_WHAT = {"Runs": "One judge scored them all.", "Judges": "Each scored the same answers."}


def show() -> None:
    st.title("Compare")
    with st.container():
        hint = "Choose two or more, with the earlier one first, or type a folder's path"
        folders = chosen_runs("compared", hint, takes_paths=True)
    left, right = st.columns(2)
    what = left.radio(
        "What to compare",
        _WHAT,
        captions=list(_WHAT.values()),
        horizontal=True,
        key="what",
        bind="query-params",
    )
    if len(folders) < 2:
        return
    saved = {str(folder): saved_at(folder) for folder in folders}
    by = None
    if what == "Runs":
        options = [PASS_RATE, *_shared_metrics(list(saved.items()))]
        by = right.selectbox("Rank by", options, key="by", bind="query-params")
    with st.container():
        page = _page(list(saved.items()), by, what == "Judges")
    frame.show(page, "compare")


@st.cache_data(max_entries=8, show_spinner=False)  # type: ignore[untyped-decorator]
def _shared_metrics(saved: list[tuple[str, float]]) -> list[str]:
    return shared_metrics([run for folder, _ in saved for _, run in runs_named(folder)])[0]


@st.cache_data(max_entries=8, show_spinner="Comparing…")  # type: ignore[untyped-decorator]
def _page(saved: list[tuple[str, float]], by: str | None, judges: bool) -> str:
    return page_of(document_of(compared([Path(folder) for folder, _ in saved], by, judges)))


if __name__ == "__main__":
    show()
