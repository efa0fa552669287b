import numpy as np
import pandas as pd
import pytest
from PIL import Image

import metricscope as ms

TRUTH = np.zeros((12, 16, 20), dtype=np.uint8)
for number, mask in enumerate(TRUTH):
    mask[2 : 4 + number, 3:9] = 1
MAPS = (0.3 * TRUTH + 0.6 * np.random.default_rng(0).random(TRUTH.shape)).astype(np.float32)
NAMES = [f"cell {letter}" for letter in "abcdefghijkl"]
NAMED_TRUTH, NAMED_MAPS = (dict(zip(NAMES, each, strict=True)) for each in (TRUTH, MAPS))


def pixels(result):
    return result.to_frame()[["tp", "fp", "fn"]].to_numpy().tolist()


def expected(truth, scores):
    real, flagged = truth == 1, scores >= 0.5
    return [[(real & flagged).sum(), (~real & flagged).sum(), (real & ~flagged).sum()]]


@pytest.mark.parametrize(
    ("truth", "pred", "models"),
    [
        (TRUTH, MAPS, ["model"]),
        (list(TRUTH == 1), MAPS[:, None], ["model"]),
        ([Image.fromarray(each * 255) for each in TRUTH], MAPS[..., None], ["model"]),
        (TRUTH, np.stack([1 - MAPS, MAPS], axis=1), ["model"]),
        (NAMED_TRUTH, dict(reversed(NAMED_MAPS.items())), ["model"]),
        (NAMED_TRUTH, {"a": NAMED_MAPS, "b": NAMED_MAPS}, ["a", "b"]),
        (TRUTH, {"a": MAPS, "b": list(MAPS)}, ["a", "b"]),
    ],
)
def test_masks_in_any_container(truth, pred, models):
    result = ms.evaluate(truth, pred)
    assert result.to_frame()["model"].tolist() == models
    assert pixels(result) == expected(TRUTH, MAPS) * len(models)


@pytest.mark.parametrize(
    ("truth", "pred", "options"),
    [
        (TRUTH[5], MAPS[5], {"kind": "masks"}),
        ([TRUTH[5]], [MAPS[5]], {}),
        (TRUTH[5], np.stack([1 - MAPS[5], MAPS[5]]), {}),
        (TRUTH[5], np.stack([1 - MAPS[5], MAPS[5]], axis=-1), {}),
    ],
)
def test_one_mask(truth, pred, options):
    assert pixels(ms.evaluate(truth, pred, **options)) == expected(TRUTH[5], MAPS[5])


def test_the_cache_sees_one_pixel_change():
    changed = MAPS.copy()
    changed[7, 2, 3] = changed[7, 2, 3] < 0.5
    first, second = ms.evaluate(TRUTH, MAPS), ms.evaluate(TRUTH, changed)
    assert pixels(second) == expected(TRUTH, changed) != pixels(first)
    assert first.to_dict()["digests"] != second.to_dict()["digests"]


def test_metadata_and_valid_pixels_follow_a_stack():
    valid = np.zeros((16, 20), dtype=bool)
    valid[:8] = True
    data = ms.load(TRUTH, MAPS, valid=valid, meta=pd.DataFrame({"height": np.arange(12) + 2}))
    assert pixels(ms.evaluate(data)) == expected(TRUTH[:, :8], MAPS[:, :8])
    assert data.study.meta["height"].tolist() == list(range(2, 14))
    meta = pd.DataFrame({"height": np.arange(12) + 2}, NAMES).iloc[::-1]
    assert ms.load(NAMED_TRUTH, NAMED_MAPS, meta=meta).study.meta["height"].tolist()[:2] == [2, 3]


@pytest.mark.parametrize(
    ("truth", "pred", "words"),
    [
        (TRUTH[5], MAPS[5], "kind='masks'"),
        (TRUTH, MAPS[1:], "11 images"),
        (NAMED_TRUTH, MAPS, "no names"),
        (TRUTH, np.ma.masked_less(MAPS, 0.1), "valid="),
        (np.zeros((16, 20, 3), np.uint8), np.zeros((16, 20, 3)), r"\[mask\]"),
    ],
)
def test_masks_that_cannot_be_paired_are_refused(truth, pred, words):
    with pytest.raises(ms.InputError, match=words):
        ms.evaluate(truth, pred)


def test_coco_may_hold_numpys_values():
    truth = {
        "images": [{"id": 1, "width": 50, "height": 50, "file_name": "a.jpg"}],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [5, 5, 20, 20]}],
    }
    score = np.float32(0.7)
    found = [{"image_id": np.int64(1), "category_id": 1, "bbox": np.array([5, 5, 20, 21.0])}]
    found[0]["score"] = score
    assert pixels(ms.evaluate(truth, found, threshold=score)) == [[1, 0, 0]]
    assert pixels(ms.evaluate(truth, pd.DataFrame(found))) == [[1, 0, 0]]
    assert pixels(ms.evaluate(truth, {"some": found, "none": []})) == [[1, 0, 0], [0, 0, 1]]


def test_a_decision_applies_to_masks():
    advice = ms.recommend(TRUTH, MAPS, unit="pixels")
    threshold = advice.to_frame()["threshold"].item()
    assert 0.3 <= threshold <= 0.61
    assert np.array_equal(advice.decision.apply(MAPS), np.greater_equal(MAPS, threshold))
    assert (advice.decision.apply(NAMED_MAPS)["cell b"] == (MAPS[1] >= threshold)).all()


@pytest.mark.parametrize("names", [None, ["background", "zebra", "ant"]])
def test_each_plane_gets_its_own_classs_threshold(names):
    classes = TRUTH.copy()
    classes[:, 10:, 12:] = 2
    real = classes[..., None] == np.arange(3)
    planes = real * [0.15, 0.4, 0.8] + [0.8, 0.3, 0.05]
    decision = ms.recommend(classes, planes, unit="pixels", names=names).decision
    assert np.array_equal(decision.apply(planes, names), real)
    if names:
        with pytest.raises(ms.InputError, match="labels="):
            decision.apply(planes)


def test_a_series_of_masks_pairs_on_its_index():
    truth, maps = pd.Series(list(TRUTH)), pd.Series(list(MAPS))
    assert pixels(ms.evaluate(truth, maps[::-1])) == expected(TRUTH, MAPS)
    with pytest.raises(ms.InputError, match="repeats"):
        ms.evaluate(truth, maps.set_axis([0] * 12))
