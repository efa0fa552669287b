"""What a file says about itself is followed."""

import json

import numpy as np
import pytest
from PIL import Image, ImageDraw
from sklearn.metrics import average_precision_score

from metricscope.errors import InputError
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from tests.support.mask_files import (
    VOC_PALETTE,
    disc,
    file,
    files,
    guessed,
    objects_at,
    patches,
    pixels_at,
    study_of,
    tally,
)

MASK = disc(32, 8)
GUESS = np.roll(MASK, 2, axis=1)
RIGHT = tally(MASK, GUESS)
CLASSES = [patches(seed, 4) for seed in range(3)]
CORNER = np.tri(32, k=-14, dtype=bool)
SCORES = (0.6 * GUESS + np.random.default_rng(0).integers(0, 40, MASK.shape) / 100).round(2)


def tagged(name, pixels, value):
    return file(name, pixels, extratags=[(42113, "s", 0, value, True)])


@pytest.mark.parametrize("layout", ["contig", "separate"])
def test_an_unspecified_second_sample_is_a_plane_of_scores(layout):
    planes = np.stack([~GUESS, GUESS], axis=-1 if layout == "contig" else 0) * np.uint8(240) + 5
    saved = file("a.tif", planes, photometric="minisblack", planarconfig=layout)
    assert pixels_at(study_of([MASK], [saved])) == RIGHT


@pytest.mark.parametrize(
    ("suffix", "tags"),
    [
        (".tif", {"photometric": "minisblack", "planarconfig": "contig"}),
        (".tif", {"photometric": "rgb", "extrasamples": ["unspecified"]}),
        (".tif", {"photometric": "rgb"}),
        (".npy", {}),
    ],
)
def test_four_bands_need_not_be_colours(suffix, tags):
    stacks = [np.eye(4, dtype=np.uint8)[classes] * 215 + 10 for classes in CLASSES]
    assert study_of(CLASSES, files(stacks, suffix, **tags)).miou("m") == 1


def test_a_boolean_ome_tiff_is_not_inverted():
    assert pixels_at(study_of([MASK], [file("a.ome.tif", GUESS, ome=True)])) == RIGHT


INDICES = (~GUESS).astype(np.uint8)
TRANSPARENT = {
    "red on a clear entry": (INDICES, {"palette": [[255, 0, 0], [0, 0, 0]], "transparency": 1}),
    "black on clear white": (INDICES, {"palette": [[0] * 3, [255] * 3], "transparency": 1}),
    "clear white first": (1 - INDICES, {"palette": [[255] * 3, [0] * 3], "transparency": 0}),
    "an alpha each": (INDICES, {"palette": [[0, 0, 9], [0, 9, 0]], "transparency": b"\xc8\0"}),
    "a clear grey": (INDICES * 255, {"transparency": 255}),
    "a clear colour": (np.uint8([[9, 0, 0], [0, 9, 0]])[INDICES], {"transparency": (0, 9, 0)}),
    "black on clear RGBA": (np.uint8([[0, 0, 0, 255], [255, 255, 255, 0]])[INDICES], {}),
}


@pytest.mark.parametrize("way", TRANSPARENT)
def test_what_is_transparent_is_background(way):
    pixels, options = TRANSPARENT[way]
    assert pixels_at(study_of([MASK], [file("a.png", pixels, **options)])) == RIGHT


@pytest.mark.parametrize("clear", [0, 255])
def test_a_clear_background_or_void_keeps_the_class_ids(clear):
    truth = [np.where(np.eye(12, 16), 255, classes) for classes in CLASSES]
    study = study_of(files(truth, palette=VOC_PALETTE, transparency=clear), CLASSES)
    assert (sorted(study.labels), study.miou("m")) == (["0", "1", "2", "3"], 1)


@pytest.mark.parametrize("value", ["-9999", "nan", "-3.4028234663852886e+38"])
def test_a_predictions_no_data_is_left_out_with_a_warning(value):
    scores = np.where(CORNER, float(value), SCORES).astype(np.float32)
    study = study_of([MASK], [tagged("a.tif", scores, value)])
    assert pixels_at(study) == tally(MASK[~CORNER], GUESS[~CORNER])
    expected = average_precision_score(MASK[~CORNER], SCORES[~CORNER])
    assert study.sweep("m", "foreground", "pixels").average_precision == pytest.approx(expected)
    assert len(study.warnings) == 1


