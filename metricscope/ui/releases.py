"""Stores the thresholds at which sliders were released."""

import math

import streamlit as st

from metricscope.project.settings import Settings
from metricscope.ui.components import component
from metricscope.ui.session import Tab


def scope_of(tab: Tab, settings: Settings, key: str) -> str:
    """What a view's releases name, to reach the workspace's settings or a trial copy of them."""
    if settings is tab.settings:
        return tab.revision
    st.session_state.setdefault("trials", {})[key] = settings
    return key


def store_releases(tab: Tab) -> None:
    """Call on every run, before anything reads a threshold."""
    sent = component("releases.js")(key="unseen-releases", on_releases_change=lambda: None)
    scopes = {**st.session_state.get("trials", {}), tab.revision: tab.settings}
    for release in sent.get("releases") or ():
        st.session_state["ticket"] = release["ticket"]
        if release["ticket"] in tab.work.heard:
            continue
        tab.work.heard.append(release["ticket"])
        settings, threshold = scopes.get(release["scope"]), float(release["value"])
        if settings is not None and not math.isnan(threshold):
            for model in release["models"]:
                settings.set_threshold(model, release["label"], threshold)
