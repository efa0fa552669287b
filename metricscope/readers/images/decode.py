"""Image and array files as arrays. The content picks the decoder, whatever the name says."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from metricscope.errors import InputError
from metricscope.readers import limits
from metricscope.readers.files import InputFile
from metricscope.readers.formats import (
    GZIP,
    HEAD_BYTES,
    NIFTI,
    NPY,
    NPZ,
    NRRD,
    PICTURE,
    PILLOW_KINDS,
    TIFF,
    refuse_unread,
)
from metricscope.readers.images import arrays
from metricscope.readers.images.frames import Turn
from metricscope.readers.images.raster import Header, Raster, full_palette, upright
from metricscope.readers.images.scans import Scan, open_scan
from metricscope.readers.images.tiff import read_tiff, tiff_header

Image.MAX_IMAGE_PIXELS = limits.MAX_PIXELS
_PILLOW_FORMATS = sorted(set(PILLOW_KINDS.values()), key=lambda kind: (kind != "PNG", kind))

_PNG_DEPTH_AT = 24
_PLAIN_MODES = {"1", "L", "LA", "P", "RGB", "RGBA", "I", "F", "I;16", "I;16L", "I;16B", "I;16N"}


def read_raster(
    file: InputFile, array: str | None = None, volume: bool = False, turn: Turn | None = None
) -> Raster:
    """`array` picks one of several arrays in an NPZ file. A `volume` may have an axis more."""
    with _decoding(file) as (stream, head):
        if NPY.matches(head):
            raster = arrays.read_npy(file.name, stream, volume)
        elif NPZ.matches(head):
            with arrays.npz_member(file.name, stream, array) as member:
                raster = arrays.read_npy(file.name, member, volume)
        elif TIFF.matches(head):
            tiff = read_tiff(file.name, stream, volume)
            raster = tiff or _read_with_pillow(file.name, stream, b"")
        elif scan := _scan(file, stream, head):
            raster = scan.raster(volume)
        else:
            raster = _read_with_pillow(file.name, stream, head)
    if volume and raster.values.ndim - raster.channels < 3:
        raise arrays.flat_error(file.name, raster.values.shape)
    values = turn.of(raster.values) if turn else raster.values
    return replace(raster, values=np.ascontiguousarray(values, values.dtype.newbyteorder("=")))


def read_header(file: InputFile, array: str | None = None, volume: bool = False) -> Header:
    """Of what `read_raster` would give, but for a picture's channels. No pixel is decoded."""
    with _decoding(file) as (stream, head):
        if NPY.matches(head):
            return arrays.npy_shape(file.name, stream, volume)
        if NPZ.matches(head):
            with arrays.npz_member(file.name, stream, array) as member:
                return arrays.npy_shape(file.name, member, volume)
        if TIFF.matches(head):
            return tiff_header(file.name, stream, volume)
        if scan := _scan(file, stream, head):
            return scan.header(volume)
    return Header(image_size(file)[::-1])


def array_names(file: InputFile) -> list[str]:
    """The arrays in an NPZ file; none for any other."""
    with _decoding(file) as (stream, head):
        return arrays.npz_names(stream) if NPZ.matches(head) else []


def image_size(file: InputFile) -> tuple[int, int]:
    """Width and height once upright, from the header alone for the usual photo formats."""
    with _decoding(file) as (stream, head):
        if not any(each.matches(head) for each in (NPY, NPZ, TIFF, NIFTI, NRRD, GZIP)):
            image = _open(file.name, stream)
            return (image.height, image.width) if _orientation(image) > 4 else image.size
    height, width = read_photo(file).shape[:2]
    return width, height


def read_photo(file: InputFile, turn: Turn | None = None) -> NDArray[np.uint8]:
    """Height x width x 3, upright. Anything deeper than 8 bits is stretched to be visible."""
    raster = read_raster(file, turn=turn)
    values = raster.values
    if raster.palette is not None:
        return np.asarray(raster.palette[values])
    if values.ndim == 2:
        values = values[..., None]
    elif not raster.channels:
        values = np.moveaxis(values, int(np.argmin(values.shape)), -1)
        if values.shape[-1] > 4:
            raise arrays.volume_error(file.name, raster.values.shape)
    shown = _as_bytes(values[..., : 3 if values.shape[-1] >= 3 else 1])
    return np.ascontiguousarray(np.broadcast_to(shown, (*shown.shape[:2], 3)))


def photo_at(
    file: InputFile | None, size: tuple[int, ...], turn: Turn | None = None
) -> NDArray[np.uint8] | None:
    """At this width and height. A photo that cannot be read does not hide what is drawn on it."""
    try:
        photo = None if file is None else read_photo(file, turn)
    except InputError:
        return None
    if photo is None or photo.shape[1::-1] == size:
        return photo
    return np.asarray(Image.fromarray(photo).resize((size[0], size[1])))


