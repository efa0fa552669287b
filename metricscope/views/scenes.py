"""An image and its overlay, packed for the browser."""

import base64
import io
import math
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from PIL import Image

from metrics_core.arrays import FloatArray
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy
from metricscope.study.scenes import MaskScene
from metricscope.views.panels import Panel, Text

LARGEST_SIDE = 2048
THUMBNAIL_SIDE = 420
_LOSSLESS_PIXELS = 100_000


def photo_url(study: Study, image: int, side: int) -> str | None:
    pixels = study.photo(image)
    if pixels is None:
        return None
    photo, buffer = Image.fromarray(pixels), io.BytesIO()
    photo.thumbnail((side, side))
    kind = "png" if photo.width * photo.height <= _LOSSLESS_PIXELS else "jpeg"
    photo.save(buffer, kind, quality=90, compress_level=1)
    return f"data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _packed(scene: MaskScene, side: int) -> dict[str, Any]:
    """Large masks are shown by every `step`-th pixel; the figures and markers use them all."""
    step = math.ceil(max(scene.truth.shape) / side)
    shown = np.s_[::step, ::step]
    codes = (scene.levels[shown] * 4 + scene.truth[shown]).astype("<u2")
    if scene.valid is not None:
        codes[~scene.valid[shown]] = 2
    return {
        "codes": base64.b64encode(zlib.compress(codes.tobytes(), 1)).decode(),
        "step": step,
        "rows": codes.shape[0],
        "columns": codes.shape[1],
        "missed": scene.missed,
        "spurious": scene.spurious,
    }


def scene_panel(
    study: ImageStudy,
    model: str,
    label: str,
    image: int,
    thresholds: FloatArray,
    *,
    title: str,
    photo: str | None,
    slider: int | None = None,
    note: Text = (),
    figures: Sequence[dict[str, Any]] = (),
) -> Panel:
    """With no `slider` it is a thumbnail at the one threshold, which opens the image."""
    scene = study.scene(model, label, image, thresholds)
    if isinstance(scene, MaskScene):
        rows, columns = scene.truth.shape
        side = THUMBNAIL_SIDE if slider is None else LARGEST_SIDE
        drawn = {"width": columns, "height": rows, "mask": _packed(scene, side)}
    else:
        drawn = asdict(scene)
    return {
        "type": "scene",
        "title": title,
        "description": f"What {model} finds of {label} in {study.ids[image]}",
        "photo": photo,
        "slider": slider,
        "opens": image if slider is None else None,
        "note": note,
        "figures": figures,
        **drawn,
    }


def legend_panel(study: ImageStudy, zoom: bool) -> Panel:
    marks = {"ring": "Missed object", "cross": "Spurious object", "ignored": "Ignored"}
    return {
        "type": "legend",
        "keys": [*({"hit": "Hit"} | study.legend | marks).items()],
        "zoom": zoom,
    }
