"""The class confusion matrix, for data in which each row or pixel has one true class."""

import numpy as np
import pandas as pd
import streamlit as st

from metricscope.formatting import decimal
from metricscope.glossary import TERMS
from metricscope.items.selection import Selection
from metricscope.ui.charts import show_chart
from metricscope.ui.controls import download_table, model_picker
from metricscope.ui.opening import open_items
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.figures.threshold import class_confusion_figure


def show_classes(tab: Tab, with_picker: bool = False) -> None:
    confusion = tab.study.class_confusion(tab.model)
    if confusion is None:
        return
    counts, model = confusion.counts, tab.model

    def open_cell(cell: int) -> None:
        actual, top = (confusion.classes[at] for at in divmod(cell, len(counts)))
        label = actual if actual in tab.study.labels else None
        open_items(tab, Selection(model, label, true_class=actual, top_class=top))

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
        figure["data"][0]["customdata"] = np.arange(counts.size).reshape(counts.shape)
        help = f"{TERMS['class_confusion']} Click a cell to open its {tab.study.nouns.item}s."
        show_chart(figure, "Class confusion", "classes", help, height, open_cell)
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
