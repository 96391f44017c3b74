"""The opening page."""

from __future__ import annotations

import streamlit as st

from ragtriage.config.composing import shipped
from ragtriage.runs.preparing import prepare
from ragtriage.ui import places, task_views, tasks, work

_STEPS = {
    "1. Bring a file": (
        "It has one row for each question, with the chunks that were retrieved and the answer. "
        "CSV, Excel, JSON and Parquet all work."
    ),
    "2. Choose a judge": (
        "The local judge needs no key, and your data stays on this machine. It reads other "
        "languages too, with fewer checks than in English. An LLM can also check your own rules."
    ),
    "3. Read the causes": "Each failure gets a cause and a next step, and each claim its evidence.",
}


def show() -> None:
    st.title("ragtriage")
    st.markdown(
        "##### Find out why your RAG system's answers fail, and how far to trust that verdict."
    )
    for column, (title, text) in zip(st.columns(3, border=True), _STEPS.items(), strict=True):
        column.markdown(f"**{title}**\n\n{text}")
    with st.container(horizontal=True):
        wants_the_example = st.button("Try the example", type="primary")
        if st.button("Use my own file"):
            st.switch_page(places.EVALUATE)
    st.caption(
        "The example is a dozen answers about an invented library. "
        "The first run downloads the local judge's models."
    )
    if wants_the_example:
        job = prepare(shipped("examples") / "library/logged.jsonl")
        begun = tasks.find("run", job.name)
        task_views.open_page_of(
            begun if begun and begun.state == "working" else work.start_run(job)
        )


if __name__ == "__main__":
    show()
