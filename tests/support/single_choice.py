"""Synthetic rows that each have one of four classes."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.sources import collect

CLASSES = ("ant", "bee", "cat", "dog")


def classified(rows=600):
    rng = np.random.default_rng(0)
    actual = rng.integers(len(CLASSES), size=rows)
    logits = 2 * (rng.normal(size=(rows, len(CLASSES))) + 1.8 * np.eye(len(CLASSES))[actual])
    return actual, softmax(logits, axis=1).round(4)


def write_classified(folder):
    """The flags that load them."""
    actual, scores = classified()
    truth, pred = folder / "truth.csv", folder / "model.csv"
    pd.DataFrame({"label": np.take(CLASSES, actual)}).to_csv(truth, index_label="id")
    pd.DataFrame(scores, columns=CLASSES).to_csv(pred, index_label="id")
    return "--truth", truth, "--pred", pred


def classified_study(flags):
    return load_study(Inputs({"model": collect([flags[3]])}, collect([flags[1]])))
