import io
import tracemalloc
import zipfile
import zlib

import imagecodecs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from skimage.measure import label

from metricscope.errors import InputError
from metricscope.readers.files import InputFile
from metricscope.readers.images.decode import image_size, read_photo, read_raster
from tests.support.mask_files import encoded, file, objects_at, study_of

LOSSLESS = [
    *[(".png", dtype, {}) for dtype in ("u1", "u2")],
    *[(suffix, "u1", {}) for suffix in (".bmp", ".pgm", ".tga", ".pcx")],
    (".pgm", "u2", {}),
    *[(".npy", dtype, {}) for dtype in ("?", "u1", ">u2", "i8", "f2", ">f4", "f8")],
    (".npz", "f4", {}),
    *[(".tif", dtype, {}) for dtype in ("u1", "u2", "i4", "f2", "f8")],
    *[(".tif", "f4", {"compression": name}) for name in ("lzw", "zlib", "zstd", "packbits")],
    (".tif", "u2", {"byteorder": ">", "tile": (16, 16), "bigtiff": True}),
]


def on_disk(path):
    return InputFile(path.name, path)


def noise(seed, dtype):
    random = np.random.default_rng(seed)
    shape = random.integers(2, 20, 2)
    top = {"b": 2, "u": 256 ** np.dtype(dtype).itemsize, "i": 2**31}.get(np.dtype(dtype).kind)
    return (random.integers(0, top, shape) if top else random.normal(size=shape)).astype(dtype)


@pytest.mark.parametrize(("suffix", "dtype", "options"), LOSSLESS)
def test_values_and_their_type_survive(suffix, dtype, options):
    for seed in range(5):
        pixels = noise(seed, dtype)
        saved = file(f"a{suffix}", pixels, **options)
        values = read_raster(saved).values
        assert values.dtype == pixels.dtype.newbyteorder("=")
        np.testing.assert_array_equal(values, pixels)
        assert image_size(saved) == pixels.shape[::-1]


@pytest.mark.parametrize(("suffix", "dtype", "options"), [*LOSSLESS[::3], (".jpg", "u1", {})])
@given(cut=st.floats(0, 1), edits=st.lists(st.tuples(st.floats(0, 1), st.integers(1, 255))))
def test_damage_raises_only_input_errors(suffix, dtype, options, cut, edits):
    pixels = noise(1, dtype)
    data = bytearray(encoded(pixels, suffix, **options))
    for position, bits in edits[:3]:
        data[int(position * (len(data) - 1))] ^= bits
    damaged = file(f"a{suffix}", bytes(data if edits else data[: int(cut * len(data))]))
    try:
        values = read_raster(damaged).values
    except InputError:
        return
    if suffix in (".png", ".npz"):  # These have checksums.
        np.testing.assert_array_equal(values, pixels)


def test_every_png_type_agrees_with_libpng(data):
    paths = sorted((data / "formats" / "pngsuite").glob("*.png"))
    assert len(paths) == 43
    for path in paths:
        raster = read_raster(on_disk(path))
        ours = raster.values if raster.palette is None else raster.palette[raster.values]
        # An interlaced file has the pixels of its plain twin.
        plain = path.with_name(path.name.replace("basi", "basn"))
        theirs = np.atleast_3d(imagecodecs.png_decode(plain.read_bytes()))
        ours = np.atleast_3d(ours)
        np.testing.assert_array_equal(ours, theirs[..., : ours.shape[2]], path.name)
        assert read_photo(on_disk(path)).shape == (32, 32, 3)


def test_real_tiffs(data):
    folder = data / "formats" / "tiff"
    mask = on_disk(folder / "mask2d.tif")
    assert objects_at(study_of([mask], [mask])) == (125, 125, 125, 125)
    scores = on_disk(folder / "dic_prob.tif")
    flagged = read_raster(scores).values >= 0.5
    count = label(flagged).max()
    assert objects_at(study_of([flagged], [scores])) == (count,) * 4
    for name in ("mask3d.tif", "img3d.tif"):
        with pytest.raises(InputError, match="volume") as refused:
            study_of([on_disk(folder / name)], [on_disk(folder / name)])
        assert refused.value.file == name


