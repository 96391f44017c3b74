"""The tasks, at the top of every page: how far each is, or how it ended."""

from __future__ import annotations

import streamlit as st

from ragtriage.ui import places, tasks
from ragtriage.ui.tasks import Task, Watch
from ragtriage.ui.wording import said

_PAGES = {"run": (places.REPORT, "report"), "profile": (places.FIT, "fit")}
_NOTES_SHOWN = 3
_IDLE_SECONDS_SHOWN = 15


def panel(route: str) -> None:
    """It always takes one place on the page: a frame below it would reload if it moved."""
    # These are noted first, so that one that ends just now is not missed by both.
    working = [task for task in tasks.every() if task.state == "working"]
    for task in tasks.every():
        if task.state == "done" and _is_open(task, route):
            for note in task.watch.notes:
                st.toast(said(note), duration="long")
            tasks.forget(task)
    with st.container():
        st.fragment(_cards, run_every=1 if working else None)(working, route)


def open_page_of(task: Task) -> None:
    """That page shows the result once it is there, so its address holds from the start."""
    st.switch_page(_PAGES[task.kind][0], query_params={task.kind: task.name})


def _is_open(task: Task, route: str) -> bool:
    return (route, st.query_params.get(task.kind)) == (_PAGES[task.kind][1], task.name)


def _cards(were_working: list[Task], route: str) -> None:
    if any(task.state != "working" for task in were_working):
        st.rerun()
    for task in tasks.every():
        with st.container(border=True):
            if task.state == "working":
                _working(task)
            else:
                _ended(task, route)


def _working(task: Task) -> None:
    watch, is_stopping = task.watch, task.stop.is_set()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = f"**{said(task.name)}**: {'Stopping…' if is_stopping else _status(watch)}"
        st.progress(min(watch.done / max(watch.total, 1), 1.0), text)
        st.button(
            "Stop", f"stop {task.kind} {task.name}", on_click=task.stop.set, disabled=is_stopping
        )
    for note in watch.notes[-_NOTES_SHOWN:]:
        st.caption(said(note))


def _status(watch: Watch) -> str:
    if not watch.total:
        return f"{watch.label}…"
    status = f"{watch.label}, {watch.done:,} of {watch.total:,}."
    if watch.seconds_idle >= _IDLE_SECONDS_SHOWN:
        return f"{status} Waiting for the judge, for {_time(watch.seconds_idle)} now."
    if left := watch.seconds_left:
        return f"{status} About {_time(left)} left."
    return status


def _time(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


def _ended(task: Task, route: str) -> None:
    name, why = f"**{said(task.name)}**", said(task.why)
    if task.state == "done":
        st.success(f"{name} is saved.")
    elif task.state == "failed":
        st.error(f"{name} failed. {why}")
    else:
        st.warning(
            f"{name} was stopped. {why} What was judged is cached, so a new start goes on from there."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if task.state == "done":
            page = _PAGES[task.kind][0]
            st.page_link(page, label=f"Open the {task.kind}", query_params={task.kind: task.name})
        elif task.kind == "run" and route != "evaluate":
            st.page_link(places.EVALUATE, label="Back to the form")
        st.button("Dismiss", f"dismiss {task.kind} {task.name}", on_click=tasks.forget, args=[task])
