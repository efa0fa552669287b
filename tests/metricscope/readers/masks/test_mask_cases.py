"""Small inputs that evaluation tools get wrong, and the real nuclei."""

import numpy as np
import pytest
from PIL import Image

from metrics_core.measures import AP, COUNT_MAE, IOU, MEAN_IMAGE_IOU
from metrics_core.policy import Policy
from metricscope.errors import InputError
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.sources import collect, expand
from metricscope.readers.templates import templates
from tests.support.mask_files import (
    VOC_PALETTE,
    disc,
    file,
    files,
    guessed,
    noted,
    objects_at,
    pixels_at,
    study_of,
)

NUCLEI = [
    ("outlines", 0.5, (1_501_128, 288_773, 243_318), 0.7383, (2984, 2246, 1632), 30.800),
    ("outlines", 0.9, (956_420, 32_804, 788_026), 0.5381, (3425, 2808, 1587), 21.523),
    ("centres", 0.3, (290_700, 15_755, 1_453_746), 0.1652, (3807, 2988, 15), 18.446),
    ("centres", 0.5, (128_026, 2_532, 1_616_420), 0.0733, (2907, 2541, 0), 22.138),
]


@pytest.mark.parametrize("truth", ["truth", "truth_rle.csv"])
def test_the_nuclei_give_their_known_figures(data, truth):
    models = {name: collect([data / "nuclei" / name]) for name in ("outlines", "centres")}
    study = load_study(Inputs(models, collect([data / "nuclei" / truth])))
    assert (len(study.ids), study.labels) == (65, ("foreground",))
    for model, threshold, pixels, iou, objects, count_mae in NUCLEI:
        at = (model, "foreground", Policy(threshold))
        assert pixels_at(study, threshold, model=model)[:3] == pixels
        assert objects_at(study, threshold, model=model) == (4152, *objects)
        assert study.value(IOU, *at) == pytest.approx(iou, abs=5e-5)
        assert study.value(COUNT_MAE, *at) == pytest.approx(count_mae, abs=5e-4)
    aps = [study.value(AP, model, "foreground") for model in models]
    assert aps == pytest.approx([0.931729, 0.816834], abs=5e-7)


def test_the_template_loads(tmp_path):
    unpacked = expand((InputFile("masks.zip", templates()["Masks"]["masks.zip"]),), tmp_path)
    truth, model, images = (
        [each for each in unpacked if f"{folder}/" in each.name]
        for folder in ("truth", "model", "images")
    )
    study = study_of(truth, model, images=images)
    assert objects_at(study) == (6, 5, 5, 5)
    assert study.photo(0).shape == (96, 96, 3)
    assert not study.notes


def test_files_pair_by_name_and_the_odd_one_is_reported():
    a, b, c = np.eye(3, dtype=np.uint8)[:, None]
    study = study_of([a, b, c], [file("c.png", c), file("a.png", a)])
    assert list(study.ids) == ["a", "c"]
    assert pixels_at(study) == (2, 0, 0, 4)
    assert noted(study, "Left out", "b.png")


def test_a_lone_pair_needs_no_common_name():
    study = study_of([file("lemons.png", disc())], [file("run7.npy", disc())])
    assert objects_at(study) == (1, 1, 1, 1)


def test_palette_indices_are_classes_with_an_ignored_value():
    masks = files([[[0, 1], [2, 255]]], palette=VOC_PALETTE)
    study = study_of(masks, masks)
    assert study.labels == ("1", "2", "0")
    assert guessed(study, "ignore-value") == "255"
    assert study.class_confusion("m").counts.tolist() == np.eye(3).tolist()


def test_255_is_ignored_in_a_class_map_and_foreground_in_a_binary_mask():
    classes = study_of([[[0, 1, 255]]], [[[0, 1, 1]]])
    assert (pixels_at(classes, label="1"), classes.miou("m")) == ((1, 0, 0, 1), 1.0)
    assert noted(classes, "255", "ignored")
    assert pixels_at(study_of([[[0, 255, 255]]], [[[0, 255, 0]]])) == (1, 0, 1, 1)


def test_a_jpeg_disc_is_one_object():
    jpeg = file("a.jpg", disc().astype(np.uint8) * 255, quality=75)
    for study in (study_of([jpeg], [disc()]), study_of([disc()], [jpeg])):
        assert objects_at(study) == (1, 1, 1, 1)
        assert pixels_at(study)[1:3] == (0, 0)
        assert noted(study, "mid-grey", "JPEG")


