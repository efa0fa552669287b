"""A reading that fits far worse than a rival is a question, which either answer settles."""

import numpy as np
import pytest

from metricscope.errors import InputError
from tests.support.mask_files import (
    VOC_PALETTE,
    blobs,
    disc,
    file,
    files,
    guessed,
    objects_at,
    patches,
    pixels_at,
    run_table,
    study_of,
    tally,
)

CLASSES = [patches(seed, 4, (24, 32)) for seed in range(3)]
OBJECTS = [blobs(np.random.default_rng(seed), 3) for seed in range(4)]
MASKS = [ids > 0 for ids in OBJECTS]


def answered(truth, prediction, key):
    """The study under the rival. As it was read, it must load too, with a warning."""
    with pytest.raises(InputError) as asked:
        study_of(truth, prediction)
    question = asked.value.question
    assert question.key == key
    (rival, _), (same, _) = question.answers
    assert len(study_of(truth, prediction, {key: same}).warnings) == 1
    study = study_of(truth, prediction, {key: rival})
    assert not study.warnings
    return study


@pytest.mark.parametrize("images", [1, 3])
def test_class_ids_one_lower(images):
    truth = [ids + 1 for ids in CLASSES[:images]]
    assert answered(truth, CLASSES[:images], "label-map:m").miou("m") == 1


@pytest.mark.parametrize("shift", [0, 1])
def test_a_background_saved_as_255(shift):
    saved = [np.uint8(np.where(ids == 0, 255, ids - shift)) for ids in CLASSES]
    assert answered(CLASSES, saved, "label-map:m").miou("m") == 1


def test_a_model_may_give_some_pixels_no_class():
    saved = np.uint8(CLASSES)
    saved[:, ::5] = 255
    for choices in ({}, {"label-map": "255="}):
        study = study_of(CLASSES, saved, choices)
        assert (sorted(study.labels), study.warnings) == (["0", "1", "2", "3"], ())
        assert pixels_at(study, label="0") == tally(np.equal(CLASSES, 0), saved == 0)


def test_plain_bands_are_not_put_down_to_luck():
    bands = [np.repeat(np.arange(4), 8)[:, None] * np.ones(32, dtype=int)] * 2
    assert answered([each + 1 for each in bands], bands, "label-map:m").miou("m") == 1


def test_planes_in_another_order():
    stacks = [np.eye(4, dtype=np.float32)[[2, 0, 3, 1]][:, ids] * 0.8 + 0.05 for ids in CLASSES]
    study = answered(CLASSES, files(stacks, ".npy"), "label-map:m")
    assert (guessed(study, "label-map:m"), study.miou("m")) == ("0=2,1=0,2=3,3=1", 1)


@pytest.mark.parametrize("stacked", [False, True])
def test_numbers_can_be_merged_or_dropped(stacked):
    truth = np.minimum(CLASSES, 2)
    saved = files(np.eye(4, dtype=np.float32)[CLASSES] * 0.9, ".npy") if stacked else CLASSES
    merged = study_of(truth, saved, {"label-map": "2=2,3=2"})
    assert (sorted(merged.labels), merged.miou("m")) == (["0", "1", "2"], 1)
    dropped = study_of(truth, saved, {"label-map": "3="})
    assert pixels_at(dropped, label="2") == tally(truth == 2, np.equal(CLASSES, 2))
    assert (len(merged.warnings), len(dropped.warnings)) == (0, 1)


def test_a_mapping_may_name_a_number_that_no_mask_holds():
    truth = [ids + 1 for ids in CLASSES]
    assert study_of(truth, CLASSES, {"label-map": "0=1,1=2,2=3,3=4,9=1"}).miou("m") == 1


def test_classes_joined_by_colour_are_only_warned_of():
    truth, swapped = VOC_PALETTE[CLASSES], VOC_PALETTE[[1, 2, 3, 0]][CLASSES]
    assert len(study_of(truth, swapped).warnings) == 1


def test_one_misnamed_object_is_an_honest_mistake():
    truth, guess = (np.array(ids)[OBJECTS[0]] for ids in ([0, 1, 2, 3], [0, 1, 2, 4]))
    assert not study_of([truth], [guess], {"truth-kind": "classes"}).warnings


def test_tracked_cells_are_objects():
    truth, cells = (
        files(np.uint16(ids)[OBJECTS], ".tif") for ids in ([0, 4, 9, 17], [0, 110, 150, 210])
    )
    study = answered(truth, cells, "truth-kind")
    assert guessed(study, "pred-kind:m") == "instances"
    assert objects_at(study) == (12, 12, 12, 12)
    in_bytes = np.uint8([0, 110, 150, 210])[OBJECTS]
    assert objects_at(study_of(truth, in_bytes, {"truth-kind": "instances"})) == (12, 12, 12, 12)


NOISE = np.random.default_rng(0).uniform(0.1, 0.3, MASKS[0].shape)
BACKGROUND_SCORES = (NOISE + 0.6 * ~MASKS[0]).astype(np.float32)


@pytest.mark.parametrize(
    ("saved", "threshold"),
    [
        (file("a.png", ~MASKS[0]), 0.5),
        (file("a.png", np.uint8(BACKGROUND_SCORES * 255)), 0.5),
        (file("a.npy", BACKGROUND_SCORES), 0.5),
        (file("a.npy", BACKGROUND_SCORES * 8 - 4), 0),
        (file("a.npy", np.stack([1 - BACKGROUND_SCORES, BACKGROUND_SCORES])), 0.5),
    ],
)
def test_an_inverted_prediction(saved, threshold):
    study = answered(MASKS[:1], [saved], "invert:m")
    assert pixels_at(study, threshold) == tally(MASKS[0], MASKS[0])


def test_a_truth_in_black_on_white():
    study = answered([~disc()], [disc()], "invert:truth")
    assert pixels_at(study) == tally(disc(), disc())


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize("order", ["F", "C"])
def test_runs_show_their_layout_once_masks_give_the_size(order, relative):
    masks = [blobs(np.random.default_rng(seed), 3, (40, 56)) > 0 for seed in range(3)]
    runs = run_table(masks, order, relative)
    for study in (study_of(runs, masks), study_of(masks, runs)):
        assert (pixels_at(study), study.warnings) == (tally(masks, masks), ())


def test_runs_along_the_rows_of_square_images():
    masks = [np.pad(disc(16, 6), ((2, 22), (22, 2)))] * 2
    study = answered(run_table(masks, "C"), masks, "rle-order:truth")
    assert pixels_at(study) == tally(masks, masks)


def test_runs_that_overlap_in_only_some_rows_are_a_question():
    table = [file("t.csv", "id,rle\na,50 9 3 5 4 5\nb,1 2 5 2 9 2\nc,1 2 5 2 9 2")]
    with pytest.raises(InputError) as asked:
        study_of(table, MASKS[:3])
    assert asked.value.question.key == "rle-order:truth"
    for order, pixels in (("columns", 27), ("columns-relative", 31)):
        tp, _, fn, _ = pixels_at(study_of(table, MASKS[:3], {"rle-order": order}))
        assert tp + fn == pixels
