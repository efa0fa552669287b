"""Stores the thresholds at which sliders were released."""

import math

import streamlit as st

from metricscope.project.settings import Settings
from metricscope.server.workspace import Workspace
from metricscope.ui.components import component


def scope_of(work: Workspace, settings: Settings, key: str) -> str:
    """What a view's releases name, to reach the workspace's settings or a trial copy of them."""
    if settings is work.settings:
        return work.revision
    st.session_state.setdefault("trials", {})[key] = settings
    return key


def store_releases(work: Workspace) -> None:
    """Call on every run, before anything reads a threshold."""
    sent = component("releases.js")(key="unseen-releases", on_releases_change=lambda: None)
    scopes = {**st.session_state.get("trials", {}), work.revision: work.settings}
    for release in sent.get("releases") or ():
        st.session_state["ticket"] = release["ticket"]
        if release["ticket"] in work.heard:
            continue
        work.heard.append(release["ticket"])
        settings, threshold = scopes.get(release["scope"]), float(release["value"])
        if settings is not None and not math.isnan(threshold):
            for model in release["models"]:
                settings.set_threshold(model, release["label"], threshold)
