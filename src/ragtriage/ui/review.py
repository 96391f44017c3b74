"""The labels that the report's page, in its frame, hands to the app."""

from __future__ import annotations

import streamlit as st

from ragtriage.analysis.label_files import labels_in_rows
from ragtriage.analysis.labelling import with_new_labels
from ragtriage.report.document import counted
from ragtriage.runs.results import Results
from ragtriage.samples.reading.rows import numbered

# Any window can post to this one, so only the app's own frames are heard.
_LISTENER = """
export default function ({ setTriggerValue }) {
  function heard(event) {
    const frames = [...document.querySelectorAll("iframe")];
    const rows = event.data?.ragtriageLabels;
    if (rows && frames.some((frame) => frame.contentWindow === event.source)) {
      setTriggerValue("labels", { rows });
    }
  }
  addEventListener("message", heard);
  return () => removeEventListener("message", heard);
}
"""


def reviewed(results: Results, slot: str) -> Results | None:
    """The run with its new labels, if "Save labels" was just pressed."""
    listener = st.components.v2.component("labels", js=_LISTENER)
    if not (sent := listener(key=f"labels of {slot}", on_labels_change=lambda: None).labels):
        return None
    labels = labels_in_rows(results, "The review", numbered(sent["rows"]))
    st.toast(f"Saved {counted(len(sent['rows']), 'label')}.")
    return with_new_labels(results, labels)
