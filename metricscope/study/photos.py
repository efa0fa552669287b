"""How bright, contrasted and sharp photos are, so that images with no metadata can be sliced."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import FloatArray, ratio
from metricscope.errors import InputError
from metricscope.progress import steps

PhotoOf = Callable[[int], NDArray[np.uint8] | None]
PHOTO_PROPERTIES = ("brightness", "contrast", "sharpness")
_LUMA = np.array([0.299, 0.587, 0.114], dtype=np.float32)
_SAMPLES_A_SIDE = 256


def photo_properties(photo_of: PhotoOf, images: int) -> dict[str, FloatArray]:
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        rows = pool.map(partial(_measure_photo, photo_of), range(images))
        try:
            table = np.array([next(rows) for _ in steps("Measuring the photos", range(images))])
        finally:
            pool.shutdown(cancel_futures=True)
    return dict(zip(PHOTO_PROPERTIES, table.T, strict=True))


def _measure_photo(photo_of: PhotoOf, image: int) -> tuple[float, float, float]:
    """Mean grey, its spread, and the step between neighbours against that spread; all in %."""
    try:
        photo = photo_of(image)
    except InputError:
        photo = None  # It goes in the blank slice, and says why when it is opened.
    if photo is None or min(photo.shape[:2]) < 2:
        return (np.nan, np.nan, np.nan)
    step = max(1, min(photo.shape[:2]) // _SAMPLES_A_SIDE)
    grey, right, below = (
        part[::step, ::step] @ _LUMA for part in (photo[:-1, :-1], photo[:-1, 1:], photo[1:, :-1])
    )
    edges = np.sqrt(np.mean((right - grey) ** 2 + (below - grey) ** 2) / 2)
    return float(grey.mean()) / 2.55, float(grey.std()) / 2.55, 100 * ratio(edges, grey.std())
