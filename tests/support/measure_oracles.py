"""Measures by scikit-learn and SciPy, and NaN where those would make up a value."""

import math

import numpy as np
from scipy import ndimage
from sklearn import metrics
from sklearn.calibration import calibration_curve

NAN = {"zero_division": np.nan}


def _both(*sides):
    return all(len(set(side.tolist())) == 2 for side in sides)


def _of_probabilities(oracle):
    def checked(truth, scores):
        return oracle(truth, scores) if 0 <= scores.min() <= scores.max() <= 1 else math.nan

    return checked


def _calibration_error(truth, scores):
    """scikit-learn puts a score on an edge in the lower bin, so it bins nudged scores."""
    edges, exact = (np.arange(1, 10) / 10).astype(scores.dtype), scores.astype(float)
    nudged = np.where(np.isin(scores, edges), exact + 0.01, exact)
    real, _ = calibration_curve(truth, nudged, n_bins=10, pos_label=True)
    _, bins, sizes = np.unique(
        np.minimum(nudged * 10, 9).astype(int), return_inverse=True, return_counts=True
    )
    return np.average(abs(real - np.bincount(bins, exact) / sizes), weights=sizes)


# Of truth and scores, at 0.5.
ORACLES = {
    "precision": lambda t, s: metrics.precision_score(t, s >= 0.5, **NAN),
    "recall": lambda t, s: metrics.recall_score(t, s >= 0.5, **NAN),
    "f1": lambda t, s: metrics.f1_score(t, s >= 0.5, **NAN),
    "accuracy": lambda t, s: metrics.accuracy_score(t, s >= 0.5),
    "specificity": lambda t, s: metrics.recall_score(~t, s < 0.5, **NAN),
    "npv": lambda t, s: metrics.precision_score(~t, s < 0.5, **NAN),
    "mcc": lambda t, s: metrics.matthews_corrcoef(t, s >= 0.5) if _both(t, s >= 0.5) else math.nan,
    "balanced_accuracy": lambda t, s: (
        metrics.balanced_accuracy_score(t, s >= 0.5) if _both(t) else math.nan
    ),
    "ap": lambda t, s: metrics.average_precision_score(t, s) if t.any() else math.nan,
    "roc_auc": lambda t, s: metrics.roc_auc_score(t, s) if _both(t) else math.nan,
    "brier": _of_probabilities(
        lambda t, s: metrics.brier_score_loss(t, s.astype(float), pos_label=True)
    ),
    "ece": _of_probabilities(_calibration_error),
}


def plain_boundary(mask, valid=None):
    """By SciPy's erosion or, with pixels left out, by a walk to each next pixel that counts."""
    if valid is None:
        return mask & ~ndimage.binary_erosion(mask)
    edge = np.zeros_like(mask)
    for place in map(tuple, np.argwhere(mask & valid)):
        for axis, at in enumerate(place):
            line = (*place[:axis], slice(None), *place[axis + 1 :])
            for side in (slice(at + 1, None), slice(None, at)):
                beyond = mask[line][side][valid[line][side]]
                edge[place] |= not (len(beyond) and beyond[0 if side.start else -1])
    return edge


def boundary_measures(truth, predicted, spacing=None, tolerance=2, valid=None):
    """HD95, ASSD and NSD from two whole distance transforms."""
    edges = [plain_boundary(mask, valid) for mask in (truth, predicted)]
    if not all(edge.any() for edge in edges):
        return math.nan, math.nan, 0.0 if any(edge.any() for edge in edges) else math.nan
    each = [ndimage.distance_transform_edt(~to, spacing)[of] for of, to in (edges, edges[::-1])]
    both = np.concatenate(each)
    return max(np.percentile(d, 95) for d in each), both.mean(), np.mean(both <= tolerance)
