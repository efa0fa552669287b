"""Bands that are recommended on some rows, and then followed on the others."""

from dataclasses import replace

import numpy as np

from metricscope.decide.recommendation import apply_recommendations
from metricscope.decide.workload import workload
from metricscope.project.settings import LabelSettings, Review, Settings
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.sources import collect
from tests.support.decide_studies import label_study

# By the share reviewed: the cost of the mistakes that a separate trial of bands left on banking.
REFERENCE_MISTAKES = {0.1: 2820, 0.25: 2054}
PARTS = 5


def banking(data):
    truth, scores = (collect([data / "banking" / name]) for name in ("truth.csv", "characters.csv"))
    return load_study(Inputs({"model": scores}, truth))


def rows_of(study, rows):
    scores = {label: values[rows] for label, values in study.scores["model"].items()}
    return label_study({label: study.truth[label][rows] for label in scores}, {"model": scores})


def held_out(study, shares, seed):
    """For each share as the capacity: the share reviewed, and the cost of the mistakes left."""
    parts = np.random.default_rng(seed).permutation(len(study.ids)) % PARTS
    totals = np.zeros((len(shares), 2))
    for part in range(PARTS):
        seen, unseen = rows_of(study, parts != part), rows_of(study, parts == part)
        for total, share in zip(totals, shares, strict=True):
            team = Review(cost=0, capacity=share * len(seen.ids))
            settings = Settings(LabelSettings(cost_fn=5), review=team)
            apply_recommendations(seen, "model", settings)
            load = workload(unseen, "model", replace(settings, review=Review()))
            total += load.rows / len(study.ids), load.mistakes_cost
    return totals
