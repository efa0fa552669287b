"""What a source's masks were read from, in plain words."""

from metricscope.formatting import plural
from metricscope.readers.formats import NIFTI
from metricscope.readers.masks.layers import MaskFile
from metricscope.readers.masks.sources import Source
from metricscope.study.masks.source import Meaning

_WORDS = {
    "binary": "each {pixel} object or background",
    "soft": "cut at half into objects and background",
    "instances": "each {value} one object",
    "classes": "each {value} one class",
    "scores": "a score for each {pixel}",
}


def origin_of(source: Source, meaning: Meaning, pixel: str) -> str:
    if source.shapes:
        found = source.shapes.read.annotations
        return f"outlines in {found.origin}, {found.format} format"
    suffixes = {mask.file.suffix for mask in source.masks.values() if isinstance(mask, MaskFile)}
    kinds = {NIFTI.name if suffix in NIFTI.suffixes else suffix[1:].upper() for suffix in suffixes}
    noun = f"{kinds.pop()} file" if len(kinds) == 1 else "file"
    words = _WORDS[meaning.kind].format(
        value="colour" if meaning.colours else "number", pixel=pixel
    )
    if meaning.axis is not None:
        words = f"a plane of {'0 and 1' if meaning.hard else 'scores'} for each class"
    return f"{plural(len(source.masks), noun)}, {words}{', inverted' * meaning.inverted}"
