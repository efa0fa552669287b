"""Threshold metrics for scores, masks and objects: arrays in, frozen results out.

The names in `__all__` are the public API. The modules they come from are not.
"""

from metrics_core.confusion import Confusion, Counts, confusion
from metrics_core.cost import Costs
from metrics_core.object_rules import ObjectRules
from metrics_core.sweep import Sweep, score_sweep

__all__ = ["Confusion", "Costs", "Counts", "ObjectRules", "Sweep", "confusion", "score_sweep"]
