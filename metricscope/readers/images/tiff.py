"""TIFF files, read as their tags say."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from metricscope.readers import limits
from metricscope.readers.images import arrays
from metricscope.readers.images.frames import Frame, unit_of
from metricscope.readers.images.raster import Header, Raster, full_palette, upright

_JPEG = {6, 7, 33007, 34892}
_GDAL_NO_DATA = 42113
_UNSPECIFIED = 0


@contextmanager
def _opened(stream: BinaryIO) -> Iterator[Any]:
    import tifffile

    with tifffile.TiffFile(stream, name="image.tif", _multifile=False) as tiff:
        yield tiff


def tiff_header(name: str, stream: BinaryIO, volume: bool) -> Header:
    with _opened(stream) as tiff:
        return _header(name, tiff, volume)


def read_tiff(name: str, stream: BinaryIO, volume: bool) -> Raster | None:
    """None if its colours must first be converted to RGB."""
    from tifffile import PHOTOMETRIC

    with _opened(stream) as tiff:
        header, (series, *later) = _header(name, tiff, volume), _alike(tiff)
        page = series.keyframe
        if page.photometric in (PHOTOMETRIC.SEPARATED, PHOTOMETRIC.CIELAB):
            return None
        values = series.asarray(maxworkers=1)
        if later:
            values = np.stack([values, *(each.asarray(maxworkers=1) for each in later)])
        values = values.transpose(_order(tiff, volume)).reshape(header.shape)
        inverted = page.photometric == PHOTOMETRIC.MINISWHITE
        if inverted and values.dtype.kind in "bu" and not _stores_arrays(tiff):
            values = ~values if values.dtype == bool else (2**page.bitspersample - 1) - values
        orientation = page.tags.valueof("Orientation", 1)
        if not volume and (header.colour or values.ndim == 2):
            values = upright(values, orientation)
        palette = None
        if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
            deep = page.colormap.max() > 255
            palette = full_palette(page.colormap.T >> (8 if deep else 0))
        is_grey = inverted or page.photometric == PHOTOMETRIC.MINISBLACK
        return Raster(
            values,
            channels=header.colour and _are_channels(values, is_grey, page.extrasamples),
            palette=palette,
            lossy=page.compression in _JPEG,
            no_data=_number(page.tags.valueof(_GDAL_NO_DATA)),
            frame=header.frame,
        )


def _alike(tiff: Any) -> list[Any]:
    """Pages that were written one by one are each a series of their own."""
    return [series for series in tiff.series if series.shape == tiff.series[0].shape]


def _axes(tiff: Any) -> tuple[str, tuple[int, ...]]:
    first, *later = _alike(tiff)
    return (
        ("I" + first.axes, (1 + len(later), *first.shape)) if later else (first.axes, first.shape)
    )


def _has_samples(tiff: Any, volume: bool) -> bool:
    """tifffile takes three or four slices for colours, unless it is told otherwise."""
    axes, shape = _axes(tiff)
    long = "".join(axis for axis, length in zip(axes, shape, strict=True) if length > 1)
    if volume and tiff.is_shaped:
        return len(long) > 3 and long.endswith("S")
    return "S" in long and len(long) > 2


def _order(tiff: Any, volume: bool) -> list[int]:
    """Colours go last, and a volume's channels, which ImageJ keeps within each slice, first."""
    axes = _axes(tiff)[0]
    places = {"S": 4 * _has_samples(tiff, volume), "C": -int(volume)}
    if volume and "Z" in axes:
        places |= {"Z": 1, "Y": 2, "X": 3}
    return sorted(range(len(axes)), key=lambda axis: places.get(axes[axis], 0))


def _header(name: str, tiff: Any, volume: bool) -> Header:
    series, (axes, stored) = tiff.series[0], _axes(tiff)
    page, is_several = series.keyframe, len(axes) > len(series.axes)
    arrays.check_numeric(name, series.dtype)
    shape = arrays.check_shape(name, tuple(stored[axis] for axis in _order(tiff, volume)), volume)
    if volume or (len(shape) == 2 and (tiff.is_shaped or tiff.is_imagej)):
        _check_last_page(tiff)
    if page.is_tiled:
        limits.check_pixels(name, page.tilewidth, page.tilelength, page.tiledepth)
    colour = _has_samples(tiff, volume)
    is_series = is_several or (len(shape) == 3 and bool(set(axes) & set("ZT")))
    if (is_several and len(shape) - colour > 3) if volume else is_series:
        raise arrays.volume_error(name, shape, volume)
    deep = volume and len(shape) - colour > 2
    frame = _frame(tiff, "ZYX" if deep else "YX")
    # ImageJ calls the planes of any stack slices, so there only a spacing shows that they are.
    is_stated = not tiff.is_imagej or "spacing" in tiff.imagej_metadata
    return Header(shape, frame, depth=deep and "Z" in axes and is_stated, colour=colour)


def _check_last_page(tiff: Any) -> None:
    """Of a stack that is cut short, tifffile gives the pages that are left, or only the first."""
    if (place := tiff.pages.next_page_offset) is None:
        return
    stream, kind = tiff.filehandle, tiff.tiff
    stream.seek(place)
    if struct.unpack(kind.offsetformat, stream.read(kind.offsetsize))[0] >= stream.size:
        raise EOFError("a page lies beyond its end")


def _frame(tiff: Any, axes: str) -> Frame:
    """A plain TIFF's resolution is for printing, and is not a spacing."""
    try:
        if tiff.is_ome:
            return _ome_frame(tiff.ome_metadata, axes)
        return _imagej_frame(tiff, axes) if tiff.is_imagej else Frame()
    except (KeyError, TypeError, ValueError, ZeroDivisionError, SyntaxError):
        return Frame()


def _ome_frame(xml: str, axes: str) -> Frame:
    from tifffile import xml2dict

    image = xml2dict(xml)["OME"]["Image"]
    pixels = (image[0] if isinstance(image, list) else image)["Pixels"]
    sizes = [f"PhysicalSize{axis}" for axis in axes]
    return _in_one_unit([(pixels[size], pixels.get(f"{size}Unit", "um")) for size in sizes])


def _imagej_frame(tiff: Any, axes: str) -> Frame:
    stated, (across, down) = tiff.imagej_metadata, tiff.series[0].keyframe.resolution
    unit = stated.get("unit")
    if unit_of(unit)[1] is None and "spacing" not in stated:
        return Frame()
    lengths = {"Z": stated.get("spacing", 1), "Y": 1 / down, "X": 1 / across}
    return _in_one_unit([(lengths[axis], stated.get(f"{axis.lower()}unit", unit)) for axis in axes])


def _in_one_unit(lengths: list[tuple[float, object]]) -> Frame:
    each = [Frame.spaced([float(length)], unit) for length, unit in lengths]
    if len({unit for _, unit in lengths}) > 1 and not all(own.unit for own in each):
        return Frame()
    return Frame.spaced(
        [(own.spacing or (0,))[0] * own.into(each[-1]) for own in each], each[-1].unit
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
