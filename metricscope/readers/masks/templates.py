"""A tiny synthetic set that shows how to lay out masks."""

import io
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_SIDE = 96
# Each image's discs: x, y, radius, and how sure the model is of it.
_DISCS = {
    "first": ((26, 28, 13, 0.95), (66, 34, 11, 0.8), (44, 70, 12, 0.4)),
    "second": ((34, 44, 14, 0.9), (61, 48, 13, 0.85)),
    "third": ((48, 48, 18, 0.7),),
}
_README = """\
A synthetic example of how to lay out masks. Files pair by name.

truth/   One mask for each image: 0 is background, and each object has its own number.
         Masks of only 0 and 255 work too. These look black in a viewer, as the numbers are small.
model/   One model's probability maps: 0 to 255 means 0 to 1. Yes/no masks work too.
images/  The photos, which are optional.
"""


def template_zip() -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as bundle:
        bundle.writestr(zipfile.ZipInfo("README.txt"), _README)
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
