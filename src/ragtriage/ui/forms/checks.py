"""What the items are held to: metrics, and the user's rules."""

from __future__ import annotations

from itertools import count

import streamlit as st

from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings
from ragtriage.metrics.registry import BUILT_IN
from ragtriage.ui.wording import LABELS, control

_MODES = {
    "Manual": "You choose the metrics.",
    "Agentic": "Each item gets every metric that its fields allow.",
}


def metrics() -> list[str] | None:
    """None stands for agentic mode."""
    captions = list(_MODES.values())
    if (
        st.radio("Mode", _MODES, captions=captions, key="mode", persist_state="session")
        == "Agentic"
    ):
        return None
    explained = "\n".join(f"- `{name}`: {metric.description}" for name, metric in BUILT_IN.items())
    usual = load_settings().metrics
    return list(
        control(st.multiselect, "metrics", list(BUILT_IN), usual, help=explained, wrap=True)
    )


def rules() -> list[tuple[str, str]]:
    """Each with its name. There is always an empty row for one more."""
    st.markdown(f"**{LABELS['rules']}**")
    st.caption("Say in plain words what every answer must do. An LLM or the cascade checks it.")
    found = []
    for number in count(1):
        wide, narrow = st.columns([3, 1])
        text = wide.text_input(
            f"Rule {number}",
            placeholder="The answer never promises a refund." if number == 1 else "",
            key=f"rule {number}",
            persist_state="session",
        )
        name = narrow.text_input(
            f"Name of rule {number}",
            placeholder=(unnamed := f"number_{number}"),
            key=f"name of rule {number}",
            persist_state="session",
        )
        if text.strip():
            found.append(("_".join(name.split()) or unnamed, text))
            st.session_state["rules typed"] = max(number, st.session_state.get("rules typed", 0))
        if number > st.session_state.get("rules typed", 0):
            break
    return found


def rule_settings(named: list[tuple[str, str]]) -> dict[str, str]:
    names = [name for name, _ in named]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"Two rules are called “{twice[0]}”. Rename one.")
    return {f"rules.{name}": text for name, text in named}
