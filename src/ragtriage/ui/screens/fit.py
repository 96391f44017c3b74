"""Fitting a judge to the labels of some runs, and the profiles that came of it."""

from __future__ import annotations

from pathlib import Path

import polars as pl
import streamlit as st

from ragtriage.base.errors import UserError
from ragtriage.judges.fitted import read_profile
from ragtriage.report.document import Table, cells
from ragtriage.report.fit_summary import fit_summary, is_used
from ragtriage.runs.folder import read_run
from ragtriage.ui import places, task_views, tasks, work
from ragtriage.ui.forms.judge import pasted_key
from ragtriage.ui.picking import chosen_runs
from ragtriage.ui.wording import control, messages, said

_JUDGES = {"Both": None, "The local judge": "local", "The LLM": "llm"}


def show() -> None:
    st.title("Fit")
    with st.container(), messages():
        if (name := st.query_params.get("profile")) and not tasks.find("profile", name):
            _result(name)
    st.markdown(
        "Open a run, mark its answers right or wrong, and press “Save labels”. A fit then makes a "
        "profile, with which a judge agrees with you more. The local judge also learns from the "
        "verdicts of an LLM."
    )
    with st.container(border=True), messages():
        _form()
    if profiles := places.profiles():
        st.subheader("Profiles")
    for name in profiles:
        st.page_link(places.FIT, label=said(name), query_params={"profile": name})


def _form() -> None:
    with st.container():
        folders = chosen_runs("fitted to", "Choose the runs to learn from")
    with st.container():
        only, key = _judge_and_key(folders)
    name = control(st.text_input, "run.name", "my-profile", max_chars=60, of="of the profile ")
    if st.button("Fit", type="primary", disabled=not folders):
        task_views.open_page_of(work.start_fit(name.strip(), folders, only, key))


def _judge_and_key(folders: list[Path]) -> tuple[str | None, str | None]:
    """The key is kept by endpoint, so that a choice of other runs cannot send it elsewhere."""
    runs = map(read_run, reversed(folders))
    if (
        llm := next((run.settings.judge for run in runs if run.judge.sends_requests), None)
    ) is None:
        return None, None
    choice = st.radio("Judge to fit", _JUDGES, horizontal=True, key="only", persist_state="session")
    if (only := _JUDGES[choice]) == "local":
        return only, None
    st.caption(said(f"Each label costs up to two verdicts of {llm.model}, at {llm.base_url}."))
    return only, pasted_key(f"{llm.base_url} ", llm.api_key_env)


def _result(name: str) -> None:
    if name not in places.profiles():
        raise UserError(f"There is no profile “{name}”.")
    profile = read_profile(file := places.profile_file(name))
    with st.container(border=True):
        st.subheader(said(name))
        for block in fit_summary(profile):
            if isinstance(block, Table):
                rows = [list(map(said, row)) for row in cells(block)]
                st.table(pl.DataFrame(rows, block.shown.columns, orient="row"), hide_index=True)
            else:
                st.caption(said(str(block)))
        if not is_used(profile):
            st.warning("This profile changes nothing. Label more answers, and fit again.")
            return
        st.caption(said(f"Saved as {file}"))
        if st.button("Use this profile", type="primary"):
            st.session_state["judge.profile"] = name
            st.switch_page(places.EVALUATE)


if __name__ == "__main__":
    show()
