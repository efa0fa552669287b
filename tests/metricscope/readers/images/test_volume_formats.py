import gzip
import io
import tracemalloc

import nibabel
import nrrd
import numpy as np
import pytest
import tifffile
from numpy.lib import format as npy

from metricscope.errors import InputError
from metricscope.readers.files import InputFile
from metricscope.readers.images.decode import read_header, read_raster
from metricscope.readers.images.writing import written_like
from tests.support.mask_files import file, study_of
from tests.support.volume_files import AFFINE, as_file, boxes, saved, scan, scan_file

IDS, SPACING = boxes(), (2, 1, 0.5)
IMAGEJ = {"imagej": True, "resolution": (2, 1)}
OME = {"axes": "ZYX", "PhysicalSizeZ": 2, "PhysicalSizeY": 1, "PhysicalSizeX": 500}


def page_by_page():
    with tifffile.TiffWriter(stream := io.BytesIO()) as tiff:
        for plane in IDS:
            tiff.write(plane)
    return InputFile("a.tif", stream.getvalue())


def plain_nrrd(fields, body=IDS.tobytes()):  # noqa: B008
    start = "NRRD0005\ntype: uint8\ndimension: 3\nsizes: 12 9 6\nencoding: raw\n"
    return InputFile("a.nrrd", f"{start}{fields}\n".encode() + body)


def with_qform_only():
    image = scan(IDS)
    image.set_qform(AFFINE, 1)
    image.set_sform(None, 0)
    return as_file("a.nii", image)


def big_endian():
    header = nibabel.Nifti1Header(endianness=">")
    header.set_data_dtype(np.int16)
    return as_file("a.nii", nibabel.Nifti1Image(IDS.T, AFFINE, header))