def test_a_real_photo_is_turned_upright(data):
    upright, turned = (on_disk(data / "formats" / "exif" / f"Landscape_{k}.jpg") for k in (1, 6))
    assert image_size(turned) == (1800, 1200)
    assert np.abs(read_photo(upright).astype(int) - read_photo(turned)).mean() < 5


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation(orientation):
    exif = Image.Exif()
    exif[274] = orientation
    pixels = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
    png = file("a.png", pixels, exif=exif)
    tiff = file("a.tif", pixels, photometric="rgb", extratags=[(274, "H", 1, orientation)])
    expected = ImageOps.exif_transpose(Image.open(png.open()))
    for saved in (png, tiff):
        np.testing.assert_array_equal(read_photo(saved), expected)
        assert image_size(saved) == expected.size


@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
def test_one_bit_tiffs_look_as_in_pillow_unless_tifffile_saved_an_array(photometric):
    mask = np.eye(8, dtype=bool)
    picture = file("a.tif", mask, photometric=photometric, metadata=None)
    np.testing.assert_array_equal(read_raster(picture).values, Image.open(picture.open()))
    array = file("a.tif", mask, photometric=photometric)
    np.testing.assert_array_equal(read_raster(array).values, mask)


def test_spare_axes_are_dropped():
    pixels = np.arange(12.0).reshape(3, 4)
    for shape in [(1, 3, 4), (3, 4, 1), (1, 1, 3, 4), (1, 3, 4, 1)]:
        values = read_raster(file("a.npy", pixels.reshape(shape))).values
        np.testing.assert_array_equal(values, pixels)


def test_the_content_picks_the_decoder():
    assert read_raster(file("a.jpg", encoded(np.eye(3, dtype=np.uint8)))).values.trace() == 3


def huge_npy():
    stream = io.BytesIO()
    header = {"descr": "<f4", "fortran_order": False, "shape": (20_000, 20_000)}
    np.lib.format.write_array_header_1_0(stream, header)
    return stream.getvalue()


def huge_npz():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("a.npy", huge_npy())
    return stream.getvalue()


def huge_png():
    data = encoded(np.zeros((1, 1), np.uint8))
    header = b"IHDR" + (20_000).to_bytes(4) * 2 + data[24:29]
    return data[:12] + header + zlib.crc32(header).to_bytes(4) + data[33:]


def huge_tiff():
    data = encoded(np.zeros((77, 77), np.uint8), ".tif", metadata=None)
    return data.replace((77).to_bytes(4, "little"), (20_000).to_bytes(4, "little"))


@pytest.mark.parametrize("make", [huge_npy, huge_npz, huge_png, huge_tiff])
def test_too_many_pixels_are_refused_from_the_header(make):
    content = make()
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="limit"):
            read_raster(InputFile("a.png", content))
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("suffix", [".npy", ".npz"])
def test_objects_are_never_unpickled(suffix):
    with pytest.raises(InputError, match="pickled"):
        read_raster(file(f"a{suffix}", np.array([[{}, {}], [{}, {}]])))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", b"", "not an image"),
        ("a.png", b"id,score\n1,0.5\n", "not an image"),
        ("a.png", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 8 8\n", "not an image"),
        ("a.npy", np.zeros(5), "not an image"),
        ("a.npy", np.zeros((0, 5)), "not an image"),
        ("a.npy", np.zeros((2, 2), complex), "complex"),
        ("a.npy", np.zeros((2, 3, 4, 5)), "volume"),
        ("a.npz", {"x": np.eye(2), "y": np.eye(2)}, "2 arrays"),
    ],
)
def test_wrong_files_name_their_cause(name, content, cause):
    with pytest.raises(InputError, match=cause) as refused:
        read_raster(file(name, content))
    assert refused.value.file == name
