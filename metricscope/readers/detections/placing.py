"""Every source's objects in the same pixels: each image's size, and what is scaled to it."""

from dataclasses import dataclass, replace

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.progress import steps
from metricscope.readers.detections.geometry import Runs, stretched
from metricscope.readers.detections.joining import LEFT_OUT, Join, Joined
from metricscope.readers.detections.run_order import (
    ORDER,
    choose_direction,
    is_by_rows,
    is_relative,
)
from metricscope.readers.images.decode import image_size
from metricscope.readers.reading import Reading
from metricscope.study.detections.objects import Objects
from metricscope.study.detections.outlines import Outline, Size, bounding_box

# Stretching both boxes alike leaves their IoU as it was, so fractions need no true size.
_NOMINAL_SIZE = (1000, 1000)
_NEEDS_SIZE = "Add the photos (--images), or give each image's width and height."


@dataclass(frozen=True, eq=False)
class Canvases:
    """Each image's size if anything gives it, and the size at which it is drawn.

    `known` marks, for each source, the images that it can be judged on.
    """

    sizes: list[Size | None]
    drawn: list[Size]
    known: dict[str, BoolArray]


def measure(joined: Join, reading: Reading) -> Canvases:
    """Sizes come from the truth, or else from the predictions, or else from the photos."""
    sides = [joined.truth, *joined.models]
    sizes: list[Size | None] = [None] * len(joined.images)
    known = {side.source: _take_sizes(sizes, side, reading) for side in sides}
    _measure_photos(sizes, joined, reading)
    spare = _spare_sizes(sizes, sides, joined.images) if None in sizes else {}
    return Canvases(sizes, [size or spare[image] for image, size in enumerate(sizes)], known)


def _spare_sizes(
    sizes: list[Size | None], sides: list[Joined], names: list[str]
) -> dict[int, Size]:
    """For the images of unknown size, one that holds their objects."""
    reach = np.zeros((len(sizes), 2))
    in_pixels, in_fractions = np.zeros((2, len(sizes)), dtype=bool)
    for side in sides:
        image = side.image[side.found.image]
        kept = image != LEFT_OUT
        (in_fractions if side.found.normalised else in_pixels)[image[kept]] = True
        boxes = side.found.boxes[kept]
        np.fmax.at(reach, image[kept], boxes[:, :2] + boxes[:, 2:])
    unsized = [image for image, size in enumerate(sizes) if size is None]
    if mixed := [names[image] for image in unsized if in_pixels[image] and in_fractions[image]]:
        cause = "has objects in pixels and others in fractions, but no size to relate them by"
        raise InputError(listed(mixed, 3), cause, _NEEDS_SIZE)
    extents = [(int(right) + 2, int(bottom) + 2) for right, bottom in reach]
    return {image: extents[image] if in_pixels[image] else _NOMINAL_SIZE for image in unsized}


def turn_runs(side: Joined, canvases: Canvases, reading: Reading) -> Joined:
    """Choose the direction of Kaggle's runs again, now that their images' sizes are known."""
    found, guess = side.found, reading.guesses.get(f"{ORDER}:{side.source}")
    if guess is None or is_by_rows(order := str(guess.value)):
        return side
    sized = [
        (shape, size)
        for shape, image in zip(found.outlines, side.image[found.image].tolist(), strict=True)
        if image != LEFT_OUT and (size := canvases.sizes[image])
    ]
    if not choose_direction(sized, is_relative(order), reading, side.source, found.origin):
        return side
    turned = [replace(s, by_rows=True) if isinstance(s, Runs) else s for s in found.outlines]
    return replace(side, found=replace(found, outlines=turned))


