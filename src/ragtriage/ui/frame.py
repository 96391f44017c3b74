"""A report's own page in a frame, so that the app and the saved file cannot drift apart."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

# Any window can post to this one, so only the app's own frames are heard. The case goes into the
# address without a word to Streamlit, which would run the script again.
_LISTENER = """
export default function ({ setTriggerValue }) {
  function heard({ source, data }) {
    const frames = [...document.querySelectorAll("iframe")];
    if (!frames.some((frame) => frame.contentWindow === source)) return;
    const address = new URL(location);
    if (data?.ragtriageLabels) {
      setTriggerValue("labels", { rows: data.ragtriageLabels, case: address.searchParams.get("case") });
    }
    if (typeof data?.ragtriageCase === "string") {
      address.searchParams.set("case", data.ragtriageCase);
      history.replaceState(history.state, "", address);
    }
  }
  // A link in the frame that is opened in a new tab has its case after the #.
  const linked = new URLSearchParams(location.hash.slice(1)).get("case");
  if (linked !== null) {
    const address = new URL(location);
    address.searchParams.set("case", linked);
    address.hash = "";
    history.replaceState(history.state, "", address);
    location.reload();
  }
  addEventListener("message", heard);
  return () => removeEventListener("message", heard);
}
"""


def show(
    page: str, name: str, exports: Mapping[str, tuple[str, Callable[[], str]]] | None = None
) -> None:
    """`exports` gives the suffix and the maker of each further download, by its title."""
    downloads = {"Download HTML": ("html", lambda: page), **(exports or {})}
    with st.container(horizontal=True):
        for title, (suffix, make) in downloads.items():
            st.download_button(title, make, f"{name}.{suffix}", on_click="ignore")
    with st.container(key="frame"):
        st.iframe(page, height=800, alt="The report")


def labels_sent() -> dict[str, Any] | None:
    """The `rows` of the labels and the open `case`, if "Save labels" was just pressed in the frame."""
    listener = st.components.v2.component("listener", js=_LISTENER)
    sent: dict[str, Any] | None = listener(key="listener", on_labels_change=lambda: None).labels
    return sent
