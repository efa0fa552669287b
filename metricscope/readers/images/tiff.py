"""TIFF files, read as their tags say."""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from metricscope.readers import limits
from metricscope.readers.images import arrays
from metricscope.readers.images.raster import Raster, full_palette, upright

_JPEG = {6, 7, 33007, 34892}
_GDAL_NO_DATA = 42113
_UNSPECIFIED = 0


def read_tiff(name: str, stream: BinaryIO) -> Raster | None:
    """None if its colours must first be converted to RGB."""
    import tifffile

    with tifffile.TiffFile(stream, name="image.tif", _multifile=False) as tiff:
        series = tiff.series[0]
        page = series.keyframe
        arrays.check_numeric(name, series.dtype)
        shape = arrays.check_shape(name, series.shape)
        if page.is_tiled:
            limits.check_pixels(name, page.tilewidth, page.tilelength, page.tiledepth)
        alike = sum(other.shape == series.shape for other in tiff.series)
        if alike > 1 or (len(shape) == 3 and set(series.axes) & set("ZT")):
            raise arrays.volume_error(name, (alike, *shape) if alike > 1 else shape)
        photometric = tifffile.PHOTOMETRIC
        if page.photometric in (photometric.SEPARATED, photometric.CIELAB):
            return None
        values = series.asarray(maxworkers=1).reshape(shape)
        inverted = page.photometric == photometric.MINISWHITE
        if inverted and values.dtype.kind in "bu" and not _stores_arrays(tiff):
            values = ~values if values.dtype == bool else (2**page.bitspersample - 1) - values
        samples = len(shape) == 3 and "S" in series.axes
        if samples and series.axes.endswith("SYX"):
            values = np.moveaxis(values, 0, -1)
        if samples or values.ndim == 2:
            values = upright(values, page.tags.valueof("Orientation", 1))
        palette = None
        if page.photometric == photometric.PALETTE and page.colormap is not None:
            deep = page.colormap.max() > 255
            palette = full_palette(page.colormap.T >> (8 if deep else 0))
        is_grey = inverted or page.photometric == photometric.MINISBLACK
        return Raster(
            values,
            channels=samples and _are_channels(values, is_grey, page.extrasamples),
            palette=palette,
            lossy=page.compression in _JPEG,
            no_data=_number(page.tags.valueof(_GDAL_NO_DATA)),
        )


def _stores_arrays(tiff: Any) -> bool:
    """tifffile, OME and ImageJ use white-is-zero only for display: the values are the data."""
    return bool(tiff.is_shaped or tiff.is_ome or tiff.is_imagej)


def _are_channels(values: NDArray[Any], is_grey: bool, extras: tuple[int, ...]) -> bool:
    """A sample beyond the grey or the colour is a band of data, unless it is alpha or padding."""
    spare = values.shape[-1] - (1 if is_grey else 3)
    if values.dtype.kind != "u" or spare not in (0, 1):
        return False
    if not spare or _UNSPECIFIED not in extras:
        return True
    return not is_grey and bool(values[..., -1].min() == values[..., -1].max())


def _number(text: object) -> float | None:
    try:
        return float(str(text).replace(",", "."))
    except ValueError:
        return None