def place(
    side: Joined, canvases: Canvases, scores: FloatArray, crowd: BoolArray, ignored: BoolArray
) -> Objects:
    """The objects that have a score and an image in the study."""
    found = side.found
    is_kept = (side.image != LEFT_OUT) & canvases.known[side.source][side.image]
    rows = np.flatnonzero(is_kept[found.image] & ~np.isnan(scores))
    image = side.image[found.image[rows]]
    scale = _scales(side, canvases)[found.image[rows]]
    boxes = found.boxes[rows] * np.tile(scale, 2)
    if found.normalised:
        boxes = _on_whole_pixels(boxes, np.tile(scale, 2))
    return Objects(
        canvases=canvases.drawn,
        image=image,
        label=side.label[found.label[rows]],
        outlines=_outlines(side, rows, canvases, scale, boxes),
        boxes=boxes,
        scores=scores[rows],
        crowd=crowd[rows],
        ignored=ignored[rows],
    )


def _take_sizes(sizes: list[Size | None], side: Joined, reading: Reading) -> BoolArray:
    """Fill in `sizes` from this source, and say which images it can be judged on."""
    known = np.ones(len(sizes), dtype=bool)
    known[side.unreadable] = False
    differing = {}
    for name, size, image in zip(side.found.images, side.found.sizes, side.image, strict=True):
        if size and image != LEFT_OUT:
            sizes[image] = true = sizes[image] or size
            if size != true:
                differing[image] = f"{name} is {size[0]} x {size[1]}, not {true[0]} x {true[1]}"
    if not differing:
        return known
    resize = reading.choose(
        "resize",
        title="Resize the predictions to the truth's size?",
        guess=None,
        among=("yes", "no"),
        why=f"the sizes differ from the truth's: {listed(differing.values(), 1)}",
        source=side.source,
        file=side.found.origin,
    )
    known[list(differing)] = resize == "yes"
    reading.note(
        f"{'Resized' if resize == 'yes' else 'Left out'} {plural(len(differing), 'image')} of "
        f"{side.source} whose size is not the truth's: {listed(differing.values(), 3)}."
    )
    return known


def _measure_photos(sizes: list[Size | None], joined: Join, reading: Reading) -> None:
    failures = []
    unsized = [(i, photo) for i, photo in enumerate(joined.photos) if photo and not sizes[i]]
    for image, photo in steps("Measuring photos", unsized) if unsized else ():
        try:
            sizes[image] = image_size(photo)
        except InputError:
            failures.append(photo.name)
            joined.photos[image] = None
    if failures:
        reading.note(f"Could not read {plural(len(failures), 'photo')}: {listed(failures)}.")


def _scales(side: Joined, canvases: Canvases) -> FloatArray:
    """For each of the source's images, the factors from its x and y to the canvas."""
    drawn = np.array(canvases.drawn, dtype=np.float64)[side.image]
    if side.found.normalised:
        return drawn
    own = [size or canvas for size, canvas in zip(side.found.sizes, drawn.tolist(), strict=True)]
    return np.asarray(drawn / np.reshape(own, (-1, 2)))


def _on_whole_pixels(boxes: FloatArray, scale: FloatArray) -> FloatArray:
    """Undo the rounding to six decimals, which can tip an IoU of exactly 0.5 either way."""
    whole = np.round(boxes)
    is_whole = (np.abs(boxes - whole) <= 1e-6 * scale).all(axis=1, keepdims=True)
    return np.where(is_whole, whole, boxes)


def _outlines(
    side: Joined, rows: IntArray, canvases: Canvases, scale: FloatArray, boxes: FloatArray
) -> list[Outline | None]:
    """Kaggle's runs, which had to wait for a size, also get their `boxes` here."""
    found = side.found
    outlines: list[Outline | None] = [None] * len(rows)
    is_scaled = (scale != 1).any(axis=1).tolist()
    for index, row in enumerate(rows.tolist() if any(found.outlines) else ()):
        shape = found.outlines[row]
        try:
            if isinstance(shape, Runs):
                size = canvases.sizes[side.image[found.image[row]]]
                if size is None:
                    raise ValueError("runs of pixels mean nothing without the image's size")
                shape = shape.to_rle(size)
                boxes[index] = bounding_box(shape)
            elif shape is not None and is_scaled[index]:
                shape = stretched(shape, scale[index].tolist())
        except ValueError as error:
            place = f"image {found.images[found.image[row]]}"
            raise InputError(found.origin, str(error), _NEEDS_SIZE, place) from error
        outlines[index] = shape
    return outlines
