import base64
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as coco_mask

from metrics_core.policy import Policy
from metricscope.errors import InputError
from metricscope.readers.detections.formats import is_scored_detections
from metricscope.readers.detections.shape_masks import read_shape_masks
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.reading import Reading
from tests.support.detections import (
    HEIGHT,
    WIDTH,
    as_coco,
    as_labelme,
    as_yolo,
    box,
    data_set,
    files,
    kaggle_runs,
    png,
)

SQUARE = box((4, 6, 10, 20), segmentation=[[4, 6, 14, 6, 14, 26, 4, 26]])
label_images = arrays(np.int32, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 3))


def only_image(contents, **choices):
    reading = Reading({key.replace("_", "-"): value for key, value in choices.items()})
    (image,) = read_shape_masks(files(contents), reading, "truth").images.values()
    return pickle.loads(pickle.dumps(image))


def in_order(labels):
    """The masks of the ids that occur, and the image with those ids renumbered from 1."""
    ids = np.unique(labels[labels > 0])
    return [labels == k for k in ids], np.searchsorted(ids, labels, side="right")


@given(label_images, st.sampled_from(["columns", "rows"]))
def test_kaggle_runs_round_trip(labels, order):
    masks, expected = in_order(labels)
    rows = [f"007,{kaggle_runs(mask, 'F' if order == 'columns' else 'C')}" for mask in masks]
    table = "\n".join(["ImageId,EncodedPixels", *rows, "007,"])
    image = only_image({"t.csv": table}, rle_order=order, rle_rows="objects")
    assert image.name == "007"
    assert np.array_equal(image.instances("foreground", labels.shape[::-1]), expected)


@given(label_images)
def test_coco_rle_round_trips(labels):
    masks, expected = in_order(labels)
    rles = [coco_mask.encode(np.asfortranarray(mask, dtype=np.uint8)) for mask in masks]
    rows = [box((), segmentation={**rle, "counts": rle["counts"].decode()}) for rle in rles]
    document = data_set(rows)
    document["images"][0] |= dict(zip(("height", "width"), labels.shape, strict=True))
    assert np.array_equal(only_image(as_coco(document)).instances("lemon"), expected)


@pytest.mark.parametrize("write", [as_coco, as_labelme, as_yolo])
def test_a_polygon_fills_its_pixels_at_any_size(write):
    image = only_image(write(data_set([SQUARE])))
    expected = np.zeros((HEIGHT, WIDTH), dtype=int)
    expected[6:26, 4:14] = 1
    assert np.array_equal(image.instances("lemon", (WIDTH, HEIGHT)), expected)
    assert np.array_equal(image.instances("lemon", (WIDTH // 2, HEIGHT // 2)), expected[::2, ::2])
    assert not image.instances("lime", (WIDTH, HEIGHT)).any()


@pytest.mark.parametrize("write", [as_coco, as_labelme])
def test_outlines_are_masks_unless_they_have_scores(write):
    assert not is_scored_detections(files(write(data_set([SQUARE]))))
    assert is_scored_detections(files(write(data_set([{**SQUARE, "score": 0.5}]))))


def test_a_small_object_stays_visible_under_a_large_one_and_crowds_are_apart():
    rows = [box((6, 8, 2, 2)), SQUARE, box((30, 0, 5, 5), iscrowd=1)]
    image = only_image(as_coco(data_set(rows)))
    assert np.bincount(image.instances("lemon").ravel())[1:].tolist() == [4, 196]
    assert image.crowd("lemon").sum() == 25


def test_the_digest_follows_the_shapes():
    one, same, moved = (only_image(as_coco(data_set([box((x, 1, 5, 5))]))) for x in (1, 1, 2))
    assert one.digest() == same.digest() != moved.digest()


def test_labelme_groups_circles_bitmaps_and_lines():
    def shape(kind, *points, **more):
        return {"label": "lemon", "shape_type": kind, "points": points, **more}

    shapes = [
        shape("rectangle", [4, 4], [0, 0], group_id=1),
        shape("rectangle", [10, 0], [12, 2], group_id=1),
        shape("circle", [30, 30], [30, 40]),
        shape("mask", [62, 0], [64, 1], mask=base64.b64encode(png(3, 2, 1)).decode()),
        shape("line", [0, 0], [9, 9]),
    ]
    reading = Reading()
    contents = {"a.json": {"shapes": shapes, "imageWidth": WIDTH, "imageHeight": HEIGHT}}
    ids = read_shape_masks(files(contents), reading, "truth").images["a.json"].instances("lemon")
    assert np.bincount(ids.ravel())[1:].tolist() == [20, pytest.approx(314, abs=6), 4]
    assert "no area" in reading.notes[0]


def test_one_kaggle_row_for_each_image_is_split_into_objects():
    contents = {"t.csv": "ImageId_ClassId,EncodedPixels,Width,Height\na_1.jpg_4,1 2 14 2,4,4\n"}
    assert only_image(contents).instances("4").max() == 2
    assert only_image(contents, rle_rows="objects").instances("4").max() == 1


def test_runs_along_the_rows_are_recognised_by_their_spacing():
    mask = np.zeros((HEIGHT, WIDTH), dtype=bool)
    mask[5:30, 8:20] = True
    table = f"id,annotation,width,height\na,{kaggle_runs(mask, 'C')},{WIDTH},{HEIGHT}\n"
    assert np.array_equal(only_image({"t.csv": table}).instances("foreground"), mask)


def test_runs_with_no_size_say_what_is_missing():
    image = only_image({"t.csv": "ImageId,EncodedPixels\na,1 20\n"})
    assert image.size is None
    with pytest.raises(InputError, match="no size"):
        image.instances("foreground")
    with pytest.raises(InputError, match="4 x 4"):
        image.instances("foreground", (4, 4))


@pytest.mark.parametrize(("choices", "pixels"), [({}, 200), ({"min-confidence": "0.25"}, 204)])
def test_detections_against_true_masks_are_cut_at_one_confidence(choices, pixels):
    found = data_set([{**SQUARE, "score": 0.5}, box((30, 30, 2, 2), score=0.25)])
    truth = files({"tree1.png": png(colour=255)})
    study = load_study(Inputs({"m": files(as_coco(found))}, truth, choices=choices))
    assert study.counts("m", study.labels[0], Policy(0.5), "pixels").tp == pixels
