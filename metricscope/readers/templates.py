"""Small synthetic files that show the layouts which can be loaded."""

from functools import cache
from pathlib import Path

from metricscope.readers.masks.templates import template_zip

_FOLDER = Path(__file__).with_name("template_files")
_TABLES = ("one_label", "several_labels", "several_models", "one_class_each", "label_lists", "long")
_DETECTIONS = ("coco_truth.json", "coco_results.json")


@cache
def templates() -> dict[str, dict[str, bytes]]:
    """File contents by name, for each kind of data, the simplest first."""
    return {
        "Tables": {f"{name}.csv": (_FOLDER / f"{name}.csv").read_bytes() for name in _TABLES},
        "Masks": {"masks.zip": template_zip()},
        "Detections": {name: (_FOLDER / name).read_bytes() for name in _DETECTIONS},
    }
