"""Measures of truth and scores at 0.5, by scikit-learn, and NaN where it would make up a value."""

import math

import numpy as np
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
