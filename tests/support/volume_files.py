"""Volumes as the files that scanners and microscopes give. Arrays here are z, y, x."""

import gzip
import io

import nibabel
import nrrd
import numpy as np
from nibabel.orientations import axcodes2ornt, io_orientation, ornt_transform

from metricscope.readers.files import InputFile

# Voxels of 2 x 1 x 0.5 in z, y, x.
AFFINE = np.array([[0.5, 0, 0, 10], [0, 1, 0, -20], [0, 0, 2, 30], [0, 0, 0, 1]])


def boxes(shape=(6, 9, 12)):
    """Three numbered objects, which no flip or swap of axes leaves in place."""
    ids = np.zeros(shape, np.uint8)
    ids[0:3, 0:2, 1:4], ids[1:5, 4:6, 0:2], ids[4:6, 1:3, 4:6] = 1, 2, 3
    return ids


def scan(values, affine=AFFINE, towards=None, kind=nibabel.Nifti1Image):
    """Stored with its axes `towards` three of RAS or LPI, by nibabel. Classes come first."""
    image = kind(values.T, affine)
    image.header.set_xyzt_units("mm")
    if towards is None:
        return image
    return image.as_reoriented(ornt_transform(io_orientation(affine), axcodes2ornt(towards)))


def as_file(name, image, **header):
    if name.endswith(".nrrd"):
        return _as_nrrd(name, image, header)
    content = image.to_bytes()
    return InputFile(name, gzip.compress(content) if name.endswith(".gz") else content)


def scan_file(name, values, affine=AFFINE, towards=None, **header):
    return as_file(name, scan(values, affine, towards), **header)


def _as_nrrd(name, image, header):
    """In LPS, and with any classes fastest, as ITK writes it."""
    values, lps = np.asarray(image.dataobj), np.diag([-1, -1, 1]) @ image.affine[:3]
    directions = lps[:, :3].T
    if values.ndim == 4:
        values, directions = np.moveaxis(values, -1, 0), np.vstack([[np.nan] * 3, directions])
    place = {"space": "left-posterior-superior", "space origin": lps[:, 3]}
    nrrd.write(stream := io.BytesIO(), values, {**place, "space directions": directions, **header})
    return InputFile(name, stream.getvalue())


def saved(folder, *files):
    """Their paths, once written."""
    for file in files:
        (folder / file.name).parent.mkdir(exist_ok=True, parents=True)
        (folder / file.name).write_bytes(file.read())
    return [folder / file.name for file in files]
