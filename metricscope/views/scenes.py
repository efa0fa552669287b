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
from metricscope.glossary import TERMS
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy
from metricscope.study.memo import Memo
from metricscope.study.scenes import DetectionScene, MaskScene
from metricscope.views.panels import Panel, Text
from metricscope.views.planes import LARGEST_SIDE, encoded_photo, packed_mask, step_for
from metricscope.views.slices import OF_THE_WHOLE, packed_volume, slice_masks, slice_photos

T = TypeVar("T")
THUMBNAIL_SIDE = 420
_KEPT = {"photos": 32, "thumbnails": 32, "scenes": 8, "slice masks": 4, "slice photos": 2}
_BORDERS = {"true-border": "True", "predicted-border": "Predicted"}
_TWO_MARKS = {"missed-object": "Missed object", "spurious-object": "Spurious object"}
_FOUR_MARKS = {
    "Missed objects": {"unseen": "Unseen", "merged": "Merged with a neighbour"},
    "Spurious objects": {"invented": "Invented", "split": "Split off"},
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
    slider: int | None,
    recipe: Recipe | None = None,
    marked: bool = True,
    figures: Sequence[dict[str, Any]] = (),
) -> Panel:
    """It follows a `slider` whose stops are the `thresholds`. A `recipe` has only one."""
    key = (model, label, image, thresholds.tobytes(), recipe, marked)
    read = partial(study.scene, model, label, image, thresholds, recipe)
    photo_of = partial(study.slice_photo, image)

    # Views outlive these, which are large, so a view holds only the way to get them again.
    def in_full(volume: Callable[[], Any]) -> list[Panel]:
        return _kept(study, "slice masks", key, lambda: slice_masks(volume(), marked))

    def sharp(z: int) -> Panel:
        return {"mask": in_full(read)[z], "photo": encoded_photo(photo_of(z), LARGEST_SIDE)}

    def pack() -> Panel:
        scene = read()
        if scene.depth is None:
            return _drawn(study, image, scene, LARGEST_SIDE, marked)
        photos = _kept(
            study, "slice photos", image, partial(slice_photos, photo_of, scene.truth.shape)
        )
        volume = packed_volume(
            scene, len(thresholds), marked, in_full(lambda: scene), photos, sharp
        )
        return _frame(scene) | {"volume": volume}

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


def _frame(scene: MaskScene) -> Panel:
    rows, columns = scene.truth.shape[-2:]
    ignores = scene.valid is not None and not scene.valid.all()
    return {"width": columns, "height": rows * scene.tall, "ignores": ignores}


def _drawn(
    study: ImageStudy, image: int, scene: MaskScene | DetectionScene, side: int, marked: bool = True
) -> Panel:
    """Of a volume, the worst slice at the first stop."""
    if isinstance(scene, DetectionScene):
        ignores = any(shape.role in ("crowd", "ignored") for shape in scene.shapes)
        return {**asdict(scene), "photo": photo_url(study, image, side), "ignores": ignores}
    drawn = _frame(scene)
    if scene.depth is None:
        drawn["photo"] = photo_url(study, image, side)
    else:
        z = int(scene.worst_slices(1)[0])
        drawn["photo"] = encoded_photo(study.slice_photo(image, z), side)
        drawn["caption"] = f"Slice {z + 1} of {scene.depth}. {OF_THE_WHOLE}"
        scene = scene.slices()[z]
    return drawn | {"mask": packed_mask(scene, step_for(scene, side), marked)}


def legend_panel(study: ImageStudy, zoom: bool, marked: bool = True) -> Panel:
    """A key is a kind of swatch or mark, its name, and its explanation if it needs one."""
    colours = {"hit": "Hit"} | study.legend | {"ignored": "Ignored"}
    groups = {"": colours | _TWO_MARKS}
    if Needs.PIXELS in study.has:
        pixels = study.nouns.unit_name("pixels").capitalize()
        groups = {pixels: colours, "Borders": _BORDERS} | (_FOUR_MARKS if marked else {})
    keyed = [
        (group, [(kind, name, group in _FOUR_MARKS and TERMS[kind]) for kind, name in keys.items()])
        for group, keys in groups.items()
    ]
    return {"type": "legend", "groups": keyed, "zoom": zoom}
