"""Keeps the model, label and threshold in the page's URL."""

import math

import streamlit as st

from metricscope.ui.session import Tab


def sync_address(tab: Tab) -> None:
    """Read the URL once, on arrival; after that it follows the work, and may lag behind it."""
    if "address_read" not in st.session_state:
        st.session_state["address_read"] = True
        _read(tab)
    wanted = {"model": tab.model, "label": tab.label, "threshold": repr(float(tab.threshold))}
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)


def _read(tab: Tab) -> None:
    model = st.query_params.get("model", tab.model)
    label = st.query_params.get("label", tab.label)
    if model not in tab.study.models or label not in tab.study.labels:
        st.toast("This link was made for other data, so its label and threshold were not used.")
        return
    tab.model, tab.label = model, label
    if "reloaded" in st.query_params and tab.settings.policies:
        return
    try:
        threshold = float(st.query_params.get("threshold", "nan"))
    except ValueError:
        return
    if not math.isnan(threshold) and threshold != tab.threshold:
        tab.settings.set_threshold(model, label, threshold)
