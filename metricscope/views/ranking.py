"""Every label's AP at a glance."""

import math
from typing import Any

from metrics_core.measures import AP, POSITIVE_RATE, Measure
from metrics_core.policy import NOTHING, Policy
from metricscope.catalogue import CATALOGUE, title_of
from metricscope.formatting import decimal, percent, whole
from metricscope.glossary import TERMS
from metricscope.project.project import Project
from metricscope.study.base import Study
from metricscope.views.panels import Panel, figure_of


def _row(study: Study, model: str, label: str) -> dict[str, Any]:
    """A label's AP, and its share of the items or, where there is none, its number of objects."""
    ap, counts = (
        study.value(AP, model, label),
        study.counts(model, label, Policy(NOTHING), "pixels"),
    )
    common = whole(counts.fn) if counts.tn is None else percent(POSITIVE_RATE.of(counts))
    return {
        "label": label,
        "share": ap,
        "cells": ["n/a: none" if math.isnan(ap) else decimal(ap), common],
    }


def ranking_panel(study: Study, model: str) -> Panel:
    return study.remember(("ranking", model), lambda: _ranking_panel(study, model))


def _ranking_panel(study: Study, model: str) -> Panel:
    rows = [*study.map_labels("Ranking the labels", lambda label: _row(study, model, label))]
    left_out = sum(math.isnan(row["share"]) for row in rows)
    name = f"mAP ({left_out} left out)" if left_out else "mAP"
    figures = [figure_of(name, decimal(study.mean_average_precision(model)), TERMS["map"], "map")]
    for key, value in study.coco(model).items():
        title = "COCO AP" if key == "ap" else key.upper()
        test_id = title.lower().replace(" ", "-")
        figures.append(figure_of(title, decimal(value), TERMS[f"coco_{key}"], test_id))
    return {
        "type": "ranking",
        "title": f"{study.nouns.scored.capitalize()} AP by label".strip(),
        "help": TERMS["ap"],
        "figures": figures,
        "columns": ["Label", "AP", "How common" if POSITIVE_RATE in study.measures else "Objects"],
        "rows": rows,
    }


def model_measures(study: Study) -> list[Measure]:
    return [measure for measure in study.ranking_measures(None) if measure.of_model]


def model_lines(study: Study, model: str, project: Project) -> list[str]:
    """The chosen measures of the whole model. They rest on every label's threshold."""
    policies = project.settings.policies_of(model, study.labels)
    before = " and before review" * project.settings.has_band(model, study.labels)
    return [
        f"{title_of(each)}, at the thresholds in use{before}: "
        f"{CATALOGUE[each].spell(study.model_value(each, model, policies))}. {TERMS[each.key]}"
        for each in project.display.shown("threshold", model_measures(study))
    ]
