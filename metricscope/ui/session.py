"""The browser tab whose page is being drawn, and the visitor's workspace behind it."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from weakref import WeakKeyDictionary

import streamlit as st

from metricscope.examples import FIRST_EXAMPLE
from metricscope.examples.loaded import loaded_example
from metricscope.project.project import Project
from metricscope.project.settings import Settings
from metricscope.server.launch import options
from metricscope.server.visitor import visitor_id
from metricscope.server.workspace import Workspace
from metricscope.server.workspaces import Workspaces
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy

# Where each visitor last looked, which is where a new tab starts.
_latest: WeakKeyDictionary[Workspace, dict[str, object]] = WeakKeyDictionary()


@dataclass(eq=False)
class Tab:
    """What one tab is looking at, in the workspace as it was at `revision`.

    `image` was chosen for `image_label`. `trial` holds thresholds that Outline vs count shows in
    place of the user's own. `before_sharing` has, by label, those that one slider took over from.
    """

    work: Workspace
    revision: str = ""
    model: str = ""
    label: str = ""
    image: int | None = None
    image_label: str = ""
    share_slider: bool = False
    before_sharing: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    trial: Settings | None = None
    notices: list[str] = field(default_factory=list)

    @property
    def study(self) -> Study:
        return self.work.study

    @property
    def images(self) -> ImageStudy | None:
        study = self.study
        return study if isinstance(study, ImageStudy) else None

    @property
    def project(self) -> Project:
        return self.work.project

    @property
    def settings(self) -> Settings:
        return self.project.settings

    @property
    def threshold(self) -> float:
        return self.settings.policy(self.model, self.label).threshold

    def follow(self) -> None:
        """Catch up with the workspace, which this tab or another may have changed."""
        study = self.study
        self.model = self.model if self.model in study.models else study.models[0]
        self.label = self.label if self.label in study.labels else study.labels[0]
        if self.revision != self.work.revision:
            self.revision, self.image, self.trial = self.work.revision, None, None
            self.share_slider = not self.settings.policies
            self.image_label, self.before_sharing = "", {}
        _latest[self.work] = {**vars(self), "work": None, "trial": None, "notices": []}

    def open_example(self, name: str) -> None:
        loaded = loaded_example(name)
        self.work.show(loaded.project.copy())
        self.model, self.label = "", loaded.example.label
        self.follow()
        self.show_image(loaded.example.image)

    def show_image(self, image: int | None) -> None:
        """None stands for the first in the page's order."""
        self.image, self.image_label = image, self.label


@cache
def _workspaces() -> Workspaces:
    workspaces = Workspaces()
    threading.Thread(target=workspaces.sweep_for_ever, daemon=True).start()
    return workspaces


def current_tab() -> Tab:
    """Change it in widgets' callbacks. It is not available to a deferred download."""
    work = _workspaces().of(visitor_id(), _start)
    tab: Tab | None = st.session_state.get("tab")
    if tab is None or tab.work is not work:
        tab = st.session_state["tab"] = Tab(work)
        vars(tab).update(_latest.get(work, {}), work=work)
    tab.follow()
    return tab


def delete_workspace() -> None:
    _workspaces().delete(visitor_id())
    st.session_state.clear()
    st.query_params.clear()  # Or its threshold would be read back.
    st.session_state["deleted"] = True


def _start(work: Workspace) -> None:
    if opened := options().opened:
        work.show(opened.copy())
    else:
        Tab(work).open_example(FIRST_EXAMPLE)
