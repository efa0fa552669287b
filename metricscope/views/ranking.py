"""Every label's AP at a glance."""

import math
from typing import TYPE_CHECKING, cast

import pandas as pd

from metrics_core.arrays import ratio
from metrics_core.policy import Policy
from metricscope.formatting import decimal, percent
from metricscope.glossary import TERMS
from metricscope.study.base import Study
from metricscope.views.panels import Panel, figure_of

if TYPE_CHECKING:
    from metricscope.study.detections.study import DetectionStudy


def label_table(study: Study, model: str) -> pd.DataFrame:
    """Each label's AP, its positives, and their share of the items where there is one."""

    def row(label: str) -> tuple[str, float, int, float]:
        counts = study.counts(model, label, Policy(math.inf), "pixels")
        share = math.nan if counts.tn is None else ratio(counts.fn, counts.fn + counts.tn)
        return label, study.average_precision(model, label), counts.fn, share

    columns = ["label", "ap", "positives", "share"]
    return study.remember(
        ("label table", model), lambda: pd.DataFrame(map(row, study.labels), columns=columns)
    )


def ranking_panel(study: Study, model: str, current: str) -> Panel:
    table = label_table(study, model)
    detections = study.kind == "detections"
    left_out = int(table["ap"].isna().sum())
    mean = decimal(study.mean_average_precision(model))
    name = f"mAP ({left_out} left out)" if left_out else "mAP"
    figures = [figure_of(name, mean, TERMS["map"], "map")]
    if detections:
        coco = cast("DetectionStudy", study).coco(model)
        for title, value in (("COCO AP", coco.ap), ("AP50", coco.ap50), ("AP75", coco.ap75)):
            term = title.lower().replace(" ", "-")
            figures.append(figure_of(title, decimal(value), TERMS[term], term))
    rows = [
        {
            "label": label,
            "share": ap,
            "cells": [
                "n/a: none" if math.isnan(ap) else decimal(ap),
                f"{positives:,}" if detections else percent(share),
            ],
        }
        for label, ap, positives, share in table.itertuples(index=False)
    ]
    return {
        "type": "ranking",
        "title": "Pixel AP by label" if study.kind == "masks" else "AP by label",
        "help": TERMS["ap"],
        "figures": figures,
        "columns": ["Label", "AP", "Objects" if detections else "How common"],
        "rows": rows,
        "current": current,
    }
