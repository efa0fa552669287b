"""Which threshold to use for each label, what it will cost, and a record of the decision."""

from metricscope.decide.bands import RateBands, rate_bands
from metricscope.decide.recommendation import Recommendation, apply_recommendations, recommend

__all__ = ["RateBands", "Recommendation", "apply_recommendations", "rate_bands", "recommend"]
