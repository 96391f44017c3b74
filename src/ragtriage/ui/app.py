"""The app. `ragtriage ui` runs this file under Streamlit, with the folder of runs."""

from __future__ import annotations

import streamlit as st

from ragtriage.ui import places, task_views
from ragtriage.ui.wording import messages

st.set_page_config(page_title="ragtriage", layout="wide")
page = st.navigation(
    [
        st.Page(places.OVERVIEW, title="Overview", default=True),
        st.Page(places.EVALUATE, title="Evaluate", url_path="evaluate"),
        st.Page(places.RUNS, title="Runs", url_path="earlier"),
        st.Page(places.REPORT, title="Report", url_path="report", visibility="hidden"),
        st.Page(places.COMPARE, title="Compare", url_path="compare"),
        st.Page(places.HISTORY, title="History", url_path="history"),
        st.Page(places.FIT, title="Fit", url_path="fit"),
    ],
    position="top",
)
st.html(places.STYLE)
task_views.panel(page.url_path)
with messages():
    page.run()
