"""Choosing runs. A link names a run by its place in the folder of runs, and can name no other."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import streamlit as st

from ragtriage.api.listing import Listed, listed_runs
from ragtriage.base.errors import UserError
from ragtriage.report.document import counted
from ragtriage.ui import places
from ragtriage.ui.wording import said


def facts(run: Listed) -> str:
    date = f"{run.created:%Y-%m-%d %H:%M} UTC"
    if not run.items:
        return f"{date} · cannot be read"
    return (
        f"{date} · {run.judge} · {counted(run.items, 'item')} · {run.passed / run.items:.0%} pass"
    )


def not_here(name: str) -> UserError:
    return UserError(f"There is no run “{name}” in {places.runs_folder()}.")


def chosen_runs(key: str, placeholder: str, takes_paths: bool = False) -> list[Path]:
    """The choice is kept in the address. With `takes_paths`, a folder from elsewhere may be typed."""
    runs = listed_runs(places.runs_folder())
    chosen, linked = st.session_state.get(key, []), st.query_params.get_all("run")
    if linked and linked != _among(runs, chosen):
        chosen = _among(runs, linked)
    # Set anew each time, since the browser knows an option by its text, which a label may change.
    st.session_state[key] = chosen if takes_paths else _among(runs, chosen)

    def link() -> None:
        st.query_params["run"] = _among(runs, st.session_state[key])

    chosen = st.multiselect(
        "Runs",
        list(runs),
        format_func=lambda name: f"{name} · {facts(runs[name])}" if name in runs else name,
        key=key,
        on_change=link,
        placeholder=placeholder,
        accept_new_options=takes_paths,
        wrap=True,
        persist_state="session",
    )
    if missing := [name for name in linked if name not in runs]:
        st.warning(said(not_here(missing[0])))
    if linked != _among(runs, chosen):
        link()
    return [runs[name].folder if name in runs else Path(name).expanduser() for name in chosen]


def _among(runs: Mapping[str, Listed], names: list[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name in runs]
