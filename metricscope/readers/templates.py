"""Small synthetic files that show the layouts which can be loaded."""

import io
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_FOLDER = Path(__file__).with_name("template_files")
_TABLES = ("one_label", "several_labels", "several_models", "one_class_each", "label_lists", "long")
_DETECTIONS = ("coco_truth.json", "coco_results.json")
_SIDE = 96
# Each image's discs: x, y, radius, and how sure the model is of it.
_DISCS = {
    "first": ((26, 28, 13, 0.95), (66, 34, 11, 0.8), (44, 70, 12, 0.4)),
    "second": ((34, 44, 14, 0.9), (61, 48, 13, 0.85)),
    "third": ((48, 48, 18, 0.7),),
}


@cache
def templates() -> dict[str, dict[str, bytes]]:
    """File contents by name, for each kind of data, the simplest first."""
    return {
        "Tables": {f"{name}.csv": (_FOLDER / f"{name}.csv").read_bytes() for name in _TABLES},
        "Masks": {"masks.zip": _masks_zip()},
        "Detections": {name: (_FOLDER / name).read_bytes() for name in _DETECTIONS},
    }


def _masks_zip() -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as bundle:
        bundle.writestr(zipfile.ZipInfo("README.txt"), (_FOLDER / "masks_readme.txt").read_bytes())
        for name, discs in _DISCS.items():
            for folder, pixels in _draw(discs).items():
                picture = io.BytesIO()
                Image.fromarray(np.rint(pixels).astype(np.uint8)).save(picture, "PNG")
                bundle.writestr(zipfile.ZipInfo(f"{folder}/{name}.png"), picture.getvalue())
    return archive.getvalue()


def _draw(discs: tuple[tuple[int, int, int, float], ...]) -> dict[str, NDArray[Any]]:
    rows, columns = np.mgrid[:_SIDE, :_SIDE]
    ids, scores = np.zeros((2, _SIDE, _SIDE))
    for number, (x, y, radius, confidence) in enumerate(discs, start=1):
        distance = np.hypot(columns - x, rows - y)
        ids[distance <= radius] = number
        scores = np.maximum(scores, confidence / (1 + np.exp((distance - radius) / 1.5)))
    photo = np.where(ids[..., None] > 0, (235, 200, 70), (45, 85, 60))
    return {"truth": ids, "images": photo, "model": 255 * scores}
