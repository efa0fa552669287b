"""The Trust page while its audit is still running."""

from collections.abc import Iterator

import pandas as pd
import streamlit as st

from metrics_core import Confusion
from metricscope.audit.first_look import weakest_first
from metricscope.audit.results import Results
from metricscope.audit.run import Audit, audit
from metricscope.formatting import percent, whole
from metricscope.project.project import Project
from metricscope.ui import controls
from metricscope.ui.background import job_for
from metricscope.ui.session import Tab
from metricscope.ui.text import plain

_SHOWN = 10
Counted = list[tuple[str, Confusion]]


def audit_when_ready(tab: Tab) -> Audit:
    """If it takes more than a moment, the plain counts stand in for it meanwhile."""
    study, model = tab.study, tab.model

    def work(project: Project) -> Iterator[Counted]:
        yield weakest_first(Results.of(study, model, project.settings))
        audit(study, model, project.settings, project.live_sample(study, model))

    job, meanwhile = job_for(tab, "trust", work), st.empty()
    if not job.ends_soon():
        with meanwhile.container(key="trust-meanwhile"), controls.progress_bar():
            job.follow(until=lambda: bool(job.parts))
            if job.parts:
                _show_counts(job.parts[0])
            job.follow()
        meanwhile.empty()
    return audit(study, model, tab.settings, tab.project.live_sample(study, model))


def _show_counts(counted: Counted) -> None:
    which = "the labels with the lowest F1" if len(counted) > _SHOWN else "the counts"
    st.markdown(f"**The rating is on its way.** Meanwhile, {which} at the thresholds in use:")
    rows = [
        {
            "Label": plain(label),
            "F1": percent(counts.f1),
            "Caught": whole(counts.tp),
            "Missed": whole(counts.fn),
            "False alarms": whole(counts.fp),
        }
        for label, counts in counted[:_SHOWN]
    ]
    st.table(pd.DataFrame(rows), hide_index=True)
