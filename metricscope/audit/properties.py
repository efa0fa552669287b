"""Moved to `metricscope.items`."""

from metricscope.items.properties import conditions, group_condition, sampling_conditions

__all__ = ["conditions", "group_condition", "sampling_conditions"]
