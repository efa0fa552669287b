"""The pickers of the Outline vs count page."""

import secrets
from functools import partial

import numpy as np
import streamlit as st

from metricscope.study.images import ImageStudy
from metricscope.ui import sharing
from metricscope.ui.address import keep_in_address
from metricscope.ui.components import component
from metricscope.ui.controls import bound
from metricscope.ui.navigation import page
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.lineup import Lineup
from metricscope.views.outline_view import MOST_SIDE_BY_SIDE

LISTED_IMAGES = 400
ORDERS = ("Worst count first", "Worst IoU first", "By name")


def say_if_trial(tab: Tab) -> None:
    if tab.trial is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            words = "**Trial thresholds**, as on the Present page. Yours stay as they are."
            st.markdown(words, width="content")
            st.button("Use my thresholds", on_click=setattr, args=(tab, "trial", None))
            st.page_link(page("present"), label="Back to Present")


def choose_models(tab: Tab, study: ImageStudy) -> Lineup:
    models = list(study.models)
    if len(models) > 2:
        first = models[:MOST_SIDE_BY_SIDE]
        chosen = st.multiselect(
            "Models",
            models,
            first if tab.model in first else [*first[:-1], tab.model],
            max_selections=MOST_SIDE_BY_SIDE,
            key=f"models-{tab.revision}",
            bind="query-params",
            width=380,
        )
        models = chosen or [tab.model]
    apart = Lineup(study, models, tab.label, tab.trial or tab.settings, False, live=True)
    if tab.trial or not apart.can_share:
        return apart
    scored = [model for model in models if not study.is_hard(model)]
    shared = sharing.is_on(tab, scored)
    store = partial(sharing.switch, tab, scored)
    bound(st.toggle, "One slider for all models", key="share", value=shared, store=store)
    keep_in_address({"sliders": "one" if shared else "apart"})
    return Lineup(study, models, tab.label, tab.settings, shared, live=True)


def image_before_totals(tab: Tab, lineup: Lineup) -> int | None:
    """The image that stays on show while a recipe's totals, and so the order, are worked out."""
    settled = tab.image_label == tab.label and tab.image in range(len(lineup.study.ids))
    return tab.image if settled and lineup.recipes else None


def choose_image(tab: Tab, lineup: Lineup) -> int:
    ids, show, noun = lineup.study.ids, tab.show_image, lineup.study.nouns.item
    if len(ids) == 1:
        return 0
    by = st.selectbox(
        "Order", ORDERS, key="order", on_change=show, args=(None,), width=190, bind="query-params"
    )
    order = np.arange(len(ids))
    if by != "By name":
        order = lineup.worst_first(by == "Worst IoU first")
    image = tab.image if tab.image in range(len(ids)) else None
    if tab.image_label != tab.label:
        image = lineup.image_with_label(order, image)
    image = int(order[0]) if image is None else image
    show(image)
    keep_in_address({"image": str(ids[image])})
    place = int(np.flatnonzero(order == image)[0])
    first = max(0, place - LISTED_IMAGES // 2)

    def show_named(name: str) -> None:
        if len(found := np.flatnonzero(ids == name)):
            show(int(found[0]))
        else:
            st.toast(f"There is no {noun} called {plain(name)}.")

    bound(
        st.selectbox,
        f"{noun.capitalize()} {place + 1:,} of {len(ids):,}",
        ids[order[first : first + LISTED_IMAGES]].tolist(),
        key=f"image-{tab.revision}",
        value=ids[image],
        store=show_named,
        accept_new_options=len(ids) > LISTED_IMAGES,
        help="Type a name to open one that is not listed." if len(ids) > LISTED_IMAGES else None,
        width=300,
    )
    for text, step in (("Previous", -1), ("Next", 1)):
        neighbour = int(order[(place + step) % len(order)])
        st.button(text, key=f"image-{text}", on_click=show, args=(neighbour,))
    return image


def open_and_reveal(tab: Tab, image: int) -> None:
    tab.show_image(int(image))
    st.session_state["reveal"] = secrets.token_hex(4)


def reveal(key: str) -> None:
    """Scroll to the view with this key, after each `open_and_reveal`."""
    data = {"key": key, "ticket": st.session_state.pop("reveal", None)}
    component("reveal.js")(key="unseen-reveal", data=data)
