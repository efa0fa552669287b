"""Class maps, stacks of class scores, legends and annotation files."""

import json
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix, jaccard_score

from metricscope.documents.evaluation import evaluation
from metricscope.errors import InputError
from metricscope.project.settings import Settings
from metricscope.readers.masks.legend import read_legend
from tests.support.mask_files import (
    VOC_PALETTE,
    file,
    files,
    guessed,
    noted,
    objects_at,
    patches,
    pixels_at,
    study_of,
    tally,
)

TRUTH = np.array([patches(seed) for seed in (0, 1)])
GUESS = np.where(patches(2, 4) == 0, patches(3), TRUTH)
NAMES = ("background", "road", "red car")
COLOURS = np.array([[0, 0, 0], [128, 64, 128], [255, 0, 0]], dtype=np.uint8)
LEGEND = file("legend.csv", "name,r,g,b\nbackground,0,0,0\nroad,128,64,128\nred car,255,0,0\n")


def check_against_sklearn(study, truth=TRUTH, guess=GUESS, names=("0", "1", "2")):
    counted = truth != 255
    confusion = study.class_confusion("m")
    assert confusion.classes == names
    expected = confusion_matrix(truth[counted], guess[counted])
    np.testing.assert_array_equal(confusion.counts, expected)
    ious = jaccard_score(truth[counted], guess[counted], average=None)
    assert study.class_iou("m") == pytest.approx(dict(zip(names, ious, strict=True)))
    assert study.miou("m") == pytest.approx(ious.mean())


def shuffled_palette(ids, order):
    return {"content": np.argsort(order)[ids], "palette": COLOURS[order]}


SAVED = {
    "ids": lambda maps: files(maps),
    "arrays": lambda maps: files(maps.astype(np.float32), ".npy"),
    "palette": lambda maps: files(maps, palette=COLOURS),
    "colours": lambda maps: files(COLOURS[maps]),
    "palettes that differ": lambda maps: [
        file("a.png", **shuffled_palette(maps[0], [2, 0, 1])),
        file("b.png", **shuffled_palette(maps[1], [1, 2, 0])),
    ],
}


@pytest.mark.parametrize("prediction", SAVED)
@pytest.mark.parametrize("truth", SAVED)
def test_a_legend_joins_any_two_ways_of_saving_classes(truth, prediction):
    study = study_of(SAVED[truth](TRUTH), SAVED[prediction](GUESS), names=[LEGEND])
    assert study.labels == ("road", "red car", "background")
    check_against_sklearn(study, names=NAMES)


def test_without_a_legend_colours_join_colours_and_palettes_but_not_ids():
    hexes = ("#000000", "#804080", "#ff0000")
    check_against_sklearn(study_of(COLOURS[TRUTH], SAVED["palette"](GUESS)), names=hexes)
    check_against_sklearn(study_of(SAVED["palette"](TRUTH), COLOURS[GUESS]))
    reordered = files(np.argsort([2, 0, 1])[GUESS], palette=COLOURS[[2, 0, 1]])
    check_against_sklearn(study_of(SAVED["palette"](TRUTH), reordered))
    for truth, prediction in [(COLOURS[TRUTH], GUESS), (TRUTH, COLOURS[GUESS])]:
        with pytest.raises(InputError, match="legend") as refused:
            study_of(truth, prediction)
        assert refused.value.file == "m"


@settings(max_examples=20)
@given(seed=st.integers(0, 10_000), classes=st.integers(3, 6))
def test_class_maps_with_a_void_equal_sklearn(seed, classes):
    truth = np.array([patches(seed + k, classes) for k in (0, 1)])
    guess = np.array([patches(seed + k, classes) for k in (0, 2)])
    truth[:, 0, : seed % 5] = 255
    study = study_of(truth, guess)
    check_against_sklearn(study, truth, guess, tuple(map(str, range(classes))))
    assert pixels_at(study, label="2") == tally(truth[truth < 255] == 2, guess[truth < 255] == 2)


def test_a_class_that_one_image_or_only_the_model_has():
    guess = GUESS.copy()
    guess[1, 0, 0] = 7
    study = study_of(TRUTH, guess)
    assert pixels_at(study, label="7") == (0, 1, 0, TRUTH.size - 1)
    assert pixels_at(study, 0, label="7") == (0, TRUTH.size, 0, 0)
    assert noted(study, "No true mask", "7")