def test_a_turned_photo_lines_up_with_its_mask():
    mask = np.zeros((40, 20), dtype=np.uint8)
    mask[:16, :8] = 255
    exif = Image.Exif()
    exif[274] = 6
    study = study_of([mask], [mask], images=[file("a.jpg", np.rot90(mask), exif=exif)])
    np.testing.assert_array_equal(study.photo(0)[..., 0] > 127, mask > 0)
    assert study.photo(0).shape[:2] == (40, 20)
    assert not study.notes


def test_another_size_offers_to_resize_and_ids_are_never_interpolated():
    small = np.array([[0, 4, 0], [9, 0, 4]])
    large = np.kron(small, np.ones((3, 3), dtype=np.int64))
    with pytest.raises(InputError, match="3 × 2") as asked:
        study_of([large, large], [small, large])
    assert (asked.value.file, "9 × 6" in asked.value.cause) == ("a.png", True)
    assert (asked.value.question.key, asked.value.question.among) == ("resize", ("yes", "no"))
    resized = study_of([large, large], [small, large], {"resize": "yes"})
    assert (resized.labels, resized.miou("m")) == (("4", "9", "0"), 1.0)
    assert noted(resized, "Resized", "a.png")
    assert not noted(resized, "b.png")
    refused = study_of([large, large], [small, large], {"resize": "no"})
    assert list(refused.ids) == ["b"]
    assert noted(refused, "a.png", "3 × 2")


def test_scores_are_resized_as_pillow_does():
    scores = np.random.default_rng(0).random((5, 7), dtype=np.float32)
    smooth = np.asarray(Image.fromarray(scores).resize((21, 10), Image.Resampling.BILINEAR))
    study = study_of([smooth >= 0.5], files([scores], ".npy"), {"resize": "yes"})
    assert pixels_at(study)[1:3] == (0, 0)


def test_empty_pairs_do_not_flatter_iou():
    empty, dot = file("e.png", np.zeros((3, 3), np.uint8)), np.pad([[255]], 1)
    blanks = [InputFile(f"{k:04}.png", empty.location) for k in range(1000)]
    study = study_of([*blanks[:501], file("0501.png", dot), *blanks[502:]], blanks)
    assert [study.value(each, "m", "foreground") for each in (IOU, MEAN_IMAGE_IOU)] == [0, 0]
    assert study.details("m", "foreground", Policy())["images_without_iou"] == 999


def test_half_covered_is_an_iou_of_one_half():
    study = study_of([[[0, 255], [0, 255]]], [np.full((2, 2), 255)])
    assert study.counts("m", "foreground", Policy(0.5), "pixels").iou == 0.5


def test_flooding_finds_nothing():
    study = study_of([np.pad([[1]], 4)], [np.ones((9, 9), dtype=bool)])
    counts = study.counts("m", "foreground", Policy(0.5))
    assert (counts.tp, counts.fp, counts.fn) == (0, 1, 1)


@pytest.mark.parametrize(
    ("mask", "choices", "count"),
    [
        ([[3, 3, 40, 0]], {}, 2),
        ([[1, 0, 1, 0, 1]], {}, 3),
        ([[1, 0], [0, 1]], {}, 1),
        ([[1, 0], [0, 1]], {"connectivity": "4"}, 2),
        ([[1, 1, 0, 1]], {"min-area": "2"}, 1),
    ],
)
def test_what_counts_as_an_object(mask, choices, count):
    assert objects_at(study_of([mask], [mask], choices)) == (count,) * 4


@pytest.mark.parametrize("dtype", ["f4", "f8", "u1"])
def test_the_count_is_not_monotonic(dtype):
    strip = np.array([[0.9, 0.4, 0.9, 0, 0.6]])
    stored = np.rint(strip * 255) if dtype == "u1" else strip
    study = study_of([strip > 0], files([stored.astype(dtype)], ".npy"))
    assert [objects_at(study, t)[1] for t in (0.3, 0.5, 0.7, 0.95)] == [2, 3, 2, 0]


def test_a_spurious_object_on_an_empty_image_lowers_precision():
    study = study_of([disc(), np.zeros((64, 64), bool)], [disc(), disc()])
    assert study.counts("m", "foreground", Policy(0.5)).precision == 0.5
