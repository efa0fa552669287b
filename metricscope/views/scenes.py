"""An image and its overlay, packed for the browser."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, TypeVar

import numpy as np

from metrics_core.arrays import FloatArray
from metrics_core.measures import Needs
from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy
from metricscope.study.memo import Memo
from metricscope.study.scenes import DetectionScene, MaskScene
from metricscope.views.panels import Panel, Text
from metricscope.views.planes import LARGEST_SIDE as LARGEST_SIDE
from metricscope.views.planes import encoded_photo, packed_mask, step_for
from metricscope.views.slices import OF_THE_WHOLE, packed_volume

T = TypeVar("T")
THUMBNAIL_SIDE = 420
_KEPT = {"photos": 32, "thumbnails": 32, "scenes": 8}
_BORDERS = {"true-border": "True border", "predicted-border": "Predicted border"}
_TWO_MARKS = {"ring": "Missed object", "cross": "Spurious object"}
_FOUR_MARKS = {
    "ring": "Missed: unseen",
    "disc": "Missed: merged with a neighbour",
    "cross": "Spurious: invented",
    "triangle": "Spurious: split off",
}


def _kept(study: Study, kind: str, key: Hashable, pack: Callable[[], T]) -> T:
    """What is packed is kept, as it is far smaller than the pixels."""
    return study.remember(("packed", kind), lambda: Memo(_KEPT[kind]))(key, pack)


def photo_url(study: Study, image: int, side: int) -> str | None:
    return _kept(study, "photos", (image, side), lambda: encoded_photo(study.photo(image), side))


def scene_panel(
    study: ImageStudy,
    model: str,
    label: str,
    image: int,
    thresholds: FloatArray,
    *,
    title: str,
    slider: int,
    recipe: Recipe | None = None,
    marked: bool = True,
    photo: str | None = None,
    figures: Sequence[dict[str, Any]] = (),
) -> Panel:
    """It follows a `slider` whose stops are the `thresholds`. A `recipe` has only one."""

    def pack() -> Panel:
        scene = study.scene(model, label, image, thresholds, recipe)
        return _drawn(study, image, scene, LARGEST_SIDE, marked, stops=len(thresholds))

    key = (model, label, image, thresholds.tobytes(), recipe, marked)
    card = _card(study, model, label, image, title, figures)
    return card | _kept(study, "scenes", key, pack) | {"slider": slider}


def thumbnail_panel(
    study: ImageStudy,
    model: str,
    label: str,
    image: int,
    policy: Policy,
    *,
    title: str,
    note: Text = (),
    figures: Sequence[dict[str, Any]] = (),
) -> Panel:
    """A small picture under a policy, which opens the image. Of a volume, the worst slice."""

    def pack() -> Panel:
        scene = study.scene(model, label, image, np.array([policy.threshold]), policy.recipe)
        return _drawn(study, image, scene, THUMBNAIL_SIDE)

    drawn = _kept(study, "thumbnails", (model, label, image, policy), pack)
    card = _card(study, model, label, image, title, figures)
    return card | drawn | {"opens": image, "note": note}


def _card(
    study: Study, model: str, label: str, image: int, title: str, figures: Sequence[dict[str, Any]]
) -> Panel:
    return {
        "type": "scene",
        "title": title,
        "description": f"What {model} finds of {label} in {study.ids[image]}",
        "slider": None,
        "opens": None,
        "note": (),
        "figures": figures,
    }


def _drawn(
    study: ImageStudy,
    image: int,
    scene: MaskScene | DetectionScene,
    side: int,
    marked: bool = True,
    stops: int | None = None,
) -> Panel:
    """A volume goes whole where a slider has `stops`, and otherwise as one slice."""
    if isinstance(scene, DetectionScene):
        return {**asdict(scene), "photo": photo_url(study, image, side)}
    rows, columns = scene.truth.shape[-2:]
    drawn: Panel = {"width": columns, "height": rows * scene.tall}
    if scene.depth is None:
        drawn["photo"] = photo_url(study, image, side)
    elif stops is None:
        z = int(scene.worst_slices(1)[0])
        drawn["photo"] = encoded_photo(study.slice_photo(image, z), side)
        drawn["caption"] = f"Slice {z + 1} of {scene.depth}. {OF_THE_WHOLE}"
        scene = scene.slice(z)
    else:
        photo_of = partial(study.slice_photo, image)
        return drawn | {"volume": packed_volume(scene, stops, photo_of, marked)}
    return drawn | {"mask": packed_mask(scene, step_for(scene, side), marked)}


def legend_panel(study: ImageStudy, zoom: bool, marked: bool = True) -> Panel:
    of_pixels = Needs.PIXELS in study.has
    keys = {"hit": "Hit"} | study.legend | {"ignored": "Ignored"} | (_BORDERS if of_pixels else {})
    marks = (_FOUR_MARKS if marked else {}) if of_pixels else _TWO_MARKS
    return {"type": "legend", "keys": [*(keys | marks).items()], "zoom": zoom, "borders": of_pixels}
