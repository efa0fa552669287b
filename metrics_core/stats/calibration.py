"""Whether a score of 0.8 comes true 8 times in 10."""

from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import FloatArray, IntArray, in_precision

BINS = 10
EDGES = np.arange(BINS) / BINS


def bins_of(scores: FloatArray) -> IntArray:
    """Each score's tenth of the scale. As with a threshold, one on an edge is above it."""
    edges = in_precision(EDGES, scores.dtype)
    return np.asarray(np.searchsorted(edges, scores, side="right").clip(1) - 1, dtype=np.int64)


def squared_error(every: FloatArray, positive: FloatArray) -> float:
    """Summed over `every` score, of which those in `positive` should be 1 and the rest 0."""
    squares = np.einsum("i,i", every, every, dtype=np.float64)
    return max(0.0, float(squares - 2 * positive.sum(dtype=np.float64) + len(positive)))


@dataclass(frozen=True, eq=False)
class Calibration:
    """For each bin: its cases, the positives among them, and the sum of their scores."""

    count: IntArray
    hits: IntArray
    total: FloatArray
    squared_error: float

    @property
    def cases(self) -> int:
        return int(self.count.sum())

    @property
    def error(self) -> float:
        """The mean gap between score and outcome: the expected calibration error."""
        return float(np.abs(self.total - self.hits).sum() / self.cases)

    @property
    def brier(self) -> float:
        return self.squared_error / self.cases
