"""Small synthetic files that show the layouts which can be loaded."""

from functools import cache

from metricscope.readers.detections.templates import TEMPLATES as DETECTIONS
from metricscope.readers.masks.templates import template_zip
from metricscope.readers.tables.templates import TEMPLATES as TABLES


@cache
def templates() -> dict[str, dict[str, bytes]]:
    """File contents by name, for each kind of data."""
    return {"Tables": TABLES, "Masks": {"masks.zip": template_zip()}, "Detections": DETECTIONS}
