"""Keeps the model, label and threshold in the page's URL."""

import math

import streamlit as st

from metricscope.server.workspace import Workspace


def sync_address(work: Workspace) -> None:
    """Read the URL once, on arrival; after that it follows the work, and may lag behind it."""
    if "address_read" not in st.session_state:
        st.session_state["address_read"] = True
        _read(work)
    wanted = {"model": work.model, "label": work.label, "threshold": repr(float(work.threshold))}
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)


def _read(work: Workspace) -> None:
    model = st.query_params.get("model", work.model)
    label = st.query_params.get("label", work.label)
    if model not in work.study.models or label not in work.study.labels:
        st.toast("This link was made for other data, so its label and threshold were not used.")
        return
    work.model, work.label = model, label
    if "reloaded" in st.query_params and work.settings.policies:
        return
    try:
        threshold = float(st.query_params.get("threshold", "nan"))
    except ValueError:
        return
    if not math.isnan(threshold) and threshold != work.threshold:
        work.settings.set_threshold(model, label, threshold)
