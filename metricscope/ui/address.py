"""Keeps the data, model, label, threshold and band in the page's URL, beside the page's own."""

import math
from collections.abc import Mapping
from contextlib import suppress

import streamlit as st

from metrics_core.policy import Policy
from metricscope.decide.workload import can_review
from metricscope.ui.session import Tab


def read_address(tab: Tab) -> None:
    """Once, on arrival. After that the URL follows the work, and may lag behind it."""
    link, tab.link = tab.link, {}
    model, label = link.get("model", tab.model), link.get("label", tab.label)
    if model not in tab.study.models or label not in tab.study.labels:
        tab.notices.append(
            "This link was made for other data, so its label and threshold were not used."
        )
        return
    tab.model, tab.label = model, label
    if "image" in link and link["image"] in (ids := tab.study.ids.tolist()):
        tab.show_image(ids.index(link["image"]))
    if "sliders" in link:
        tab.share_slider = link["sliders"] == "one"
    # A reloaded tab's threshold is no request, unless the work that it was part of is gone.
    if "reloaded" in link and (tab.kept or tab.work.ledger.number):
        return
    with suppress(ValueError):
        if not math.isnan(threshold := float(link.get("threshold", "nan"))):
            low = float(link["review"]) if "review" in link and can_review(tab.study) else None
            recipe = tab.settings.policy(model, label).recipe
            tab.work.try_out(model, label, Policy(threshold, low, recipe))


def write_address(tab: Tab) -> None:
    view = {"model": tab.model, "label": tab.label, "threshold": repr(float(tab.threshold))}
    low = tab.settings.policy(tab.model, tab.label).review
    band = {"review": None if low is None else repr(float(low))}
    keep_in_address({**which_data(tab), **view, **band, "reloaded": None})


def which_data(tab: Tab) -> dict[str, str | None]:
    parameter, value = tab.work.workspace.address
    return {"project": None, "data": None, parameter: value}


def keep_in_address(parameters: Mapping[str, str | None]) -> None:
    """Set these, remove those that are None, and leave the rest.

    A page's own last until the page changes. It reads them from `st.query_params`.
    """
    now = st.query_params.to_dict()
    if changed := {n: v for n, v in parameters.items() if v is not None and now.get(n) != v}:
        st.query_params.update(changed)
    for name, value in parameters.items():
        if value is None and name in now:
            del st.query_params[name]