@pytest.mark.parametrize(("value", "dtype"), [("-9999", "i2"), ("nan", "f4"), ("7", "u1")])
def test_the_truths_no_data_is_left_out(value, dtype):
    truth = tagged("a.tif", np.where(CORNER, float(value), MASK).astype(dtype), value)
    study = study_of([truth], [GUESS])
    assert pixels_at(study) == tally(MASK[~CORNER], GUESS[~CORNER])
    assert (guessed(study, "ignore-value"), study.warnings) == ("no-data", ())


def test_a_background_tagged_as_no_data_still_counts():
    saved = [[tagged("a.tif", mask.astype(np.uint8), "0")] for mask in (MASK, GUESS)]
    assert pixels_at(study_of(*saved)) == RIGHT


def test_a_tag_that_hides_the_objects_is_warned_of_and_can_be_overruled():
    truth = [tagged("a.tif", MASK * np.uint8(255), "255")]
    assert study_of(truth, [GUESS]).warnings
    assert pixels_at(study_of(truth, [GUESS], {"ignore-value": "none"})) == RIGHT


@pytest.mark.parametrize("outliers", [(-9999, -9999), (3e38, 3e38), (-9999, 65535)])
@pytest.mark.parametrize("scores", [SCORES, SCORES * 20 - 10, 0.1 + 0.8 * GUESS])
def test_an_untagged_outlier_does_not_coarsen_the_grid(scores, outliers):
    scores = scores.round(2).astype(np.float32)
    scores[0], scores[-1, -1] = outliers
    study = study_of([MASK], files([scores], ".npy"))
    expected = average_precision_score(MASK.ravel(), scores.ravel())
    assert study.sweep("m", "foreground", "pixels").average_precision == pytest.approx(expected)
    for threshold in (-500, 0.5, 500):
        assert pixels_at(study, threshold) == tally(MASK, scores >= threshold)
    assert len(study.warnings) == 1


def pgm(name, values, maximum, plain=False):
    head = f"P{2 if plain else 5} {values.shape[1]} {values.shape[0]} {maximum}\n".encode()
    text = " ".join(map(str, values.ravel())).encode()
    return file(
        name, head + (text if plain else values.astype(">u2" if maximum > 255 else "u1").tobytes())
    )


@pytest.mark.parametrize(("maximum", "plain"), [(20, False), (3, True), (1000, False)])
def test_a_pgm_keeps_its_ids(maximum, plain):
    truth = [
        pgm(f"{name}.pgm", ids, maximum, plain) for name, ids in zip("abc", CLASSES, strict=True)
    ]
    study = study_of(truth, CLASSES)
    assert (sorted(study.labels), study.miou("m")) == (["0", "1", "2", "3"], 1)


def test_a_pgms_scores_are_shares_of_its_maximum():
    assert pixels_at(study_of([MASK], [pgm("a.pgm", np.rint(SCORES * 100), 100)])) == RIGHT


@pytest.mark.parametrize("how", ["BOX", "BILINEAR", "LANCZOS"])
@pytest.mark.parametrize("scale", [2, 8])
def test_a_truth_with_smoothed_edges_gets_an_offer_to_cut_it(how, scale):
    large = Image.fromarray(disc(32 * scale, 9 * scale) * np.uint8(255))
    smooth = np.asarray(large.resize((32, 32), Image.Resampling[how]))
    with pytest.raises(InputError, match="cut it at half") as asked:
        study_of([smooth], [GUESS])
    question = asked.value.question
    assert question.answers == (("soft", "cut it at half"),)
    study = study_of([smooth], [GUESS], {question.key: "soft"})
    assert pixels_at(study) == tally(smooth >= 128, GUESS)


def test_classes_in_spaced_greys_are_not_smoothed_edges():
    greys = [np.array([0, 64, 128, 191, 255])[patches(seed, 5)] for seed in range(2)]
    assert guessed(study_of(greys, greys), "truth-kind") == "classes"


