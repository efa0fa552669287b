"""Numbered objects, written on the grid of the file that they were found in."""

import gzip
import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metricscope.readers import formats
from metricscope.readers.files import PACKED_NIFTI, InputFile
from metricscope.readers.images.decode import read_header
from metricscope.readers.images.frames import Frame
from metricscope.readers.images.scans import Scan, open_scan

_NRRD_OF_SPACE = ("space", "space dimension", "space origin", "space units")
_NRRD_OF_AXES = ("space directions", "spacings", "kinds", "units")
_NIFTI_LABELS = 1002


def written_like(file: InputFile, ids: NDArray[Any], array: str | None = None) -> tuple[str, bytes]:
    """A suffix and a file's content. `ids` lie as the values of `file` do when they are read."""
    ids = ids.astype(np.uint16 if ids.max(initial=0) < 2**16 else np.int32)
    with file.open() as stream:
        head = stream.read(formats.HEAD_BYTES)
        stream.seek(0)
        scan = open_scan(file.name, stream, head)
    if scan and formats.NRRD.matches(head):
        return ".nrrd", _nrrd(scan, ids)
    if scan:
        content = _nifti(scan, ids)
        is_packed = formats.GZIP.matches(head)
        return (
            (PACKED_NIFTI, gzip.compress(content, 1, mtime=0)) if is_packed else (".nii", content)
        )
    if formats.TIFF.matches(head):
        return ".tif", _tiff(read_header(file, array, ids.ndim == 3).frame, ids)
    np.save(target := io.BytesIO(), ids)
    return ".npy", target.getvalue()


def _as_stored(scan: Scan, ids: NDArray[Any]) -> NDArray[Any]:
    """As x, y, z, with any axis of space that is only one pixel long."""
    return ids.reshape([scan.shape[axis] for axis in scan.space] if scan.space else ids.shape).T


def _nifti(scan: Scan, ids: NDArray[Any]) -> bytes:
    import nibabel

    fields = scan.fields.copy()
    fields.set_data_dtype(ids.dtype)
    fields["intent_code"], fields["cal_min"], fields["cal_max"] = _NIFTI_LABELS, 0, 0
    is_second = isinstance(fields, nibabel.Nifti2Header)
    kind: Any = nibabel.Nifti2Image if is_second else nibabel.Nifti1Image
    return bytes(kind(_as_stored(scan, ids), None, fields).to_bytes())


def _nrrd(scan: Scan, ids: NDArray[Any]) -> bytes:
    import nrrd

    fields, axes = scan.fields, [len(scan.shape) - 1 - axis for axis in scan.space or ()][::-1]
    header = {key: fields[key] for key in _NRRD_OF_SPACE if key in fields}
    for key in fields.keys() & _NRRD_OF_AXES if axes else ():
        header[key] = [fields[key][axis] for axis in axes]
    nrrd.write(target := io.BytesIO(), _as_stored(scan, ids), header, compression_level=1)
    return target.getvalue()


def _tiff(frame: Frame, ids: NDArray[Any]) -> bytes:
    import tifffile

    axes, unit = "ZYX"[-ids.ndim :], frame.unit and frame.unit.replace("µ", "u")
    stated: dict[str, Any] = {"axes": axes}
    options: dict[str, Any] = {"photometric": "minisblack", "compression": "zlib"}
    if frame.spacing and ids.dtype == np.uint16:
        stated |= {"spacing": frame.spacing[0], "unit": unit or "pixel"}
        options |= {"imagej": True, "resolution": (1 / frame.spacing[-1], 1 / frame.spacing[-2])}
    elif frame.spacing:  # ImageJ has no integers this large.
        for axis, length in zip(axes, frame.spacing, strict=True):
            stated[f"PhysicalSize{axis}"] = length
            stated[f"PhysicalSize{axis}Unit"] = frame.unit or "pixel"
        options["ome"] = True
    tifffile.imwrite(target := io.BytesIO(), ids, metadata=stated, **options)
    return target.getvalue()
