"""Stores the positions at which sliders were released."""

import math
import secrets
from collections.abc import Mapping
from typing import Any

import streamlit as st

from metricscope.formatting import threshold_text
from metricscope.project.settings import Settings
from metricscope.ui.components import component
from metricscope.ui.positions import position_of
from metricscope.ui.session import Tab

Release = Mapping[str, Any]
_KEY = "unseen-releases"


def scope_of(tab: Tab, settings: Settings, key: str) -> str:
    """What a view's releases name, to reach the tab's settings or a trial copy of them."""
    if settings is tab.settings:
        return tab.revision
    st.session_state.setdefault("trials", {})[key] = settings
    return key


def store_releases(tab: Tab) -> None:
    """Call on every run, before anything reads a threshold."""
    post = st.session_state.get(_KEY, {}).get("post")
    # What was posted to an earlier session may have been heard there. The rest is posted again.
    if not post or post["session"] != _session():
        return
    scopes = {**st.session_state.get("trials", {}), tab.revision: tab.settings}
    for release in post["releases"]:
        settings, value = scopes.get(release["scope"]), float(release["value"])
        if release["ticket"] not in tab.work.heard and not math.isnan(value):
            if settings is not None and not _is_overtaken(release, settings):
                position_of(release).move(settings, release, value)
            else:
                tab.notices.append(
                    f"The slider's move to {threshold_text(value)} was not kept: what it sets was "
                    "changed elsewhere meanwhile. This page now shows the latest."
                )
            tab.work.heard.append(release["ticket"])
        st.session_state["ticket"] = release["ticket"]


def acknowledge_releases() -> bool:
    """Tell the page what was heard. True if the page was open before this session began."""
    data = {"session": _session(), "heard": st.session_state.get("ticket")}
    sent = component("releases.js")(key=_KEY, data=data, on_post_change=lambda: None)
    post = sent.get("post")
    return bool(post) and post["session"] != _session()


def _is_overtaken(release: Release, settings: Settings) -> bool:
    """Whether it waited for a connection, and someone else moved the same handle meanwhile."""
    known = {float(stop) for stop in release["shown"]}
    return release["late"] and known.isdisjoint(position_of(release).now(settings, release))


def _session() -> str:
    return str(st.session_state.setdefault("session", secrets.token_hex(8)))
