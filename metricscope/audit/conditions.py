"""Moved to `metricscope.items`."""

from metricscope.items.conditions import Condition

__all__ = ["Condition"]
