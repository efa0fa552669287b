"""Every label's AP at a glance."""

import math

import pandas as pd

from metrics_core.measures import AP, POSITIVE_RATE
from metrics_core.policy import NOTHING, Policy
from metricscope.formatting import decimal, percent
from metricscope.glossary import TERMS
from metricscope.study.base import Study
from metricscope.views.panels import Panel, figure_of


def label_table(study: Study, model: str) -> pd.DataFrame:
    """Each label's AP, its positives, and their share of the items where there is one."""

    def row(label: str) -> tuple[str, float, int, float]:
        counts = study.counts(model, label, Policy(NOTHING), "pixels")
        return label, study.value(AP, model, label), counts.positives, POSITIVE_RATE.of(counts)

    columns = ["label", "ap", "positives", "share"]
    return study.remember(
        ("label table", model), lambda: pd.DataFrame(map(row, study.labels), columns=columns)
    )


def ranking_panel(study: Study, model: str, current: str) -> Panel:
    table = label_table(study, model)
    as_share = POSITIVE_RATE in study.measures
    left_out = int(table["ap"].isna().sum())
    mean = decimal(study.mean_average_precision(model))
    name = f"mAP ({left_out} left out)" if left_out else "mAP"
    figures = [figure_of(name, mean, TERMS["map"], "map")]
    for key, value in study.coco(model).items():
        title = "COCO AP" if key == "ap" else key.upper()
        test_id = title.lower().replace(" ", "-")
        figures.append(figure_of(title, decimal(value), TERMS[f"coco_{key}"], test_id))
    rows = [
        {
            "label": label,
            "share": ap,
            "cells": [
                "n/a: none" if math.isnan(ap) else decimal(ap),
                percent(share) if as_share else f"{positives:,}",
            ],
        }
        for label, ap, positives, share in table.itertuples(index=False)
    ]
    return {
        "type": "ranking",
        "title": f"{study.nouns.scored.capitalize()} AP by label".strip(),
        "help": TERMS["ap"],
        "figures": figures,
        "columns": ["Label", "AP", "How common" if as_share else "Objects"],
        "rows": rows,
        "current": current,
    }
