"""Exported data sets, which keep other pictures among their masks."""

from metricscope.formatting import listed, plural
from metricscope.readers.files import Files
from metricscope.readers.images.pairing import pair_names
from metricscope.readers.reading import Reading

_JPEG = (".jpg", ".jpeg")
_LAYERS = ("SegmentationClass", "SegmentationObject")
# The first that exists is read.
_MASK_FOLDERS = tuple(layer + copy for layer in _LAYERS for copy in ("", "PNG", "Npy"))
_PICTURE_FOLDERS = tuple(f"{layer}Visualization" for layer in _LAYERS)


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
    """Pascal VOC, CVAT and LabelMe save every mask several times, and pictures of it."""
    folders = {folder for file in pictures for folder in file.name.split("/")[:-1]}
    found = [folder for folder in (*_MASK_FOLDERS, *_PICTURE_FOLDERS) if folder in folders]
    if len(found) < 2 or found[0] not in _MASK_FOLDERS:
        return pictures
    reading.note(
        f"The masks of {source} were read from {found[0]}, not {listed(found[1:])}. "
        "To use another folder, give it alone."
    )
    return tuple(file for file in pictures if not set(found[1:]) & set(file.name.split("/")))
