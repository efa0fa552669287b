import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics_core.policy import Policy
from tests.support import object_oracle as oracle
from tests.support.mask_files import (
    disc,
    file,
    files,
    noted,
    objects_at,
    pixels_at,
    study_of,
    tally,
)

THRESHOLDS = np.array([-np.inf, -3, 0, 0.25, 0.3333, 0.5, 1, 1.5, np.inf])


def as_stored(steps, dtype):
    """Five levels from 0 to 1, and what they mean once stored."""
    if dtype.startswith("f"):
        return (steps / 4).astype(dtype), steps / 4
    top = np.iinfo(dtype).max
    stored = np.rint(steps / 4 * top).astype(dtype)
    return stored, stored / top


@given(
    seed=oracle.seeds,
    rules=oracle.any_rules,
    stored_as=st.sampled_from(["u1", "u2", "f2", "f4", "f8", "binary", "instances"]),
    masked=st.booleans(),
)
def test_counts_and_scenes_equal_the_slow_oracle(seed, rules, stored_as, masked):
    truth, steps = oracle.random_scene(seed)
    valid = np.random.default_rng(seed).random(truth.shape) > 0.2 * masked
    kind = "scores" if len(stored_as) == 2 else stored_as
    stored, scores = as_stored(steps, stored_as) if kind == "scores" else (steps, steps > 0)
    if kind == "binary":
        stored = scores
    if kind == "instances":
        stored[0, 0] = truth[0, 0] = 0
        scores = stored > 0
    truth[0, 0] = 0
    choices = {"truth-kind": "instances", "pred-kind": kind, "iou": str(rules.iou)}
    choices |= {"connectivity": str(rules.connectivity), "min-area": str(rules.min_area)}
    study = study_of(*(files([a], ".npy") for a in (truth, stored)), choices, valid=[valid])
    true = [(truth == k) & valid for k in np.unique(truth[valid]) if k]
    scene = study.scene("m", "foreground", 0, THRESHOLDS)
    for stop, threshold in enumerate(THRESHOLDS):
        flagged = (scores >= threshold) & valid
        predicted = oracle.components(flagged, rules)
        if kind == "instances" and 0 < threshold <= 1:
            predicted = [(stored == k) & valid for k in np.unique(stored[flagged])]
        expected = oracle.judged(true, predicted, rules)
        assert objects_at(study, threshold) == expected
        assert pixels_at(study, threshold) == tally(truth[valid], flagged[valid])
        np.testing.assert_array_equal(scene.levels > stop, flagged)
        marked = [
            ((m[:, 2] <= stop) & (stop <= m[:, 3])).sum() for m in (scene.missed, scene.spurious)
        ]
        assert marked == [expected[0] - expected[2], expected[1] - expected[2]]


def test_the_pooled_sweep_is_the_sum_of_the_images():
    maps = np.random.default_rng(0).integers(0, 256, (3, 64, 64), dtype=np.uint8)
    study = study_of([disc(radius=r) for r in (5, 10, 20)], maps)
    sweeps = study.image_sweeps("m", "foreground")
    assert sweeps.pixels.tp.dtype == np.int64
    for unit in ("pixels", "objects"):
        pooled, summed = study.sweep("m", "foreground", unit), sweeps.counts(unit).sum()
        for name, values in vars(summed).items():
            np.testing.assert_array_equal(getattr(pooled, name), values)
    some = study.image_sweeps_at("m", "foreground", sweeps.thresholds[::5])
    np.testing.assert_array_equal(some.objects.fp, sweeps.objects.fp[:, ::5])


def test_an_image_that_one_model_lacks_is_left_out_for_it_alone():
    small, large = disc(radius=5), disc()
    study = study_of([small, large], {"m": [file("b.png", large)], "n": [small, large]})
    assert study.known("m", "foreground").tolist() == [False, True]
    assert study.item_counts("m", "foreground", Policy(0.5), "pixels").tn.tolist() == [
        0,
        (~large).sum(),
    ]
    assert study.mean_object_area("foreground").tolist() == [small.sum(), large.sum()]
    scene = study.scene("m", "foreground", 0, np.array([0.5]))
    assert (scene.truth.sum(), scene.levels.max(), len(scene.missed)) == (small.sum(), 0, 0)


@pytest.mark.parametrize(
    ("photo", "words", "shape"),
    [(file("a.jpg", b"junk"), "without their photo", None), (disc(32), "stretched", (64, 64, 3))],
)
def test_a_bad_photo_is_noted_and_loses_nothing(photo, words, shape):
    study = study_of([disc()], [disc()], images=[photo])
    assert noted(study, words)
    assert getattr(study.photo(0), "shape", None) == shape
