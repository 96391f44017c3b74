"""The report of the run that the address names."""

from __future__ import annotations

import streamlit as st

from ragtriage.api.listing import listed_runs
from ragtriage.ui import places, run_view, tasks
from ragtriage.ui.picking import facts, not_here
from ragtriage.ui.wording import said


def show() -> None:
    if (name := st.query_params.get("run")) is None:
        st.switch_page(places.RUNS)
    task = tasks.find("run", name)
    if task and task.state == "working":
        st.caption("The report opens here when it is ready. You may leave or reload this page.")
    elif run := listed_runs(places.runs_folder()).get(name):
        st.caption(said(f"Saved in {run.folder} · {facts(run)}"))
        run_view.show(run.folder)
    elif not task:
        raise not_here(name)


if __name__ == "__main__":
    show()