def test_pixels_that_the_model_gives_no_class_are_misses():
    study = study_of([[[0, 1, 1, 2, 255]]], [[[0, 1, 255, 2, 255]]])
    assert study.class_confusion("m").classes == ("0", "1", "2", "(no class)")
    assert study.class_iou("m") == {"1": 0.5, "2": 1, "0": 1}


def test_255_is_a_class_where_greys_are_spread_out_or_the_user_says_so():
    spread = np.array([0, 128, 255])
    check_against_sklearn(study_of(spread[TRUTH], spread[GUESS]), names=("0", "128", "255"))
    kept = study_of([[[0, 1, 255]]], [[[0, 1, 255]]], {"ignore-value": "none"})
    assert "255" in kept.labels


def test_ids_in_a_two_bit_png_are_not_stretched():
    def two_bit(ids):
        rows = np.packbits(
            np.unpackbits(ids.astype(np.uint8)[..., None], axis=-1)[..., 6:].reshape(12, -1),
            axis=-1,
        )
        pixels = zlib.compress(np.pad(rows, ((0, 0), (1, 0))).tobytes())
        chunks = [b"IHDR" + struct.pack(">IIB4x", 16, 12, 2), b"IDAT" + pixels, b"IEND"]
        framed = [(len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks]
        return b"".join([b"\x89PNG\r\n\x1a\n", *framed])

    check_against_sklearn(study_of([two_bit(ids) for ids in TRUTH], GUESS))


def test_a_class_is_ignored_by_its_name_or_colour():
    for value in ("road", "#804080"):
        study = study_of(COLOURS[TRUTH], COLOURS[GUESS], {"ignore-value": value}, names=[LEGEND])
        assert study.labels == ("red car", "background")
        assert pixels_at(study, label="red car") == tally(
            *(m[TRUTH != 1] == 2 for m in (TRUTH, GUESS))
        )


SCORES = np.random.default_rng(0).dirichlet([1, 1, 1], TRUTH.shape).astype(np.float32)


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".tif"])
@pytest.mark.parametrize("axis", ["first", "last"])
def test_a_stack_counts_by_threshold_and_confuses_by_top_score(axis, suffix):
    stacks = np.moveaxis(SCORES, -1, 1) if axis == "first" else SCORES
    options = {"photometric": "minisblack"} if suffix == ".tif" else {}
    study = study_of(TRUTH, files(stacks, suffix, **options))
    assert guessed(study, "class-axis:m") == axis
    check_against_sklearn(study, guess=SCORES.argmax(-1))
    for threshold in (0.5, 0.31415):
        assert pixels_at(study, threshold, "2") == tally(TRUTH == 2, SCORES[..., 2] >= threshold)
    assert noted(study, "top-scored")
    assert evaluation(study, Settings())["models"]["m"]["miou"] == study.miou("m")


def test_other_kinds_of_stack():
    check_against_sklearn(study_of(TRUTH, files(np.eye(3, dtype=bool)[GUESS], ".npy")))
    as_bytes = np.rint(SCORES * 255).astype(np.uint8)
    study = study_of(TRUTH, files(as_bytes, ".npy"), {"pred-kind": "scores"})
    check_against_sklearn(study, guess=as_bytes.argmax(-1))
    two = study_of(TRUTH == 1, files(SCORES[..., :2], ".npy"))
    assert pixels_at(two) == tally(TRUTH == 1, SCORES[..., 1] >= 0.5)


def test_a_stack_without_a_background_plane():
    study = study_of(TRUTH, files(SCORES[..., 1:], ".npy"))
    guess = np.where(SCORES[..., 1:].max(-1) >= 0.5, SCORES[..., 1:].argmax(-1) + 1, 0)
    assert study.labels == ("1", "2")
    expected = confusion_matrix(TRUTH.ravel(), guess.ravel())
    np.testing.assert_array_equal(study.class_confusion("m").counts, expected)


def test_planes_that_fit_no_classes_are_refused():
    with pytest.raises(InputError, match="3 planes") as refused:
        study_of([patches(0, 6)], files(SCORES[:1], ".npy"))
    assert (refused.value.file, refused.value.question) == ("a.npy", None)


