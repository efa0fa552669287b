"""A scrambled good model is read rightly or asked about, and an honest one is left alone."""

import numpy as np
import pytest

from metricscope.errors import InputError
from tests.support.detections import as_coco, as_yolo, box, load, orchard, photos_of, totals

NAMES = ("plum", "apple", "fig", "lime", "pear", "date")


def detections(rng, truth, found=0.9, right_class=0.95, jitter=0.5, spurious=0.2):
    classes, images = len(truth["categories"]), len(truth["images"])
    rows = []
    for true in truth["annotations"]:
        if rng.random() < found:
            is_right = rng.random() < right_class
            label = true["category_id"] if is_right else int(rng.integers(1, classes + 1))
            bbox = np.abs(true["bbox"] + rng.normal(0, jitter, 4)).round(1).tolist()
            rows.append(box(bbox, true["image_id"], label, score=rng.uniform(0.4, 1)))
    for _ in range(1 + int(spurious * len(truth["annotations"]))):
        bbox = rng.integers([0, 0, 6, 6], [48, 32, 16, 16]).tolist()
        where = rng.integers(1, [images + 1, classes + 1]).tolist()
        rows.append(box(bbox, *where, score=rng.uniform(0, 0.6)))
    return rows


def changed(rows, key, change):
    return {"r.json": [{**row, key: change(row[key])} for row in rows]}


def permuted(rng, truth, rows):
    order = (1 + rng.permutation(len(truth["categories"]))).tolist()
    return as_coco(truth), changed(rows, "category_id", lambda k: order[k - 1])


def permuted_in_yolo(rng, truth, rows):
    rows = permuted(rng, truth, rows)[1]["r.json"]
    return as_yolo(truth), as_yolo({**truth, "annotations": rows}, names=False)


def shifted_down(rng, truth, rows):
    return as_coco(truth), changed(rows, "category_id", lambda k: k - 1)


def shifted_up(rng, truth, rows):
    return as_yolo(truth) | photos_of(truth), changed(rows, "image_id", lambda k: f"tree{k}")


def images_from_zero(rng, truth, rows):
    return as_coco(truth), changed(rows, "image_id", lambda k: k - 1)


def other_layout(rng, truth, rows):
    layout = [
        lambda x, y, w, h: [x, y, x + w, y + h],
        lambda x, y, w, h: [y, x, y + h, x + w],
        lambda x, y, w, h: [x + w / 2, y + h / 2, w, h],
    ][rng.integers(3)]
    return as_coco(truth), changed(rows, "bbox", lambda bbox: layout(*bbox))


def confidence_second(rng, truth, rows):
    return as_coco(truth), as_yolo({**truth, "annotations": rows}, "second")


@pytest.mark.parametrize(
    "scramble",
    [
        permuted,
        permuted_in_yolo,
        shifted_down,
        shifted_up,
        images_from_zero,
        other_layout,
        confidence_second,
    ],
)
def test_a_scrambled_model_gives_the_right_figure_or_a_question_whose_answer_does(scramble):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        truth = orchard(rng, 30, NAMES[: rng.integers(1, 7)])
        rows = detections(rng, truth)
        expected, _ = load(as_coco(truth), {"r.json": rows})
        sides = scramble(rng, truth, rows)
        try:
            study, reading = load(*sides)
        except InputError as error:
            study, reading = load(*sides, **{error.question.key: error.question.answers[0][0]})
        assert (totals(study, 0), reading.warnings) == (totals(expected, 0), []), seed
        assert study.mean_average_precision("m") == pytest.approx(
            expected.mean_average_precision("m")
        )


def is_questioned(seed):
    rng = np.random.default_rng(seed)
    truth = orchard(rng, rng.choice([1, 2, 4, 8, 20]), NAMES[: rng.integers(1, 7)])
    skill = rng.choice([0, 0.3, 0.9]), rng.choice([0, 0, 0.5, 0.95]), rng.choice([0.5, 2, 5])
    rows = detections(rng, truth, *skill, spurious=rng.choice([0.2, 3]))
    found = as_yolo({**truth, "annotations": rows}, names=False) if seed % 2 else {"r.json": rows}
    try:
        load(as_coco(truth), found)
    except InputError:
        return True
    return False


def test_under_one_honest_model_in_a_hundred_is_questioned():
    assert np.mean([is_questioned(seed) for seed in range(250)]) < 0.01
