"""Exported data sets, which keep other pictures among their masks."""

from metricscope.formatting import listed, plural
from metricscope.readers.files import Files, InputFile
from metricscope.readers.images.pairing import pair_names
from metricscope.readers.reading import Reading

_JPEG = (".jpg", ".jpeg")
_VOC_CLASSES, _VOC_OBJECTS = "SegmentationClass", "SegmentationObject"


def masks_and_photos(source: str, pictures: Files, reading: Reading) -> tuple[Files, Files]:
    """JPEGs are photos if each has a mask in another format, or each such mask has one."""
    pictures = _one_voc_folder(source, pictures, reading)
    jpegs = tuple(file for file in pictures if file.suffix in _JPEG)
    rest = tuple(file for file in pictures if file.suffix not in _JPEG)
    if not jpegs or not rest:
        return pictures, ()
    pairing = pair_names((file.name for file in rest), (file.name for file in jpegs))
    if pairing.loose or (pairing.left_only and pairing.right_only):
        return pictures, ()
    count, names = plural(len(jpegs), "JPEG"), listed((file.name for file in jpegs), 3)
    reading.note(f"Took {count} of {source} for photos, beside masks of the same names: {names}.")
    return rest, jpegs


def _one_voc_folder(source: str, pictures: Files, reading: Reading) -> Files:
    """Pascal VOC and CVAT save every mask twice: by class and by object."""
    if not all(
        any(_is_in(file, each) for file in pictures) for each in (_VOC_CLASSES, _VOC_OBJECTS)
    ):
        return pictures
    reading.note(
        f"The masks of {source} were read from {_VOC_CLASSES}. "
        f"To use {_VOC_OBJECTS}, give that folder alone."
    )
    return tuple(file for file in pictures if not _is_in(file, _VOC_OBJECTS))


def _is_in(file: InputFile, folder: str) -> bool:
    return folder in file.name.split("/")
