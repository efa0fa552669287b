"""What the masks are for, and the boundary measures, which are taken behind the page."""

from collections.abc import Hashable
from dataclasses import replace
from typing import get_args

import streamlit as st

from metricscope.decide.typed import distance_from
from metricscope.glossary import TERMS
from metricscope.project.settings import Purpose
from metricscope.ui.background import Job, drop_job, job_for
from metricscope.ui.controls import bound, number_box
from metricscope.ui.session import Tab
from metricscope.views.boundary import BoundaryCurve, curve_parts, whole_curve
from metricscope.views.subject import Subject

_PURPOSES = {"Any use": None} | {each.capitalize(): each for each in get_args(Purpose)}


def purpose_input(tab: Tab) -> None:
    if not tab.study.units:
        return

    def store(name: str) -> None:
        purpose = tab.settings.purpose = _PURPOSES[name]
        if purpose is not None:
            tab.settings.unit = "objects" if purpose == "count" else "pixels"

    bound(
        st.selectbox,
        "Masks are for",
        list(_PURPOSES),
        key="purpose",
        value=next(name for name, each in _PURPOSES.items() if each == tab.settings.purpose),
        store=store,
        help=TERMS["purpose"],
        width=112,
    )


def tolerance_input(tab: Tab) -> None:
    def store(text: str) -> None:
        tab.settings.tolerance = distance_from(text)

    number_box(
        f"NSD’s tolerance, in {tab.study.length_unit}",
        key="tolerance",
        value=tab.settings.tolerance,
        store=store,
        help=TERMS["tolerance"],
        width=230,
    )


class Measuring:
    """The subject's boundary measures so far. Nothing is measured unless one is on show."""

    def __init__(self, tab: Tab, subject: Subject) -> None:
        self.curve: BoundaryCurve = {}
        self._job: Job[BoundaryCurve] | None = None
        if not subject.shows_boundaries:
            drop_job("boundary")
            return
        self._job = job_for(
            tab,
            "boundary",
            lambda project: curve_parts(replace(subject, settings=project.settings)),
            subject.label,
        )
        if self._job.ends_soon():
            # From the study's memory, unless the job failed and the page must say why.
            self._job, parts = None, [whole_curve(subject)]
        else:
            parts = [*self._job.parts]
        self._parts = len(parts)
        # Each release starts a new job, and what earlier ones measured is still exact.
        key = (tab.revision, tab.model, tab.label, subject.recipe, tab.settings.tolerance)
        known, earlier = st.session_state.get("boundary-curve", (None, {}))
        parts.insert(0, earlier if known == key else {})
        self.curve = {at: values for part in parts for at, values in part.items()}
        st.session_state["boundary-curve"] = key, self.curve

    @property
    def key(self) -> Hashable:
        """What a view rests on, besides its subject's `view_key`."""
        return tuple(sorted(self.curve))

    @property
    def pending(self) -> bool:
        return self._job is not None

    def finish(self) -> None:
        """Once the page is drawn, wait for more and draw it again."""
        job = self._job
        assert job is not None
        job.follow(until=lambda: len(job.parts) > self._parts)
        st.rerun()