@pytest.mark.parametrize(
    ("name", "text", "coloured"),
    [
        ("classes.txt", "background\nroad\n\nred car\n", False),
        ("obj.names", "road\r\nred car\r\n", False),
        ("class_names.txt", "__ignore__\nbackground\nroad\nred car", False),
        ("classes.txt", "2 red car\n0 background\n1 road", False),
        ("classes.txt", "0: background\n1: road\n2: red car", False),
        ("classes.csv", "\ufeffID;Name;Notes\n0;background;x\n1;road;y\n2;red car;z", False),
        ("classes.json", '["background", "road", "red car"]', False),
        ("classes.json", '{"road": 1, "red car": 2, "background": 0}', False),
        ("labels.json", '{"id2label": {"0": "background", "1": "road", "2": "red car"}}', False),
        ("classes.yaml", "names:\n  0: background\n  1: road\n  2: red car", False),
        ("labelmap.txt", "# a\nbackground:0,0,0::\nroad:128,64,128::\nred car:255,0,0::", True),
        ("label_colors.txt", "0 0 0\tbackground\n128 64 128\troad\n255 0 0\tred car", True),
        ("legend.csv", "#000000,background\n#804080,road\n#FF0000,red car", True),
        ("legend.json", '{"background": [0,0,0], "road": "#804080", "red car": "255,0,0"}', True),
        (
            "legend.json",
            json.dumps(
                [{"name": NAMES[k], "id": k, "color": COLOURS[k].tolist()} for k in (0, 1, 2)]
            ),
            True,
        ),
    ],
)
def test_legends_are_found_beside_the_masks(name, text, coloured):
    truth = files(COLOURS[TRUTH] if coloured else TRUTH)
    check_against_sklearn(study_of([*truth, file(name, text)], GUESS), names=NAMES)


@given(
    suffix=st.sampled_from([".txt", ".csv", ".json", ".yaml"]),
    parts=st.lists(st.sampled_from([*'\n,:;"{}[]# -\0', "name", "id", "7", "300", "#aabbcc", "a"])),
)
def test_any_text_is_a_legend_or_an_input_error(suffix, parts):
    try:
        legend = read_legend(file(f"legend{suffix}", "".join(parts)))
    except InputError:
        return
    assert all(legend.by_id(3).values())


def coco(*objects):
    """Each object is a class, a box and whether it is a crowd, on one image of 16 x 12."""
    annotations = [
        {
            "id": number,
            "image_id": 1,
            "category_id": {"road": 5, "red car": 9}[name],
            "segmentation": [[x, y, x + w, y, x + w, y + h, x, y + h]],
            "iscrowd": crowd,
        }
        for number, (name, (x, y, w, h), crowd) in enumerate(objects, start=1)
    ]
    images = [{"id": 1, "file_name": "a.jpg", "width": 16, "height": 12}]
    categories = [{"id": 5, "name": "road"}, {"id": 9, "name": "red car"}]
    document = {"images": images, "categories": categories, "annotations": annotations}
    return [file("coco.json", json.dumps(document))]


DRAWN = [("road", (0, 0, 4, 4), 0), ("road", (4, 0, 4, 4), 0), ("red car", (0, 6, 4, 4), 0)]
PAINTED = np.zeros((12, 16), dtype=np.int64)
PAINTED[:4, :8], PAINTED[6:10, :4] = 1, 2


def test_polygons_serve_as_truth_for_classes_or_for_one_map():
    classes = study_of(coco(*DRAWN), [PAINTED])
    assert (classes.labels, classes.miou("m")) == (("road", "red car"), 1.0)
    assert objects_at(classes, label="road")[:3] == (2, 1, 1)
    merged = study_of(coco(*DRAWN), files([(PAINTED > 0) * 0.8], ".npy"))
    assert objects_at(merged)[:3] == (3, 2, 2)
    assert noted(merged, "merged")


def test_polygons_serve_as_predictions():
    named = study_of(files([PAINTED], palette=VOC_PALETTE), coco(*DRAWN), names=[LEGEND])
    assert named.class_iou("m") == {"road": 1, "red car": 1}
    assert objects_at(study_of([PAINTED > 0], coco(*DRAWN)))[:3] == (2, 3, 2)
    assert objects_at(study_of(coco(*DRAWN), coco(*DRAWN)), label="road") == (2, 2, 2, 2)


def test_a_crowd_is_left_out_for_its_class():
    guess = PAINTED.copy()
    guess[8:, 10:] = 1
    study = study_of(coco(*DRAWN, ("road", (10, 8, 6, 4), 1)), [guess])
    assert pixels_at(study, label="road") == (32, 0, 0, 16 * 12 - 32 - 24)
