"""The class confusion matrix, for data in which each row or pixel has one true class."""

import pandas as pd
import streamlit as st

from metricscope.formatting import decimal
from metricscope.glossary import TERMS
from metricscope.ui.charts import show_chart
from metricscope.ui.controls import download_table, model_picker
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.figures.threshold import class_confusion_figure


def show_classes(tab: Tab, with_picker: bool = False) -> None:
    confusion = tab.study.class_confusion(tab.model)
    if confusion is None:
        return
    counts = confusion.counts
    each = confusion.by_class
    table = pd.DataFrame(
        {
            "Class": confusion.classes,
            "True": each.positives,
            "Chosen": each.predicted,
            "Right": each.tp,
        }
    )
    st.subheader(f"All classes of {plain(tab.model)}, by top score", anchor=False)
    if with_picker:
        model_picker(tab)
    matrix, by_class = st.columns([3, 2])
    with matrix:
        figure = class_confusion_figure(confusion.classes, counts)
        height = min(200 + 24 * len(counts), 900)
        show_chart(figure, "Class confusion", "classes", TERMS["class_confusion"], height)
        cells = pd.DataFrame(
            counts, pd.Index(confusion.classes, name="true class"), list(confusion.classes)
        )
        download_table(cells.reset_index(allow_duplicates=True), "class-confusion")
    with by_class:
        if ious := tab.study.class_iou(tab.model):
            table["IoU"] = table["Class"].map(ious)
            st.metric("mIoU", decimal(tab.study.miou(tab.model)), help=TERMS["miou"])
        whole = st.column_config.NumberColumn(format="%,d")
        formats = dict.fromkeys(("True", "Chosen", "Right"), whole)
        st.dataframe(table, hide_index=True, column_config=formats, placeholder="n/a")
        download_table(table, "classes")
