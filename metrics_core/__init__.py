"""Threshold metrics for scores, masks and objects: arrays in, frozen results out.

The names in `__all__` are the public API. The modules they come from are not.
"""

from metrics_core.confusion import Confusion, Counts, confusion
from metrics_core.cost import Costs
from metrics_core.decide.apply import apply_decision
from metrics_core.object_rules import ObjectRules
from metrics_core.objects import ObjectCounts, ObjectSweep, match_objects, object_sweep
from metrics_core.pixels import pixel_sweep
from metrics_core.ranking import (
    MeanAveragePrecision,
    PRCurve,
    average_precision,
    mean_average_precision,
    pr_curve,
)
from metrics_core.sweep import Sweep, score_sweep

__all__ = [
    "Confusion",
    "Costs",
    "Counts",
    "MeanAveragePrecision",
    "ObjectCounts",
    "ObjectRules",
    "ObjectSweep",
    "PRCurve",
    "Sweep",
    "apply_decision",
    "average_precision",
    "confusion",
    "match_objects",
    "mean_average_precision",
    "object_sweep",
    "pixel_sweep",
    "pr_curve",
    "score_sweep",
]