def labelme(*shapes, **extra):
    drawn = [
        {"label": label, "shape_type": "rectangle", "points": [[left, 0], [right, 10]], **extra}
        for label, left, right in shapes
    ]
    return [file("a.json", json.dumps({"imageHeight": 10, "imageWidth": 40, "shapes": drawn}))]


@pytest.mark.parametrize(
    ("shapes", "expected"),
    [
        ([("road", 0, 10), ("__ignore__", 20, 40)], (100, 100, 0, 0)),
        ([("road", 0, 10), ("__ignore__", 5, 40)], (50, 0, 0, 0)),
        ([("__ignore__", 5, 40), ("road", 0, 10)], (100, 0, 0, 0)),
        ([("road", 0, 10), ("_background_", 5, 40)], (50, 250, 0, 100)),
        ([("_background_", 0, 40), ("road", 0, 10)], (100, 200, 0, 100)),
    ],
)
def test_labelme_paints_ignore_and_background_in_order(shapes, expected):
    study = study_of(labelme(*shapes), labelme(("road", 0, 30)))
    assert study.labels == ("road",)
    assert pixels_at(study, label="road") == expected


def test_labelmes_ignore_holds_for_every_class():
    truth = labelme(("road", 0, 10), ("__ignore__", 20, 40), ("bus", 10, 20))
    study = study_of(truth, labelme(("road", 0, 10), ("bus", 10, 30), ("van", 30, 40)))
    assert study.miou("m") == 1


def test_a_detection_in_labelmes_ignore_is_no_false_alarm():
    truth = labelme(("bus", 0, 10), ("__ignore__", 20, 40))
    found = labelme(("bus", 0, 10), ("bus", 25, 30), score=0.9)
    study = load_study(Inputs({"m": tuple(found)}, tuple(truth)))
    assert (study.kind, study.labels) == ("detections", ("bus",))
    assert objects_at(study, label="bus")[:3] == (1, 1, 1)


def test_labelmes_own_masks_are_one_pixel_wider_and_taller():
    canvas = Image.new("L", (40, 10))
    ImageDraw.Draw(canvas).rectangle([(2, 2), (7, 7)], outline=1, fill=1)
    shape = {"label": "dot", "shape_type": "rectangle", "points": [[2, 2], [7, 7]]}
    truth = file("a.json", json.dumps({"imageHeight": 10, "imageWidth": 40, "shapes": [shape]}))
    assert pixels_at(study_of([truth], [np.asarray(canvas)]), label="dot")[:3] == (25, 11, 0)


@pytest.mark.parametrize("objects", [False, True])
def test_a_whole_labelme_export_is_read_once(objects):
    export = [file("class_names.txt", "_background_\nbus\nroad\nvan")]
    for name, ids in zip("abc", CLASSES, strict=True):
        export.append(file(f"JPEGImages/{name}.jpg", VOC_PALETTE[ids]))
        for layer, values in (("Class", ids), ("Object", 3 - ids))[: 1 + objects]:
            export += [
                file(f"Segmentation{layer}/{name}.png", values, palette=VOC_PALETTE),
                file(f"Segmentation{layer}Npy/{name}.npy", values),
                file(f"Segmentation{layer}Visualization/{name}.jpg", VOC_PALETTE[values]),
            ]
    study = study_of(export, CLASSES)
    assert (list(study.ids), study.miou("m"), study.warnings) == (["a", "b", "c"], 1, ())
    assert study.photo(0) is not None
    assert study.origins == dict.fromkeys(["truth", "pred:m"], "3 PNG files, each number one class")


@pytest.mark.parametrize(
    ("predictions", "choices", "hidden"),
    [
        ([GUESS], {}, 1),
        ([GUESS, InputFile("b.png", b"damaged")], {}, 1),
        ([GUESS, GUESS[::2]], {"resize": "no"}, 1),
        ([GUESS, GUESS[::2]], {"resize": "yes"}, 0),
        ([GUESS] * 3, {}, 0),
    ],
)
def test_images_left_out_or_resized_are_warned_of(predictions, choices, hidden):
    study = study_of([MASK, MASK], predictions, choices)
    assert len(study.warnings) == 1
    assert study.hidden_positives("m", "foreground") == hidden
