"""A mask's scene and its photo, as the text that assets/planes.js unpacks."""

import base64
import io
import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from metrics_core.arrays import IntArray
from metricscope.study.scenes import MaskScene
from metricscope.views.panels import Panel

LARGEST_SIDE = 2048
_LOSSLESS_PIXELS = 100_000
# As in assets/borders.js. A true object's code is its id above a speck's.
_LEFT_OUT, _TRUE_SPECK = 1, 2


def encoded_photo(pixels: NDArray[np.uint8] | None, side: int, lossy: bool = False) -> str | None:
    """A small photo loses nothing, unless it is `lossy`."""
    if pixels is None:
        return None
    photo, buffer = Image.fromarray(pixels), io.BytesIO()
    photo.thumbnail((side, side))
    kind = "jpeg" if lossy or photo.width * photo.height > _LOSSLESS_PIXELS else "png"
    photo.save(buffer, kind, quality=75 if lossy else 90, compress_level=1)
    return f"data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"


def step_for(scene: MaskScene, side: int) -> int:
    return math.ceil(int(max(scene.truth.shape[-2:])) / side)


def packed_mask(scene: MaskScene, step: int, marked: bool = True) -> Panel:
    """An image or a slice by the middle pixel of each `step`; figures and markers use them all."""
    shown = tuple(slice((min(step, size) - 1) // 2, None, step) for size in scene.truth.shape)
    truth = (scene.true_ids[shown] + _TRUE_SPECK) * scene.truth[shown]
    if scene.valid is not None:
        truth[~scene.valid[shown]] = _LEFT_OUT
    planes = {"levels": scene.levels, "objectLevels": scene.object_levels, "ids": scene.ids}
    marks = _marks(scene)
    return {
        **{name: _plane(plane[shown]) for name, plane in planes.items() if plane is not None},
        "truth": _plane(truth),
        "marks": _plane(marks if marked else marks[:0]),
        "step": step,
        "rows": truth.shape[0],
        "columns": truth.shape[1],
        "corners": scene.corners,
        "tall": scene.tall,
    }


def _marks(scene: MaskScene) -> IntArray:
    """The last column is the kind: unseen, merged, invented or split."""
    return np.vstack([scene.missed, scene.spurious + np.array([0, 0, 0, 0, 2])])


def _plane(values: NDArray[Any]) -> dict[str, Any]:
    size = np.min_scalar_type(values.max(initial=0)).itemsize
    squeezed = zlib.compress(values.astype(f"<u{size}").tobytes(), 1)
    return {"bytes": size, "values": base64.b64encode(squeezed).decode()}
