import contextlib
import io
import os
import pickle
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metricscope.errors import InputError
from metricscope.readers import limits
from metricscope.readers.files import InputFile
from metricscope.readers.sources import collect, expand


def zipped(members, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return stream.getvalue()


def upload(content, scratch, name="upload.zip"):
    return contents(expand((InputFile(name, content),), scratch))


def contents(files):
    return {file.name: file.read() for file in files}


def write(folder, members):
    for name, content in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def written(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def with_directory_field(content, offset, layout, value):
    changed = bytearray(content)
    struct.pack_into(layout, changed, content.index(b"PK\x01\x02") + offset, value)
    return bytes(changed)


DATA = {"a.png": b"1", "night/a.png": b"2", "größe.csv": b"3"}
LITTER = dict.fromkeys(
    ["__MACOSX/._a.png", ".DS_Store", "night/Thumbs.db", ".git/HEAD", "~$book.xlsx"], b"x"
)


def test_a_folder_a_zip_and_an_upload_give_the_same_files(tmp_path):
    everything = DATA | LITTER
    write(tmp_path, {"set.ZIP": zipped(everything | {"night/": b""})})
    uploads = tuple(InputFile(name, content) for name, content in everything.items())
    assert contents(collect([write(tmp_path / "set", everything)])) == DATA
    assert contents(collect([tmp_path / "set.ZIP"])) == DATA
    assert contents(expand(uploads, tmp_path)) == DATA


def test_several_folders_and_nested_zips_keep_their_names_apart(tmp_path):
    day = write(tmp_path / "day", {"1.png": b"1"})
    write(tmp_path, {"night.zip": zipped({"1.png": b"2", "fog.zip": zipped({"1.png": b"3"})})})
    files = collect([day, tmp_path / "night.zip"])
    assert contents(files) == {"day/1.png": b"1", "night/1.png": b"2", "night/fog/1.png": b"3"}
    assert contents(pickle.loads(pickle.dumps(files))) == contents(files)


@pytest.mark.parametrize("name", ["book.xlsx", "arrays.npz"])
def test_formats_built_on_zip_stay_whole(tmp_path, name):
    assert upload(zipped(DATA), tmp_path, name) == {name: zipped(DATA)}


def test_member_names_are_never_paths(tmp_path):
    scratch = tmp_path / "deep" / "scratch"
    names = {"../../up.csv": b"1", f"{tmp_path}/absolute.csv": b"2", "..\\back\\slash.csv": b"3"}
    files = upload(zipped(names), scratch)
    assert {"up.csv", "back/slash.csv"} < set(files)
    assert len(written(tmp_path)) == 3
    assert all(path.is_relative_to(scratch) and path.name.isdigit() for path in written(tmp_path))


def test_only_files_given_by_path_are_local(tmp_path):
    write(tmp_path, {"a.csv": b"1", "b.zip": zipped({"b.csv": b"2"})})
    assert [file.local for file in collect([tmp_path])] == [True, False]
    assert not expand((InputFile("a.csv", tmp_path / "a.csv"),), tmp_path)[0].local


def test_utf8_names_are_recognised_without_their_flag(tmp_path):
    content = zipped({"grXXe.csv": b"1"}).replace(b"XX", "ö".encode())
    assert upload(content, tmp_path) == {"gröe.csv": b"1"}


def test_links_are_followed_but_loops_and_pipes_are_not(tmp_path):
    root = write(tmp_path / "root", {"sub/a.png": b"1"})
    (root / "sub" / "loop").symlink_to(root)
    (root / "linked").symlink_to(write(tmp_path / "elsewhere", {"b.png": b"2"}))
    (root / "broken.png").symlink_to(tmp_path / "gone")
    os.mkfifo(root / "pipe.png")
    assert [file.name for file in collect([root])] == ["broken.png", "linked/b.png", "sub/a.png"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent.csv", "does not exist"), ("litter", "no data files"), ("a.tar.gz", "a tar archive")],
)
def test_a_useless_path_is_named(tmp_path, name, cause):
    write(tmp_path, {"litter/.DS_Store": b"x", "a.tar.gz": b"x"})
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        collect([tmp_path / name])


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_FILE_BYTES", 5000, "for one file"),
        ("MAX_UNPACKED_BYTES", 20_000, "would unpack"),
        ("MAX_FILES", 2, "limit of 2 files"),
    ],
)
def test_a_zip_past_a_limit_is_refused_with_nothing_written(
    tmp_path, monkeypatch, limit, value, cause
):
    content = zipped({f"{number}.npy": bytes(10_000) for number in range(3)})
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=cause):
        upload(content, tmp_path)
    assert not written(tmp_path)


