"""The figures over all images on the Outline vs count page, which may fill in behind it."""

import time
from collections.abc import Iterator
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics_core.measures import BOUNDARY_MEASURES, Measure, Needs
from metricscope.catalogue import CATALOGUE, json_path
from metricscope.glossary import TERMS
from metricscope.project.display import leading
from metricscope.ui.background import drop_job, job_for
from metricscope.ui.controls import download_table, progress_bar
from metricscope.ui.session import Tab
from metricscope.views.boundary import boundary_title
from metricscope.views.lineup import Lineup
from metricscope.views.outlines import image_measures

_JOB = "outline totals"
# The count takes every core, and the browser may need one of them to draw the image.
_IMAGE_FIRST_SECONDS = 0.2
_OBJECTS = {
    "true": ("True", None),
    "predicted": ("Counted", TERMS["count"]),
    "found": ("Found", TERMS["found"]),
    "outlined": ("Outlined", TERMS["outlined"]),
    "missed": ("Missed", TERMS["miss"]),
    "merged": ("Merged", TERMS["merged"]),
    "spurious": ("Spurious", TERMS["false_alarm"]),
    "split": ("Split off", TERMS["split"]),
}


def await_totals(tab: Tab, lineup: Lineup) -> DeltaGenerator:
    """The place for the totals, once every image has been read again if it has to be.

    It is one element within another, so that a caption can replace all the earlier totals
    meanwhile. Using the page does not restart the count.
    """
    if not (policies := lineup.afresh):
        drop_job(_JOB)
        return st.container().container()
    study, label, tolerance = lineup.study, lineup.label, lineup.tolerance

    def count(_: object) -> Iterator[str]:
        time.sleep(_IMAGE_FIRST_SECONDS)
        for model, policy in policies.items():
            study.item_counts(model, label, policy)
            if tolerance is not None:
                study.boundary_counts(model, label, policy, tolerance)
            yield model

    job = job_for(tab, _JOB, count, (label, policies))
    if job.parts == [*policies]:
        return st.container().container()
    place = st.empty()
    with place.container():
        st.caption(f"Working out the totals over every {study.nouns.item}…")
        with progress_bar():
            job.follow()
    return place.container().container()


def show_table(lineup: Lineup) -> None:
    table = lineup.table()
    formats = _columns(lineup, table)
    st.dataframe(table[list(formats)], hide_index=True, column_config=formats, placeholder="n/a")
    if (undefined := table["images_without_iou"].max()) > 0:
        st.caption(
            f"Up to {undefined:,} of the {lineup.study.nouns.item}s have no IoU, as there is "
            "nothing to compare in them. They are left out of the mean and of the chart."
        )
    download_table(table, "outline-and-count")


def _columns(lineup: Lineup, table: pd.DataFrame) -> dict[str, Any]:
    """What fits the purpose first, then the outline, the objects and the count."""
    study, tolerance, number = lineup.study, lineup.tolerance, st.column_config.NumberColumn

    def of(measures: list[Measure]) -> Iterator[tuple[str, Any]]:
        for each in measures:
            entry = CATALOGUE[each]
            title = entry.title
            if tolerance is not None and each.of_boundaries:
                title = boundary_title(study, each, tolerance)
            digits = f"%.{(entry.decimals or 2) + 1}f"
            yield json_path(each)[-1], number(title, help=entry.explanation, format=digits)

    measures: list[Measure] = [*image_measures(study), *BOUNDARY_MEASURES]
    columns = [
        ("model", st.column_config.TextColumn("Model")),
        ("threshold", number("Threshold", help=TERMS["threshold"], format="%.10g")),
        *of(leading(measures, lineup.settings.purpose)),
        *of([each for each in measures if Needs.OBJECTS not in each.needs]),
        *((key, number(name, help=help, format="%,d")) for key, (name, help) in _OBJECTS.items()),
        *of(measures),
        ("recipe", st.column_config.TextColumn("Objects are")),
    ]
    return {key: column for key, column in columns if key in table}
