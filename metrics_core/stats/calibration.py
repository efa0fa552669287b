"""Whether a score of 0.8 comes true 8 times in 10."""

from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import FloatArray, IntArray, in_precision, ratio

BINS = 10
EDGES = np.arange(BINS) / BINS


def bins_of(scores: FloatArray) -> IntArray:
    """Each score's tenth of the scale. As with a threshold, one on an edge is above it."""
    edges = in_precision(EDGES, scores.dtype)
    return np.asarray(np.searchsorted(edges, scores, side="right").clip(1) - 1, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Calibration:
    """For each bin: its cases, the positives among them, and the sum of their scores."""

    count: IntArray
    hits: IntArray
    total: FloatArray

    @property
    def error(self) -> float:
        """The mean gap between score and outcome: the expected calibration error."""
        return float(ratio(np.abs(self.total - self.hits).sum(), self.count.sum()))
