"""Which threshold to use for each label, what it will cost, and a record of the decision."""

from metricscope.decide.recommendation import Recommendation, apply_recommendations, recommend

__all__ = ["Recommendation", "apply_recommendations", "recommend"]