def test_a_long_list_of_members_is_refused_before_it_is_read(tmp_path, monkeypatch):
    content = zipped({str(number): b"" for number in range(5)})
    monkeypatch.setattr(limits, "MAX_FILES", 4)
    monkeypatch.setattr(zipfile, "ZipFile", lambda *_: pytest.fail("the list was read"))
    with pytest.raises(InputError, match="limit of 4 files"):
        upload(content, tmp_path)


def test_the_unpacked_limit_is_shared_by_nested_zips(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 15_000)
    inner = zipped({"a.npy": bytes(10_000)})
    assert len(upload(zipped({"1.zip": inner}), tmp_path)) == 1
    with pytest.raises(InputError, match="would unpack"):
        upload(zipped({"1.zip": inner, "2.zip": inner}), tmp_path)


def test_nesting_is_limited(tmp_path):
    content = zipped({"a.csv": b"1"})
    for _ in range(limits.MAX_ZIP_DEPTH - 1):
        content = zipped({"in.zip": content})
    assert list(upload(content, tmp_path).values()) == [b"1"]
    with pytest.raises(InputError, match="nested deeper"):
        upload(zipped({"in.zip": content}), tmp_path)


def test_folders_have_limits_too(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="nested deeper"):
        collect([write(tmp_path / "deep", {"d/" * limits.MAX_FOLDER_DEPTH + "a.csv": b""})])
    folder = write(tmp_path / "set", DATA)
    os.truncate(folder / "a.png", limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match=r"a\.png.*limit of 4 GB"):
        collect([folder])
    monkeypatch.setattr(limits, "MAX_FILES", 2)
    with pytest.raises(InputError, match="limit of 2 files"):
        collect([folder])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (with_directory_field(zipped({"a": bytes(10**6)}), 24, "<I", 10), "damaged"),
        (with_directory_field(zipped({"a": b"1"}), 8, "<H", 1), "password"),
        (zipped({"a": b"1"}, zipfile.ZIP_BZIP2), "compression"),
        (b"id,score\n", "not a ZIP"),
    ],
    ids=["understated size", "password", "bzip2", "wrong file"],
)
def test_an_unusable_zip_says_why_and_leaves_nothing(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        upload(content, tmp_path)
    assert not written(tmp_path)


SOUND = zipped({"é.csv": b"id,score\n" * 9, "in.zip": zipped({"b.csv": b"1,2"})})


@settings(max_examples=400)
@given(
    st.dictionaries(st.integers(0, len(SOUND) - 1), st.integers(0, 255), max_size=4),
    st.just(len(SOUND)) | st.integers(0, len(SOUND)),
)
def test_a_damaged_zip_raises_only_input_errors_and_alters_no_content(
    tmp_path_factory, changes, length
):
    damaged = bytes(changes.get(place, byte) for place, byte in enumerate(SOUND[:length]))
    with contextlib.suppress(InputError):
        files = upload(damaged, tmp_path_factory.getbasetemp() / "damaged")
        assert set(files.values()) <= {b"id,score\n" * 9, b"1,2"}


def test_unpacked_files_are_removed_when_the_program_ends(tmp_path):
    write(tmp_path, {"a.zip": zipped({"a.csv": b"1"})})
    script = (
        "from pathlib import Path; from metricscope.readers.sources import collect;"
        "(file,) = collect([Path('a.zip')]); assert file.read() == b'1'; print(file.location)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert not Path(printed.strip()).parents[1].exists()


def test_pixel_and_cell_limits_are_inclusive():
    limits.check_pixels("a.png", limits.MAX_PIXELS, 1)
    limits.check_cells("a.csv", limits.MAX_TABLE_CELLS, 1)
    with pytest.raises(InputError, match=r"a\.png.*100,000 x 100,000"):
        limits.check_pixels("a.png", 100_000, 100_000)
    with pytest.raises(InputError, match="2,000 planes"):
        limits.check_pixels("a.npy", 1000, 1000, 2000)
    with pytest.raises(InputError, match="cells"):
        limits.check_cells("a.csv", limits.MAX_TABLE_CELLS, 2)
