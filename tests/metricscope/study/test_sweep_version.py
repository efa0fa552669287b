"""The disk cache trusts `SWEEP_VERSION`, so its entries may not change while that stays the same.

Other tests say whether the counts are right. This one only notices that they have changed.
"""

import hashlib
import json
import zlib

import numpy as np
import pytest

from metricscope.study.masks.cache import SWEEP_VERSION
from tests.support.mask_files import VOC_PALETTE, file, files, study_of

PINNED_VERSION = 4
PINNED = {
    "8-bit scores": "8fac008f4bce",
    "16-bit scores": "7316d55c630d",
    "object rules": "175290be5e92",
    "instances": "ef445d0b83fc",
    "valid region": "bbb43b0adca9",
    "palette": "fb1e752d3395",
    "colours": "d0ddf9147f7d",
    "stack": "a2bea80b238a",
    "JPEG": "4da6fc87c049",
    "resized scores": "66f556c2fc06",
    "resized classes": "780e44508d84",
    "outlines": "4c7a2ac35e84",
}

# Arithmetic, not a random generator, whose stream may differ between releases of NumPy.
ROWS, COLUMNS = np.mgrid[:12, :16]
CLASSES = (ROWS // 2 * 5 + COLUMNS // 3 * (ROWS // 4 + 1)) % 3
IDS = (ROWS // 4 * 4 + COLUMNS // 4 + 1) * ((ROWS % 4 > 0) & (COLUMNS % 4 > 0))
BYTES = (IDS > 0) * 120 + (ROWS * 37 + COLUMNS**2 * 11) % 136
FLOATS = (BYTES / 256).astype(np.float32)
BLOCKS = np.kron([[0, 255], [255, 0]], np.ones((8, 8), dtype=np.int64))
STACK = np.stack([np.roll(FLOATS, k, axis=1) for k in range(3)])
COCO = {
    "images": [{"id": 1, "file_name": "a.png", "width": 16, "height": 12}],
    "categories": [{"id": 1, "name": "leaf"}, {"id": 2, "name": "lemon"}],
    "annotations": [
        {"image_id": 1, "category_id": 1, "segmentation": [[1, 1, 11, 2, 5, 10]]},
        {"image_id": 1, "category_id": 2, "bbox": [6, 3, 6, 6]},
        {"image_id": 1, "category_id": 2, "bbox": [11, 7, 5, 5], "iscrowd": 1},
    ],
}
AS_CLASSES = {"truth-kind": "classes"}
AS_SCORES = {"truth-kind": "instances", "pred-kind": "scores"}
SETS = {
    "8-bit scores": lambda: study_of([IDS], [BYTES], AS_SCORES),
    "16-bit scores": lambda: study_of([IDS], [(BYTES * 250).astype(np.uint16)], AS_SCORES),
    "object rules": lambda: study_of(
        [IDS], files([FLOATS], ".npy"), {"connectivity": "4", "min-area": "3", "iou": "0.6"}
    ),
    "instances": lambda: study_of(
        [IDS], [np.roll(IDS, 1, axis=0)], {"truth-kind": "instances", "pred-kind": "instances"}
    ),
    "valid region": lambda: study_of([IDS > 0], [BYTES > 150], valid=[ROWS < COLUMNS]),
    "palette": lambda: study_of(
        files([np.where(ROWS == 5, 255, CLASSES)], palette=VOC_PALETTE), [CLASSES[::-1]]
    ),
    "colours": lambda: study_of([VOC_PALETTE[CLASSES]], [VOC_PALETTE[CLASSES[::-1]]]),
    "stack": lambda: study_of([CLASSES], files([STACK], ".npy"), AS_CLASSES),
    "JPEG": lambda: study_of([file("a.jpg", BLOCKS, quality=100)], [np.tri(16, dtype=bool)]),
    "resized scores": lambda: study_of([IDS], [BYTES[:7, :9]], {"resize": "yes", **AS_SCORES}),
    "resized classes": lambda: study_of(
        [CLASSES], [CLASSES[:7, :9]], {"resize": "yes", **AS_CLASSES}
    ),
    "outlines": lambda: study_of([file("truth.json", json.dumps(COCO))], [CLASSES]),
}


def fingerprint(folder):
    """Of every entry's profiles, counts and layout, but not of its name."""
    entries = (
        zlib.decompress(path.read_bytes()).replace(path.name.encode(), b"")
        for path in folder.iterdir()
    )
    return hashlib.sha256(b"".join(sorted(entries))).hexdigest()[:12]


@pytest.mark.parametrize("name", SETS)
def test_what_is_cached_changes_only_with_the_version(name, tmp_path, monkeypatch):
    monkeypatch.setenv("METRICSCOPE_CACHE", str(tmp_path))
    SETS[name]()
    found = fingerprint(tmp_path / "sweeps")
    assert (SWEEP_VERSION, found) == (PINNED_VERSION, PINNED[name]), (
        "Users' caches hold the old counts and profiles. Raise SWEEP_VERSION in "
        f"metricscope/study/masks/cache.py, then pin that version and {found!r} here."
    )
