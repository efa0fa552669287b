"""One HTML file that holds the decision, and in which the slider works with no server."""

from metricscope.report.page import Contents, build_report

__all__ = ["Contents", "build_report"]
