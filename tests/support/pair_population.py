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


def weak_columns_of_copies(seed, fault, sources=200):
    """Each source has a row in every cell, and some sources are hard in all of them."""
    random = np.random.default_rng(seed)
    source, cell = np.divmod(np.arange(16 * sources), 16)
    site, shift = np.array(list("abcd"))[cell // 4], np.array(list("wxyz"))[cell % 4]
    truth, usual = (random.random(sources) < 0.5)[source], random.beta(0.5, 4.5, sources)[source]
    wrong = random.random(len(source)) < np.where(fault(site, shift), 0.6, usual)
    meta = {"site": site, "shift": shift, "source": source}
    found = ms.audit(
        truth.astype(int), np.where(truth != wrong, 0.9, 0.1), meta=meta, group="source"
    )
    return found.to_frame().query("check == 'slice'")[["column", "level"]].values.tolist()
