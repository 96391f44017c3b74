"""The form. All of it is drawn before any of it is checked, so that an error hides no control."""

from __future__ import annotations

import streamlit as st

from ragtriage.base.messages import Setting
from ragtriage.report.run_report import estimate_summary
from ragtriage.runs.job import Job
from ragtriage.runs.preparing import prepare
from ragtriage.runs.reading_notes import metrics_left_out, nothing_applies, what_is_lacking
from ragtriage.ui import task_views, work
from ragtriage.ui.forms import checks
from ragtriage.ui.forms.judge import judge
from ragtriage.ui.forms.reading import reading
from ragtriage.ui.forms.upload import upload
from ragtriage.ui.wording import control, said

_LONGEST_NAME = 60


def show() -> None:
    st.title("Evaluate")
    with st.container(border=True):
        file = upload()
        how_to_read = reading(file) if file else None
    left, right = st.columns(2, border=True)
    with left:
        metrics, rules = checks.metrics(), checks.rules()
    with right:
        of_the_judge, key = judge()
    name = control(
        st.text_input,
        "run.name",
        max_chars=_LONGEST_NAME,
        placeholder="after the file and the judge",
        help="The run is saved under this name, which is also the title of its report.",
    )
    if file is None or how_to_read is None:
        st.caption("The file above cannot be read yet." if file else "Choose a file first.")
        st.button("Run", disabled=True)
        return
    overrides = how_to_read | of_the_judge | checks.rule_settings(rules)
    overrides["run.name"] = name.strip() or None
    job = prepare(
        file.path,
        metrics,
        overrides=overrides,
        agentic=metrics is None,
        api_key=key,
        load=file.load,
    )
    with st.container():
        can_run = _what_to_expect(job, file.warnings)
    if st.button("Run", type="primary", disabled=not can_run):
        task_views.open_page_of(work.start_run(job, key))


def _what_to_expect(job: Job, of_the_file: list[str]) -> bool:
    """Returns whether anything would be judged."""
    read = (job.samples, job.source, job.records)
    if nothing := nothing_applies(*read):
        st.error(said(nothing))
    for warning in (*of_the_file, *what_is_lacking(*read), *job.warnings()):
        st.warning(said(warning))
    if left_out := metrics_left_out(job.samples, job.records):
        names = ", ".join(left_out)
        add = (" Add what you want under ", Setting("metrics"), ", or choose the mode “Agentic”.")
        st.warning(said((f"Your file also allows {names}, which will not be checked.", add)))
    if not nothing:
        st.info(" ".join(map(said, estimate_summary(job.samples.height, job.estimate()))))
    return not nothing


if __name__ == "__main__":
    show()