# The file, its spacing and unit, and whether it says that it is a volume.
FILES = {
    "NPY": (lambda: file("a.npy", IDS), None, None, False),
    "NPY, a last axis of 1": (lambda: file("a.npy", IDS[..., None]), None, None, False),
    "NPZ": (lambda: file("a.npz", IDS), None, None, False),
    "TIFF": (lambda: file("a.tif", IDS, resolution=(300, 300)), None, None, False),
    "TIFF pages": (page_by_page, None, None, False),
    "ImageJ": (
        lambda: file("a.tif", IDS, **IMAGEJ, metadata={"axes": "ZYX", "spacing": 2, "unit": "um"}),
        *(SPACING, "µm", True),
    ),
    "ImageJ, no spacing": (
        lambda: file("a.tif", IDS, imagej=True, metadata={"axes": "ZYX"}),
        *(None, None, False),
    ),
    "OME": (
        lambda: file("a.ome.tif", IDS, ome=True, metadata={**OME, "PhysicalSizeXUnit": "nm"}),
        *(SPACING, "µm", True),
    ),
    "NIfTI": (lambda: scan_file("a.nii", IDS), SPACING, "mm", True),
    "NIfTI, gzip": (lambda: scan_file("a.nii.gz", IDS), SPACING, "mm", True),
    "NIfTI, a last axis of 1": (lambda: scan_file("a.nii", IDS[None]), SPACING, "mm", True),
    "NIfTI-2": (lambda: as_file("a.nii", scan(IDS, kind=nibabel.Nifti2Image)), SPACING, "mm", True),
    "NIfTI, qform": (with_qform_only, SPACING, "mm", True),
    "NIfTI, big-endian": (big_endian, SPACING, None, True),
    **{
        f"NRRD, {each}": (lambda e=each: scan_file("a.nrrd", IDS, encoding=e), SPACING, "mm", True)
        for each in ("raw", "gzip", "bzip2")
    },
    "NRRD, text": (
        lambda: InputFile(
            "a.nrrd",
            plain_nrrd("", " ".join(map(str, IDS.ravel())).encode()).read().replace(b"raw", b"txt"),
        ),
        *(None, None, False),
    ),
    "NRRD, spacings": (
        lambda: plain_nrrd('spacings: 0.5 1 2\nunits: "µm" "µm" "µm"\n'),
        *(SPACING, "µm", True),
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_its_voxels_and_spacing(name):
    make, *stated = FILES[name]
    raster, header = read_raster(make(), volume=True), read_header(make(), volume=True)
    np.testing.assert_array_equal(raster.values, IDS)
    assert [raster.frame.spacing, raster.frame.unit, header.depth] == stated
    assert header.shape == IDS.shape


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("factor", [100, 100_000])
def test_objects_are_written_back_on_the_same_grid(name, factor):
    source, ids = FILES[name][0](), IDS.astype(np.int32) * factor
    suffix, content = written_like(source, ids)
    again = read_raster(InputFile(f"b{suffix}", content), volume=True)
    np.testing.assert_array_equal(again.values, ids)
    assert again.frame == read_header(source, volume=True).frame
    assert suffix == source.suffix.replace(".npz", ".npy")


def test_the_formats_own_libraries_find_written_objects_where_the_scores_were(tmp_path):
    scores = scan(np.stack([IDS / 3, IDS / 4]), towards="PIL")
    scores.set_data_dtype(np.uint8)
    ids = np.asarray(scan(IDS, towards="PIL").dataobj).T
    written = (written_like(as_file(name, scores), ids) for name in ("a.nii.gz", "a.nrrd"))
    first, second = saved(tmp_path, *(InputFile(f"b{suffix}", data) for suffix, data in written))
    upright = nibabel.as_closest_canonical(nibabel.load(first))
    np.testing.assert_array_equal(upright.get_fdata().T, IDS)
    np.testing.assert_allclose(upright.affine, AFFINE)
    values, header = nrrd.read(str(second), index_order="C")
    np.testing.assert_array_equal(values, ids)
    np.testing.assert_allclose(header["space directions"] * [-1, -1, 1], scores.affine[:3, :3].T)


def test_three_slices_are_not_colours():
    thin = file("a.tif", IDS[:3], photometric="rgb", planarconfig="separate")
    raster = read_raster(thin, volume=True)
    np.testing.assert_array_equal(raster.values, IDS[:3])
    assert not raster.channels


def test_imagej_keeps_its_channels_within_each_slice():
    planes = np.stack([IDS, IDS * 2])
    stack = file("a.tif", planes.swapaxes(0, 1), imagej=True, metadata={"axes": "ZCYX"})
    np.testing.assert_array_equal(read_raster(stack, volume=True).values, planes)


def test_a_nifti_is_scaled_as_nibabel_scales_it(tmp_path):
    for values in (np.random.default_rng(0).normal(size=IDS.shape), IDS / 3):
        image = scan(values)
        image.set_data_dtype(np.uint8)
        (path,) = saved(tmp_path, packed := as_file("a.nii", image))
        ours = read_raster(packed, volume=True).values
        np.testing.assert_allclose(ours, nibabel.load(path).get_fdata().T, atol=1e-6)
    assert (ours.min(), ours.max()) == (0, 1)


def test_ids_that_a_writer_scaled_into_its_type_are_whole_again():
    image = scan(IDS * np.float64(7))
    image.set_data_dtype(np.int16)
    np.testing.assert_array_equal(read_raster(as_file("a.nii", image), volume=True).values, IDS * 7)


@pytest.mark.parametrize("field", ["data file", "datafile"])
def test_a_header_never_makes_another_file_be_read(tmp_path, field):
    (other := tmp_path / "values.raw").write_bytes(IDS.tobytes())
    for name in ("a.nrrd", "a.nhdr"):
        header = InputFile(name, plain_nrrd(f"{field}: {other}\n", b"").read())
        with pytest.raises(InputError, match=r"kept elsewhere|detached"):
            study_of([header], [header], {"volumes": "yes"})


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.nrrd"])
def test_a_file_that_is_cut_short_is_refused(name):
    whole = scan_file(name, np.random.default_rng(0).random(IDS.shape)).read()
    with pytest.raises(InputError, match="damaged or cut short"):
        read_raster(InputFile(name, whole[:-50]), volume=True)


def huge_files():
    header = nibabel.Nifti1Header()
    header.set_data_shape((600, 600, 600))
    yield InputFile("a.nii.gz", gzip.compress(header.binaryblock + bytes(100)))
    yield InputFile("a.nrrd", plain_nrrd("").read().replace(b"12 9 6", b"600 600 600"))
    fields = {"descr": "<f8", "fortran_order": False, "shape": (600, 600, 600)}
    npy.write_array_header_1_0(stream := io.BytesIO(), fields)
    yield InputFile("a.npy", stream.getvalue())
    plane = np.zeros((600, 600), np.uint8)
    options = {"shape": (600, 600, 600), "dtype": "u1", "compression": "zstd"}
    yield file("a.tif", iter([plane] * 600), **options)


@pytest.mark.parametrize("choices", [{}, {"volumes": "yes"}])
def test_too_many_voxels_are_refused_from_the_header(choices):
    for huge in huge_files():
        tracemalloc.start()
        with pytest.raises(InputError, match="600 x 600 x 600 voxels, over the limit of 150,000,"):
            study_of([huge], [huge], choices)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 100e6