def _as_bytes(values: NDArray[Any]) -> NDArray[np.uint8]:
    if values.dtype == np.uint8:
        return values
    numbers = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    low, high = float(numbers.min()), float(numbers.max())
    return np.rint((numbers - low) * (255 / ((high - low) or 1))).astype(np.uint8)


@contextmanager
def _decoding(file: InputFile) -> Iterator[tuple[BinaryIO, bytes]]:
    """The stream and its first bytes. Decoders raise errors of every type on a damaged file."""
    with file.open() as stream:
        try:
            head = stream.read(HEAD_BYTES)
            stream.seek(0)
            yield stream, head
        except InputError:
            refuse_unread(file)
            raise
        except Image.DecompressionBombError as error:
            cause = f"has more than the limit of {limits.MAX_PIXELS:,} pixels"
            raise InputError(file.name, cause, "Cut it into tiles.") from error
        except UnidentifiedImageError as error:
            refuse_unread(file)
            cause = "is not an image or array that can be read"
            raise InputError(
                file.name, cause, "Save it as PNG, TIFF, JPEG, NPY, NIfTI or NRRD."
            ) from error
        except Exception as error:
            refuse_unread(file)
            cause = f"is damaged or cut short ({str(error)[:120] or type(error).__name__})"
            raise InputError(file.name, cause, "Save or copy it again.") from error


def _scan(file: InputFile, stream: BinaryIO, head: bytes) -> Scan | None:
    return None if PICTURE.matches(head) else open_scan(file.name, stream, head)


def _open(name: str, stream: BinaryIO) -> Image.Image:
    stream.seek(0)
    image = Image.open(stream, formats=_PILLOW_FORMATS)
    limits.check_pixels(name, *image.size)
    return image


def _orientation(image: Image.Image) -> int:
    # Asking a PNG for EXIF that it has not announced would decode all of it.
    if image.format == "PNG" and "exif" not in image.info:
        return 1
    turn = image.getexif().get(ExifTags.Base.Orientation)
    return turn if isinstance(turn, int) and 1 <= turn <= 8 else 1


def _read_with_pillow(name: str, stream: BinaryIO, head: bytes) -> Raster:
    image = _open(name, stream)
    kind, bits, orientation = image.format, None, _orientation(image)
    if kind != "MPO" and (frames := getattr(image, "n_frames", 1)) > 1 and kind != "PSD":
        raise arrays.volume_error(name, (frames, image.height, image.width))
    if kind == "PNG":
        image.verify()  # Decoding alone skips the checksums, so damage could pass for pixels.
        image, bits = _open(name, stream), head[_PNG_DEPTH_AT]
    maximum, clear = _stated_maximum(image), image.info.get("transparency")
    if bits == 16 and len(image.getbands()) > 1:
        import imagecodecs  # Pillow keeps only the high byte of 16-bit colour.

        stream.seek(0)
        values = imagecodecs.png_decode(stream.read())
    else:
        image = image if image.mode in _PLAIN_MODES else image.convert("RGB")
        values = np.asarray(image.convert("L") if image.mode == "1" else image)
        values = values.astype(np.uint16) if (kind, image.mode) == ("PPM", "I") else values
    stream.seek(0)
    shallow = bits if image.mode == "L" and bits in (2, 4) else None
    keyed = clear is not None and image.mode != "P" and values.shape[2:] in ((), (3,))
    if clear and shallow:
        clear *= 255 // ((1 << shallow) - 1)
    return Raster(
        upright(values, orientation),
        channels=values.ndim == 3,
        palette=full_palette(image.getpalette() or []) if image.mode == "P" else None,
        lossy=kind in ("JPEG", "MPO", "AVIF") or (kind == "WEBP" and b"VP8 " in stream.read(64)),
        bits=shallow,
        maximum=maximum,
        opacity=_opacity(clear) if clear is not None and image.mode == "P" else None,
        transparent=clear if keyed and values.dtype.kind == "u" else None,
    )


def _stated_maximum(image: Image.Image) -> int | None:
    """A PGM's greatest value, where Pillow is about to stretch it to white."""
    tiles: Any = getattr(image, "tile", ())
    if image.format != "PPM" or image.mode not in ("L", "I") or tiles[0].codec_name == "raw":
        return None
    return int(tiles[0].args[-1])


def _opacity(transparency: int | bytes) -> NDArray[np.uint8]:
    """Pillow gives the one transparent index, or the alphas of the first entries."""
    alphas = transparency if isinstance(transparency, bytes) else b"\xff" * transparency + b"\0"
    return np.frombuffer(alphas.ljust(256, b"\xff")[:256], np.uint8)
