"""Can these numbers be believed? Weak spots, shortcuts, drift and a rating."""

from metricscope.audit.findings import Finding
from metricscope.audit.rating import Factor, Rating
from metricscope.audit.run import Audit, audit

__all__ = ["Audit", "Factor", "Finding", "Rating", "audit"]
