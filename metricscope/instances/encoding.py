"""An instance mask as a file like the one that it came from. Every format here is lossless."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metricscope.readers import formats
from metricscope.readers.files import InputFile


def encoded(ids: NDArray[Any], count: int, like: InputFile) -> tuple[str, bytes]:
    """The suffix and the content. What PNG cannot number goes into a TIFF."""
    values = ids.astype(np.uint16 if count <= np.iinfo(np.uint16).max else np.uint32)
    with like.open() as source:
        head = source.read(32)
    stream = io.BytesIO()
    if formats.NPY.matches(head):
        np.save(stream, values)
        return ".npy", stream.getvalue()
    if formats.NPZ.matches(head):
        np.savez_compressed(stream, instances=values)
        return ".npz", stream.getvalue()
    if formats.TIFF.matches(head) or values.dtype != np.uint16:
        import tifffile

        tifffile.imwrite(stream, values, photometric="minisblack", compression="zlib")
        return ".tif", stream.getvalue()
    from PIL import Image

    Image.fromarray(values).save(stream, "PNG")
    return ".png", stream.getvalue()
