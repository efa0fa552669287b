"""Formats that are refused by name, and files that are compressed."""

import bz2
import gzip
import io
import lzma
import pickle
import zipfile

import pyarrow as pa
import pytest
from PIL import Image

from metricscope.errors import InputError
from metricscope.readers import formats, limits
from metricscope.readers.files import InputFile
from metricscope.readers.images.decode import read_raster
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.sources import expand

TABLE = b"label,score\n1,0.9\n0,0.2\n1,0.4\n"


def checkpoint():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps([1]))
    return stream.getvalue()


UNREAD = [
    # A length of 24 and its checksum.
    ("TFRecord", ".tfrecord", bytes.fromhex("1800000000000000a37f4b22") + b"\n" * 28),
    ("DICOM", ".dcm", bytes(128) + b"DICM\x02\x00\x00\x00UL"),
    ("MetaImage", ".mha", b"ObjectType = Image\nNDims = 3\n"),
    ("NIfTI", ".hdr", b"\x5c\x01" + bytes(342) + b"ni1\0"),
    ("HDF5", ".h5", b"\x89HDF\r\n\x1a\n" + bytes(40)),
    ("MATLAB", ".mat", b"MATLAB 5.0 MAT-file, Platform"),
    ("pickle", ".pkl", pickle.dumps({"score": [0.5]})),
    ("PyTorch", ".pt", checkpoint()),
    ("safetensors", ".safetensors", b'\x40\0\0\0\0\0\0\0{"a":{}}'),
    ("Feather", ".feather", b"ARROW1\0\0\xff\xff"),
    ("SQLite", ".sqlite", b"SQLite format 3\0\x10"),
]


def loaded(tmp_path, pred, truth=None):
    pred, truth = (
        expand(tuple(InputFile(*each) for each in (files or {}).items()), tmp_path)
        for files in (pred, truth)
    )
    return load_study(Inputs({"m": pred}, truth))


def cause(*arguments):
    with pytest.raises(InputError) as caught:
        loaded(*arguments)
    return caught.value.cause


@pytest.mark.parametrize(("name", "suffix", "content"), UNREAD, ids=[each[0] for each in UNREAD])
def test_a_format_that_is_not_read_is_named(tmp_path, name, suffix, content):
    for file in (f"a{suffix}", "a", "a.csv"):
        assert name in cause(tmp_path, {file: content})
    assert name in cause(tmp_path, {f"a{suffix}.gz": gzip.compress(content)})
    assert name in cause(tmp_path, {"m.csv": TABLE}, {"README.txt": b"Hello", "1": content})
    with pytest.raises(InputError, match=name):
        read_raster(InputFile("a.png", content))


def test_scans_beside_their_settings_are_named(tmp_path):
    scans = {f"{n}.mha.gz": gzip.compress(UNREAD[2][2]) for n in range(3)}
    assert "MetaImage" in cause(tmp_path, {**scans, "plans.json": b'{"a": 1}'}, scans)


def test_weights_beside_the_scores_are_passed_over(tmp_path):
    files = {"scores.csv": TABLE, "best.pt": checkpoint(), "last.pt": checkpoint()}
    assert len(loaded(tmp_path, files).ids) == 3


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG", "BMP", "TGA", "GIF", "PPM"])
def test_no_image_passes_for_a_refused_format(kind):
    stream = io.BytesIO()
    Image.new("L", (10, 10)).save(stream, kind)
    found = formats.identify(InputFile("a", stream.getvalue()))
    assert found is None or not found.fix


def zstandard(content):
    return pa.compress(content, "zstd", asbytes=True)


PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zst": zstandard}


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.csv", TABLE),
        ("m.tsv", TABLE.replace(b",", b"\t")),
        ("m.json", b'{"label": [1, 0, 1], "score": [0.9, 0.2, 0.4]}'),
    ],
)
def test_a_compressed_table(tmp_path, suffix, name, content):
    study = loaded(tmp_path, {name + suffix: PACKERS[suffix](content)})
    assert study.scores["m"]["positive"].tolist() == [0.9, 0.2, 0.4]
    assert formats.bare_stem(name + suffix) == "m"


def test_a_table_that_was_unpacked_and_kept_its_name(tmp_path):
    assert len(loaded(tmp_path, {"m.csv.gz": TABLE}).ids) == 3


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_bomb_or_a_cut_file_is_refused_and_leaves_nothing(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(limits, "ANY_INFLATION_BYTES", 1000)
    assert "times its size" in cause(tmp_path, {f"m.csv{suffix}": PACKERS[suffix](bytes(2**22))})
    assert "cut short" in cause(tmp_path, {f"m.csv{suffix}": PACKERS[suffix](TABLE)[:-9]})
    assert not list(tmp_path.iterdir())
