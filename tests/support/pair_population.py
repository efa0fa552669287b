"""Synthetic rows with two columns, and a fault wherever it is planted."""

import numpy as np

import metricscope as ms

PAIR = ["site and shift", "b and y"]


def in_pair(site, shift):
    return (site == "b") & (shift == "y")


def weak_columns(seed, fault):
    random = np.random.default_rng(seed)
    site, shift = (random.choice(list(names), 2000) for names in ("abcd", "wxyz"))
    truth = random.random(2000) < 0.5
    wrong = random.random(2000) < np.where(fault(site, shift), 0.6, 0.1)
    scores = np.where(truth != wrong, 0.9, 0.1)
    found = ms.audit(truth.astype(int), scores, meta={"site": site, "shift": shift}).to_frame()
    return found.query("check == 'slice'")[["column", "level"]].values.tolist()
