"""What a set's values are taken to mean, however it was saved."""

import imagecodecs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metricscope.documents.evaluation import evaluation
from metricscope.errors import InputError
from metricscope.project.settings import Settings
from tests.support.mask_files import (
    VOC_PALETTE,
    disc,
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

MASK = patches(0, 2).astype(np.uint8)
WHITE = np.full_like(MASK, 255)
GREYS = np.repeat(np.arange(256)[:, None], 3, axis=1)


def squares(count):
    """Touching objects, in rows of 20."""
    ids = np.zeros(-(-count // 20) * 20 + 20, dtype=np.uint16)
    ids[:count] = np.arange(1, count + 1)
    return np.kron(ids.reshape(-1, 20), np.ones((3, 3), dtype=np.uint16))


@pytest.mark.parametrize(
    "saved",
    [
        file("a.png", MASK > 0),
        file("a.png", MASK * 7),
        file("a.png", MASK + 1),
        file("a.png", MASK * np.uint16(65535)),
        file("a.png", np.dstack([MASK * 255] * 3)),
        file("a.png", np.dstack([MASK * 255] * 3 + [WHITE])),
        file("a.png", np.dstack([MASK * 255, WHITE])),
        file("a.png", np.dstack([WHITE] * 3 + [MASK * 255])),
        file("a.png", np.dstack([0 * MASK] * 3 + [MASK * 128])),
        file("a.png", np.dstack([WHITE, 0 * MASK, 0 * MASK, MASK * 255])),
        file("a.png", np.array([[255, 255, 255], [200, 0, 0]], np.uint8)[MASK]),
        file("a.png", np.array([[68, 1, 84], [253, 231, 36]], np.uint8)[MASK]),
        file("a.png", imagecodecs.png_encode(np.dstack([MASK.astype(np.uint16)] * 3))),
        file("a.png", MASK, palette=VOC_PALETTE),
        file("a.png", 1 - MASK, palette=GREYS[[255, 0]]),
        file("a.png", MASK, palette=GREYS[[0, 0]]),
        file("a.gif", MASK * 255),
        file("a.bmp", MASK > 0),
        file("a.webp", MASK * 255, lossless=True),
        file("a.tif", MASK.astype(np.float32)),
        file("a.tif", MASK, colormap=VOC_PALETTE.T.astype(np.uint16) * 257),
        file("a.npy", np.asfortranarray(MASK.astype(np.int8) * 2 - 1)),
        file("a.npz", {"image": np.eye(3), "mask": MASK}),
    ],
)
def test_a_binary_mask_reads_alike_however_it_was_saved(saved):
    for study in (study_of([saved], [MASK]), study_of([MASK], [saved])):
        assert pixels_at(study) == tally(MASK, MASK)
        assert study.is_hard("m")


def test_a_set_may_mix_1_and_255():
    study = study_of([MASK, MASK * 255], [MASK * 255, MASK])
    assert pixels_at(study) == tally([MASK] * 2, [MASK] * 2)
    assert noted(study, "differs")


def test_many_ids_are_instances_and_255_is_one_of_them():
    study = study_of([squares(300)] * 2, [squares(300)] * 2)
    assert (guessed(study, "truth-kind"), guessed(study, "pred-kind:m")) == ("instances",) * 2
    assert objects_at(study) == (600,) * 4


def test_colours_of_objects_are_ids():
    colours = np.random.default_rng(0).integers(1, 256, (41, 3), dtype=np.uint8)
    colours[0] = 0
    assert objects_at(study_of([colours[squares(40)]], [squares(40)])) == (40,) * 4


def test_the_void_of_a_voc_palette_is_no_object():
    ids = squares(40).astype(np.uint8)
    ids[-1] = 255
    assert objects_at(study_of(files([ids], palette=VOC_PALETTE), [squares(40)])) == (40,) * 4


@pytest.mark.parametrize(
    "scores",
    [
        np.random.default_rng(0).integers(0, 256, (64, 64), dtype=np.uint8),
        np.random.default_rng(0).integers(0, 65536, (64, 64), dtype=np.uint16),
        np.tile(np.arange(0, 256, 4, dtype=np.uint8), (64, 1)),
        np.random.default_rng(0).integers(0, 6, (64, 64), dtype=np.uint8) * 51,
    ],
    ids=["8-bit", "16-bit", "ramp", "votes"],
)
def test_greys_are_scores(scores):
    study = study_of([disc()], [scores])
    assert guessed(study, "pred-kind:m") == "scores"
    assert pixels_at(study, 0.3) == tally(disc(), scores / np.iinfo(scores.dtype).max >= 0.3)


def test_a_grey_palette_is_read_as_its_greys():
    indices = np.random.default_rng(0).integers(0, 256, (64, 64), dtype=np.uint8)
    study = study_of([disc()], files([indices], palette=GREYS[::-1]))
    assert pixels_at(study) == tally(disc(), 255 - indices >= 128)


def test_a_jpeg_of_many_greys_stays_scores():
    ramp = np.tile(np.arange(0, 256, 4, dtype=np.uint8), (64, 1))
    assert guessed(study_of([disc()], files([ramp], ".jpg")), "pred-kind:m") == "scores"


def test_soft_colours_are_cut_by_their_brightest_channel():
    reds = np.array([[[0, 0, 0], [90, 0, 0], [200, 0, 0], [0, 0, 130]]], dtype=np.uint8)
    assert pixels_at(study_of([reds], [[[0, 0, 1, 1]]], {"truth-kind": "soft"})) == (2, 0, 0, 2)


def test_logits_are_not_squashed():
    logits = np.random.default_rng(0).normal(0, 6, (64, 64)).astype(np.float32)
    study = study_of([disc()], files([logits], ".npy"))
    grid = study.sweep("m", "foreground").thresholds
    assert grid[0] <= logits.min() < logits.max() <= grid[-1]
    assert pixels_at(study, -2.345) == tally(disc(), logits >= np.float32(-2.345))
    assert noted(study, "not rescaled")


def test_a_set_may_mix_bit_depths():
    scores = np.random.default_rng(0).integers(0, 256, (64, 64), dtype=np.uint8)
    study = study_of([disc()] * 2, [scores, file("b.npy", scores / 255)])
    assert pixels_at(study, 0.2) == tally([disc()] * 2, [scores >= 51] * 2)


def test_the_whole_set_decides_what_one_mask_cannot():
    truths, maps = [disc()] * 40, [disc().astype(np.uint8) * 100] * 40
    assert study_of(truths[:26], maps[:26]).is_hard("m")
    maps[1] = np.random.default_rng(0).integers(0, 256, (64, 64), dtype=np.uint8)
    study = study_of(truths[:26], maps[:26])
    assert pixels_at(study) == tally(truths[:26], np.array(maps[:26]) >= 128)


def test_few_shared_ids_are_classes_unless_the_user_or_the_model_says_otherwise():
    ids = squares(3)
    assert study_of([ids] * 2, [ids] * 2).labels == ("1", "2", "3", "0")
    for option in ("truth-kind", "pred-kind"):
        assert objects_at(study_of([ids] * 2, [ids] * 2, {option: "instances"})) == (6, 6, 6, 6)
    assert study_of([ids], [ids], {"pred-kind": "classes"}).labels == ("1", "2", "3", "0")
    scored = study_of([ids] * 2, files([(ids > 0) * 0.9] * 2, ".npy"))
    assert objects_at(scored)[:3] == (6, 2, 2)


def test_a_choice_holds_for_one_model():
    dim = disc().astype(np.uint8) * 100
    study = study_of([disc()], {"m": [dim], "n": [dim]}, {"pred-kind:n": "scores"})
    assert (objects_at(study)[1], objects_at(study, model="n")[1]) == (1, 0)


def test_a_void_beside_one_class_leaves_a_binary_truth_for_scores():
    study = study_of([[[0, 1, 255]]], files([np.array([[0.2, 0.7, 0.9]])], ".npy"))
    assert pixels_at(study) == (1, 0, 0, 1)


def test_a_chosen_ignore_value_and_a_valid_region_leave_pixels_out():
    truth, flagged = [[0, 255, 128, 255, 0]], [[0, 255, 255, 0, 255]]
    assert pixels_at(study_of([truth], [flagged], {"ignore-value": "128"})) == (1, 1, 1, 1)
    study = study_of([truth], [flagged], {"ignore-value": "128"}, valid=[[[1, 1, 1, 0, 0]]])
    assert (pixels_at(study), objects_at(study)) == ((1, 0, 0, 1), (1, 1, 1, 1))


def test_one_valid_region_serves_every_image():
    study = study_of([[[1, 1]], [[1, 0]]], [[[1, 0]], [[1, 1]]], valid=[file("roi.png", [[9, 0]])])
    assert pixels_at(study) == (2, 0, 0, 0)


@pytest.mark.parametrize(
    ("truth", "prediction", "key", "answer"),
    [
        (file("a.npy", disc() * 0.9), disc(), "truth-kind", "soft"),
        (patches(0, 4), file("a.npy", patches(0, 4) / 3.5), "truth-kind", "binary"),
        (file("a.jpg", VOC_PALETTE[disc() * 11]), disc(), "truth-kind", "soft"),
        (MASK * 255, VOC_PALETTE[patches(1, 5)], "pred-kind:m", "binary"),
        (MASK, file("a.npz", {"x": MASK, "y": 1 - MASK}), "array:m", "x"),
    ],
)
def test_what_is_ambiguous_is_asked(truth, prediction, key, answer):
    with pytest.raises(InputError) as asked:
        study_of([truth], [prediction])
    assert (asked.value.question.key, answer in asked.value.question.among) == (key, True)
    assert pixels_at(study_of([truth], [prediction], {key: answer}))[0] > 0


@pytest.mark.parametrize(
    ("truth", "prediction", "choices", "blamed", "keyword"),
    [
        ([MASK], [MASK], {"truth-kind": "scores"}, "a.png", "truth-kind"),
        ([file("a.npy", MASK / 3)], [MASK], {"truth-kind": "classes"}, "truth", "fractions"),
        ([squares(5), file("b.jpg", MASK * 255)], [squares(5), MASK], {}, "a.png", "JPEG"),
        ([MASK] * 2, [VOC_PALETTE[MASK], file("b.npy", MASK / 3)], {}, "m", "mixes"),
        ([MASK], [MASK], {"ignore-value": "lots"}, "--ignore-value", "lots"),
        ([MASK], [file("a.npy", np.where(MASK, np.nan, 0))], {}, "a.npy", "NaN"),
        ([MASK], [file("a.npy", np.stack([MASK] * 9))], {}, "a.npy", "volume"),
        ([file("a.npy", np.stack([MASK] * 9))], [MASK], {}, "a.npy", "volume"),
        ([MASK, MASK], [file("x.png", MASK), file("y.png", MASK)], {}, "m", "pairs"),
        ([file("notes.md", "words")], [MASK], {}, "notes.md", "no mask"),
    ],
)
def test_unusable_input_names_its_cause(truth, prediction, choices, blamed, keyword):
    with pytest.raises(InputError) as refused:
        study_of(truth, prediction, choices)
    assert refused.value.file == blamed
    assert keyword in refused.value.cause


IDS = patches(0, 4)
ODD_FILES = [
    *files([MASK, MASK * 255, 0 * MASK, WHITE, IDS, IDS * 85, np.where(MASK, IDS, 255), MASK[:5]]),
    *files(
        [VOC_PALETTE[IDS], np.dstack([VOC_PALETTE[IDS], MASK * 255]), WHITE[..., None] * [1, 1, 1]]
    ),
    file("p.png", np.where(MASK, IDS, 255), palette=VOC_PALETTE),
    *files([MASK * 255, VOC_PALETTE[IDS]], ".jpg"),
    *files([MASK > 0, IDS - 1, IDS * 1.0, IDS / 7, IDS * 1e300, (IDS - 1.5).astype("f2")], ".npy"),
    *files([np.arange(192).reshape(12, 16) * 2**50, np.full((12, 16), -3.5)], ".npy"),
    *files([np.eye(4)[IDS], np.eye(4)[IDS] - 0.3, np.stack([MASK / 3] * 2)], ".npy"),
    file("z.png", b"junk"),
]
odd_sets = st.lists(st.sampled_from(ODD_FILES), min_size=2, max_size=2) | st.sampled_from(
    [[each] * 2 for each in ODD_FILES]
)
odd_choices = st.dictionaries(st.just("resize"), st.just("yes")) | st.fixed_dictionaries(
    {},
    optional={
        "truth-kind": st.sampled_from(["binary", "instances", "classes", "soft"]),
        "pred-kind": st.sampled_from(["binary", "instances", "classes", "soft", "scores"]),
        "ignore-value": st.sampled_from(["0", "1", "255", "-1", "70000", "#800000", "none"]),
        "resize": st.sampled_from(["yes", "no"]),
        "class-axis": st.sampled_from(["first", "last"]),
    },
)


@settings(max_examples=100)
@given(truth=odd_sets, prediction=odd_sets, choices=odd_choices, named=st.booleans())
def test_any_mixture_gives_a_working_study_or_an_input_error(truth, prediction, choices, named):
    sides = ([each.location for each in side] for side in (truth, prediction))
    legend = [file("legend.txt", "0 0 0 sky\n128 0 0 road\n0 128 0 car")] * named
    try:
        study = study_of(*sides, choices, names=legend)
    except InputError:
        return
    figures = evaluation(study, Settings())["models"]["m"]["labels"]
    for label in study.labels:
        scenes = [study.scene("m", label, k, np.array([0.5])) for k in range(len(study.ids))]
        drawn = sum(np.count_nonzero(scene.truth & (scene.levels > 0)) for scene in scenes)
        assert drawn == figures[label]["tp"]
