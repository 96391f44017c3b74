"""The app's pages. `ragtriage ui` runs this file under Streamlit, with the folder of runs."""

from __future__ import annotations

import sys
from pathlib import Path

import streamlit as st

from ragtriage.config.composing import shipped
from ragtriage.runs.preparing import prepare
from ragtriage.ui import forms, views

RUNS = Path(sys.argv[1])


def overview() -> None:
    st.title("ragtriage")
    st.markdown(
        "##### Find out why your RAG system's answers fail, and how far to trust that verdict."
    )
    steps = (
        (
            "1. Bring a file",
            "One row for each question, with the chunks that were retrieved and the answer. "
            "CSV, Excel, JSON and Parquet all work.",
        ),
        (
            "2. Choose a judge",
            "The local judge needs no key, and nothing leaves this machine. "
            "For other languages, use an LLM.",
        ),
        (
            "3. Read the causes",
            "Each failure gets a cause and a next step, and each claim its evidence.",
        ),
    )
    for column, (title, text) in zip(st.columns(3, border=True), steps, strict=True):
        column.markdown(f"**{title}**\n\n{text}")
    example, own, _ = st.columns([1, 1, 3])
    if own.button("Use my own file", width="stretch"):
        st.switch_page(PAGES[1])
    if example.button("Try the example", type="primary", width="stretch"):
        with views.messages():
            views.run("example", prepare(shipped("examples") / "library/logged.jsonl"))
    st.caption(
        "The example is a dozen answers about an invented library. "
        "The first run downloads the local judge's models."
    )
    views.result("example", RUNS)


def evaluate() -> None:
    st.title("Evaluate")
    with views.messages():
        if job := forms.job():
            views.estimate(job)
            if st.button("Run", type="primary"):
                views.run("evaluated", job)
    views.result("evaluated", RUNS)


def earlier() -> None:
    st.title("Earlier runs")
    if folder := forms.saved_run("Run", RUNS):
        with views.messages():
            views.reopened(folder)


def compare() -> None:
    st.title("Compare")
    left, right = st.columns(2)
    with left:
        a = forms.saved_run("Run A (before)", RUNS)
    with right:
        b = forms.saved_run("Run B (after)", RUNS)
    if a and b:
        with views.messages():
            views.comparison(a, b)


PAGES = [
    st.Page(overview, title="Overview", default=True),
    st.Page(evaluate, title="Evaluate"),
    st.Page(earlier, title="Earlier runs"),
    st.Page(compare, title="Compare"),
]
st.set_page_config(page_title="ragtriage", layout="wide")
st.navigation(PAGES, position="top").run()
