"""The saved runs."""

from __future__ import annotations

from pathlib import Path

import streamlit as st

from ragtriage.api.listing import Listed, listed_runs
from ragtriage.ui import places, run_view
from ragtriage.ui.picking import facts
from ragtriage.ui.wording import said

_AT_ONCE = 20


def show() -> None:
    st.title("Runs")
    with st.container():
        _list(listed_runs(places.runs_folder()))
    _from_elsewhere()


def _list(runs: dict[str, Listed]) -> None:
    if not runs:
        st.info(said(f"There is no run in {places.runs_folder()} yet."))
        st.page_link(places.EVALUATE, label="Evaluate a file")
        return
    hint = "A part of its name, its date or its judge"
    words = st.text_input("Find a run", placeholder=hint, key="find", persist_state="session")
    found = [
        name
        for name, run in runs.items()
        if all(word in f"{name} {facts(run)}".casefold() for word in words.casefold().split())
    ]
    most = st.session_state.setdefault("runs shown", _AT_ONCE)
    for name in found[:most]:
        with st.container(border=True, gap=None):
            st.page_link(places.REPORT, label=said(name), query_params={"run": name})
            st.caption(said(facts(runs[name])))
    st.caption(f"{len(found[:most]):,} of {len(runs):,} are shown, with the newest first.")
    if len(found) > most:
        more = {"runs shown": most + _AT_ONCE}
        st.button("Show more", on_click=st.session_state.update, args=[more])


def _from_elsewhere() -> None:
    """It is typed, and stays out of the address: a link must not open any folder on this machine."""
    if typed := st.text_input(
        "Or open a run folder from elsewhere", placeholder="Its path"
    ).strip():
        run_view.show(Path(typed).expanduser())


if __name__ == "__main__":
    show()
