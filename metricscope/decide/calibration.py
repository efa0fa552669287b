"""Whether a score of 0.8 comes true 8 times in 10."""

from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import FloatArray, IntArray, in_precision
from metrics_core.decide.images import number_units, sum_by
from metrics_core.stats.intervals import Share
from metricscope.decide.evidence import groups_of, known_groups
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy
from metricscope.study.labels.study import LabelStudy

BINS = 10
_EDGES = np.arange(BINS) / BINS


@dataclass(frozen=True, eq=False)
class Calibration:
    """For each tenth of the scale that holds any scores, of rows, pixels or detections."""

    mean_score: FloatArray
    share_true: FloatArray
    low: FloatArray
    high: FloatArray
    count: IntArray

    @property
    def error(self) -> float:
        """The mean gap between score and outcome: the expected calibration error."""
        return float(np.average(abs(self.mean_score - self.share_true), weights=self.count))


def _bins(scores: FloatArray) -> IntArray:
    edges = in_precision(_EDGES, scores.dtype)
    return np.asarray(np.searchsorted(edges, scores, side="right").clip(1) - 1, dtype=np.int64)


def _clustered(study: Study, model: str, label: str) -> Share | None:
    if isinstance(study, ImageStudy):
        sweeps = study.image_sweeps_at(model, label, _EDGES)
        counts, units = sweeps.counts("pixels"), number_units(sweeps.known, groups_of(study))
        by_bin = (-np.diff(part, append=0) for part in (counts.tp, counts.predicted))
        return Share.of_clusters(*(sum_by(part, units, units.max() + 1) for part in by_bin))
    groups = known_groups(study, model, label)
    if groups is None or not isinstance(study, LabelStudy):
        return None
    truth, scores = study.pair(model, label)
    cells, size = groups * BINS + _bins(scores), (groups.max() + 1) * BINS
    tables = (np.bincount(chosen, minlength=size) for chosen in (cells[truth], cells))
    return Share.of_clusters(*(table.reshape(-1, BINS) for table in tables))


def _calibration(study: Study, model: str, label: str) -> Calibration | None:
    sweep = study.sweep(model, label, "pixels")
    scored, right = -np.diff(sweep.predicted, append=0), -np.diff(sweep.tp, append=0)
    scores = sweep.thresholds[scored > 0]
    if study.is_hard(model) or not len(scores) or scores[0] < 0 or scores[-1] > 1:
        return None
    count, hits, total = (
        np.bincount(_bins(sweep.thresholds), part, BINS)
        for part in (scored, right, scored * sweep.thresholds.astype(np.float64))
    )
    low, high = (_clustered(study, model, label) or Share.of(hits, count)).limits()
    filled = count > 0
    means = (part[filled] / count[filled] for part in (total, hits))
    return Calibration(
        next(means), next(means), low[filled], high[filled], count[filled].astype(np.int64)
    )


def calibration(study: Study, model: str, label: str) -> Calibration | None:
    """None unless the model gives scores between 0 and 1."""
    return study.remember(("calibration", model, label), lambda: _calibration(study, model, label))
