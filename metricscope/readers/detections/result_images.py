"""Which image each id in a list of COCO results stands for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from metricscope.errors import Guess
from metricscope.readers.detections.annotations import Annotations, Rival
from metricscope.readers.detections.choosing import choose_for_source
from metricscope.readers.images.pairing import pair_names
from metricscope.readers.reading import Reading

IMAGE_IDS = "image-ids"
_IDS, _NAMES, _ORDER = "truth-ids", "file-names", "truth-order"
_ORDER_FROM_1 = f"{_ORDER}-from-1"
_WORDS = {
    _IDS: "with the image ids as the truth's",
    _NAMES: "with the images known by their files' names",
    _ORDER: "with the image ids counting the truth's images from 0",
    _ORDER_FROM_1: "with the image ids counting the truth's images from 1",
}


def with_image_names(
    found: Annotations, truth: Annotations, reading: Reading, source: str
) -> Annotations:
    """Ultralytics writes a file's stem as its id, and in later versions its `file_name` too."""
    ids, ways = found.result_ids or found.images, {_NAMES: found.images}
    usual, why = (
        _NAMES,
        "the results name their files" if found.result_ids else "the truth has none",
    )
    if len(set(ids)) == len(ids):
        for way, start in ((_ORDER, 0), (_ORDER_FROM_1, 1)):
            places = [int(key) - start if key.isdecimal() and len(key) < 10 else -1 for key in ids]
            if all(0 <= at < len(truth.images) for at in places):
                ways[way] = [truth.images[at] for at in places]
        if truth.image_ids:
            ways[_IDS] = [truth.image_ids.get(key, f"id {key} (not in the truth)") for key in ids]
    if _IDS in ways:
        shared = sum(key in truth.image_ids for key in ids)
        named = 0
        if found.result_ids or shared < len(ids):
            by_name = pair_names(truth.images, found.images)
            named = 0 if by_name.loose else len(by_name.pairs)
        if named <= (0 if found.result_ids else shared):
            usual, why = _IDS, "COCO results use the truth's image ids"
        elif not found.result_ids:
            why = "more of them are names of the truth's files than are its ids"
    guess = Guess(IMAGE_IDS, "What the image ids stand for", usual, tuple(ways), why)
    answer, is_chosen = choose_for_source(reading, guess, source, found.origin)
    if answer == _NAMES and not is_chosen and not found.result_ids:
        reading.note(f"The image ids of {source} were read as the names of the images.")
    guess = reading.guesses[f"{guess.key}:{source}"]
    rivals = tuple(
        Rival(guess, way, _WORDS[way], partial(_under, names))
        for way, names in ways.items()
        if names != ways[answer]
    )
    return replace(found, images=ways[answer], rivals=(*rivals, *found.rivals))


def _under(names: Sequence[str], part: Annotations) -> Annotations:
    return replace(part, images=names)
