import hashlib
import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from metricscope.errors import InputError
from metricscope.readers.digests import source_digests
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.kinds import choose_kind
from metricscope.readers.load import load_study
from metricscope.readers.reading import Reading


def table(name, text):
    return (InputFile(name, text.encode()),)


def array(name, values):
    stream = io.BytesIO()
    (np.savez if name.endswith(".npz") else np.save)(stream, values)
    return InputFile(name, stream.getvalue())


def masks(*names):
    stream = io.BytesIO()
    Image.fromarray(np.pad(np.full((2, 2), 255, np.uint8), 2)).save(stream, "PNG")
    return tuple(InputFile(name, stream.getvalue()) for name in names)


LABELS = Inputs(
    {"m": table("m.csv", "id,Urgent\na,0.9\nb,0.2\nc,0.6\n")},
    table("truth.csv", "id,Urgent,thread\na,1,x\nb,0,x\nc,0,\n"),
)
MASKS = Inputs({"m": masks("a.png", "b.png", "c.png")}, masks("a.png", "b.png", "c.png"))
DISC = np.hypot(*np.ogrid[-30:30, -20:20]) < 12
MARKS = np.random.default_rng(0).random((60, 40)) < 0.2


def noted(study, *words):
    return any(all(word in note for word in words) for note in study.notes)


@pytest.mark.parametrize("suffix", [".npy", ".npz"])
@pytest.mark.parametrize(
    ("truth", "kind"),
    [
        (MARKS[:, 0], "labels"),
        (MARKS[:, :3], "labels"),
        (MARKS, "labels"),
        (np.eye(40)[np.sort(np.arange(200) % 40)], "labels"),
        (DISC, "masks"),
        (np.asfortranarray(DISC), "masks"),
        (DISC[..., None], "masks"),
    ],
    ids=["vector", "tall", "wide", "sorted one-hot", "disc", "column-major", "with a channel"],
)
def test_a_lone_array_is_told_by_its_look(truth, kind, suffix):
    files = (array(f"truth{suffix}", truth),)
    assert choose_kind(Inputs({"m": files}, files), Reading()) == kind


def test_the_kind_can_be_overruled_and_many_arrays_are_masks():
    one, two = (array("a.npy", MARKS),), (array("a.npy", MARKS), array("b.npy", MARKS))
    assert choose_kind(Inputs({"m": one}, one), Reading({"kind": "masks"})) == "masks"
    assert choose_kind(Inputs({"m": two}, two), Reading()) == "masks"


@pytest.mark.parametrize(
    ("inputs", "culprit", "keyword"),
    [
        (Inputs({}), "Predictions", "none"),
        (Inputs({"m": ()}), "m", "no files"),
        (replace(MASKS, truth=()), "m", "no truth"),
        (replace(MASKS, choices={"group": "site"}), "--group", "no metadata"),
        (replace(LABELS, choices={"group": "site"}), "--group", "none, thread"),
        (replace(LABELS, choices={"kind": "video"}), "--kind", "labels, masks, detections"),
        (replace(MASKS, meta=table("meta.csv", "file,fog\nx.png,1\n")), "meta.csv", "--id-column"),
        (Inputs({"m": table("m.npy", "x")}, table("t.npy", "x")), "t.npy", "damaged"),
    ],
)
def test_what_cannot_be_loaded_says_why(inputs, culprit, keyword):
    with pytest.raises(InputError, match=keyword) as caught:
        load_study(inputs)
    assert caught.value.file == culprit


def test_the_group_column_is_offered_and_never_assumed():
    plain = load_study(LABELS)
    assert plain.group_column is None
    assert next(g for g in plain.guesses if g.key == "group").among == ("none", "thread")
    grouped = load_study(replace(LABELS, choices={"group": "Thread"}))
    assert grouped.groups().tolist() == [0, 0, 1]
    assert noted(grouped, "thread", "blank", "1")


def test_whatever_is_given_and_unused_is_noted():
    choices = {"min-area": "5", "colour": "red", "score-column:other": "p", "group": "none"}
    inputs = replace(LABELS, images=masks("z.png"), valid=masks("a.png"), choices=choices)
    study = load_study(inputs, scheduler="unused")
    unused = [note for note in study.notes if "not used" in note]
    assert len(unused) == 6
    for word in ("min-area", "colour", "for other", "photos", "valid region", "scheduler"):
        assert noted(study, word, "not used")
    assert not noted(load_study(replace(MASKS, choices={"min-area": "2"})), "not used")


def test_metadata_joins_images_by_name_and_reports_the_rest():
    text = "fog,photo\n0.3,shots/C.JPG\n0.1,a.jpg\n0.7,a.jpg\n0.9,z.jpg\n0.5,\n"
    study = load_study(replace(MASKS, meta=table("meta.csv", text)))
    np.testing.assert_array_equal(study.meta["fog"], [0.1, np.nan, 0.3])
    assert "photo" not in study.meta
    assert noted(study, "no row", ": b")
    assert noted(study, "truth lacks", "z.jpg")
    assert noted(study, "several rows", "a.jpg")
    assert noted(study, "1 row", "no image")


def test_numbered_images_join_on_the_id_and_not_on_a_measurement_that_looks_like_one():
    files = masks("001.png", "002.png", "003.png")
    meta = table("meta.csv", "lanes,image_id\n1,3\n2,1\n3,2\n")
    study = load_study(Inputs({"m": files}, files, meta=meta))
    assert study.meta["lanes"].tolist() == [2, 3, 1]


def test_digests_follow_content_and_names_but_not_place_or_order(tmp_path):
    def digest(*files):
        return source_digests(Inputs({"m": tuple(InputFile(*file) for file in files)}))["pred:m"]

    (tmp_path / "kept").write_bytes(b"1")
    usual = digest(("a.png", b"1"), ("b.png", b"2"))
    assert digest(("run/b.png", b"2"), ("run/a.png", tmp_path / "kept")) == usual
    assert digest(("a.png", b"2"), ("b.png", b"1")) != usual
    assert digest(("a.png", b"1"), ("b.png", tmp_path / "gone")) != usual
    assert digest(("any name.csv", b"1")) == hashlib.sha256(b"1").hexdigest()
    assert set(load_study(LABELS).digests) == {"truth", "pred:m"}
