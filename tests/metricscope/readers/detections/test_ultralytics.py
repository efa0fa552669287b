import numpy as np
import pytest

from metricscope.errors import InputError
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from tests.support.detections import (
    HEIGHT,
    WIDTH,
    as_coco,
    as_voc,
    as_yolo,
    box,
    data_set,
    files,
    load,
    orchard,
    photos_of,
    scored,
    totals,
)

TRUTH = orchard(np.random.default_rng(0))
COUNT = len(TRUTH["annotations"])
PERFECT = (COUNT, 0, 0)
COCO_IDS = [*range(1, 12), *range(13, 26), 27, 28, *range(31, 45), *range(46, 66), 67, 70]
COCO_IDS += [*range(72, 83), *range(84, 91)]


def results(document, ids=(1, 2, 3), file_names=True):
    def row(true):
        name = document["images"][true["image_id"] - 1]["file_name"]
        stem = name.removesuffix(".jpg")
        found = box(
            true["bbox"], int(stem) if stem.isdigit() else stem, ids[true["category_id"] - 1]
        )
        return found | {"score": 0.9} | ({"file_name": name} if file_names else {})

    return [row(true) for true in document["annotations"]]


def yolo_set(document, names=True):
    return as_yolo(document, names=names) | photos_of(document)


def question(*sides):
    with pytest.raises(InputError) as caught:
        load(*sides)
    return caught.value.question


@pytest.mark.parametrize("names", [True, False])
@pytest.mark.parametrize("file_names", [True, False])
@pytest.mark.parametrize("ids", [(0, 1, 2), (1, 2, 3)])
def test_classes_counted_from_zero_or_one(ids, file_names, names):
    found = {"predictions.json": results(TRUTH, ids, file_names)}
    study, reading = load(yolo_set(TRUTH, names), found)
    assert (totals(study), reading.warnings) == (PERFECT, [])
    assert reading.origins["pred:m"] == "scored boxes in predictions.json, COCO format"


@pytest.mark.parametrize(("name", "file_names"), [("predictions.json", False), ("r.json", True)])
def test_classes_from_one_where_the_last_is_never_predicted(name, file_names):
    rows = [row for row in results(TRUTH, file_names=file_names) if row["category_id"] < 3]
    study, _ = load(yolo_set(TRUTH), {name: rows})
    assert totals(study) == (len(rows), 0, COUNT - len(rows))


@pytest.mark.parametrize(("name", "ids"), [("r.json", (1, 2, 3)), ("predictions.json", (0, 1, 2))])
def test_a_numbering_that_the_file_does_not_show_is_asked_about(name, ids):
    rows = [row for row in results(TRUTH, ids, False) if row["category_id"] in (1, 2)]
    asked = question(yolo_set(TRUTH), {name: rows})
    study, _ = load(yolo_set(TRUTH), {name: rows}, **{asked.key: asked.answers[0][0]})
    assert totals(study) == (len(rows), 0, COUNT - len(rows))


def test_a_lone_class_counted_from_one():
    truth = orchard(np.random.default_rng(0), classes=["plum"])
    study, _ = load(yolo_set(truth), {"r.json": results(truth, file_names=False)})
    assert study.mean_average_precision("m") == 1


@pytest.mark.parametrize("ids", [COCO_IDS, range(1, 81)])
@pytest.mark.parametrize("as_ids", [None, COCO_IDS, range(1, 81), range(80)])
def test_eighty_classes_under_either_numbering(ids, as_ids):
    rows = [box((2, 2, 10, 10), image, image) for image in range(1, 81)]
    document = data_set(rows, 80, [f"thing {k}" for k in range(80)])
    truth = yolo_set(document)
    if as_ids:
        categories = [{**each, "id": as_ids[each["id"] - 1]} for each in document["categories"]]
        rows = [{**row, "category_id": as_ids[row["category_id"] - 1]} for row in rows]
        truth = as_coco({**document, "categories": categories, "annotations": rows})
    assert totals(load(truth, {"predictions.json": results(document, ids)})[0]) == (80, 0, 0)


def numbered_photos():
    """The ids follow the names' order as text: 1, 10, 11, 12, 2, ..."""
    names = sorted(f"{k}.jpg" for k in range(1, 13))
    images = [
        {**each, "file_name": name} for each, name in zip(TRUTH["images"], names, strict=True)
    ]
    return {**TRUTH, "images": images}


def test_a_file_name_goes_before_an_id():
    truth = numbered_photos()
    study, reading = load(as_coco(truth), {"r.json": results(truth)})
    assert (totals(study), reading.notes) == (PERFECT, [])


def test_file_names_that_the_truth_lacks_give_way_to_its_ids():
    rows = [
        {**row, "file_name": f"x{'y' * row['image_id']}"} for row in scored(TRUTH)["annotations"]
    ]
    assert totals(load(as_coco(TRUTH), {"r.json": rows})[0]) == PERFECT


def test_ids_that_could_be_the_truths_or_the_files_stems_are_asked_about():
    truth = numbered_photos()
    sides = as_coco(truth), {"r.json": results(truth, file_names=False)}
    assert question(*sides).answers[0][0] == "file-names"
    assert totals(load(*sides, image_ids="file-names")[0]) == PERFECT
    study, reading = load(*sides, image_ids="truth-ids")
    assert totals(study)[0] < COUNT / 3
    assert reading.warnings


def lines(document, line):
    """`line` gives the values after the class, from a box in fractions and the object's id."""
    written = {f"tree{image['id']}.txt": "" for image in document["images"]}
    for row in document["annotations"]:
        x, y, width, height = np.divide(row["bbox"], [WIDTH, HEIGHT] * 2)
        values = line([x + width / 2, y + height / 2, width, height], row["id"])
        text = " ".join(f"{value:g}" for value in [row["category_id"] - 1, *values])
        written[f"tree{row['image_id']}.txt"] += text + "\n"
    return written


def keypoints(bbox, count, third=None):
    points = bbox[:2] + bbox[2:] * np.random.default_rng(count).uniform(-0.5, 0.5, (count, 2))
    return (points if third is None else np.column_stack([points, [third] * count])).ravel()


@pytest.mark.parametrize("tracked", [False, True])
@pytest.mark.parametrize("third", [None, 0.4])
@pytest.mark.parametrize("count", [2, 4, 17])
def test_pose_lines_are_boxes(count, third, tracked):
    truth = lines(TRUTH, lambda b, _: [*b, *keypoints(b, count, third and 2)])
    found = lines(TRUTH, lambda b, k: [*b, *keypoints(b, count, third), 0.75, *[k] * tracked])
    for true_side in (truth, as_coco(TRUTH)):
        study, reading = load(true_side, found)
        assert (totals(study, 0.75), totals(study, 0.8)[0]) == (PERFECT, 0)
        assert (reading.guesses["box-layout:m"].value, reading.warnings) == ("pose", [])


def corners(bbox, slant=0.0, angle=0.0):
    x, y, width, height = np.multiply(bbox, [WIDTH, HEIGHT] * 2)
    points = np.array([-1 - 1j, 1 - 1j, 1 + 1j, slant - 1 + 1j])
    points = complex(x, y) + (points.real * width + 1j * points.imag * height) / 2 * np.exp(
        1j * angle
    )
    return np.column_stack([points.real / WIDTH, points.imag / HEIGHT]).ravel()


@pytest.mark.parametrize(
    ("line", "score"),
    [
        (lambda b, k: [*b, 0.75, k], 0.75),
        (lambda b, k: [*b, 0.75, *[k] * (k > 4)], 0.75),
        (lambda b, k: [*corners(b), 0.75, k], 0.75),
        (lambda b, k: [*corners(b), k], 1),
        (lambda b, k: [*b, k], 1),
        (lambda b, k: [*b, k - 1], 1),
        (lambda b, k: [k, *b], 1),
    ],
)
def test_track_ids_are_passed_over(line, score):
    for truth in (as_coco(TRUTH), lines(TRUTH, lambda b, k: [*b, k])):
        study, reading = load(truth, lines(TRUTH, line))
        assert (totals(study), reading.warnings) == (PERFECT, [])
        assert set(study.detectors["m"].objects.scores) == {score}


def test_a_lone_track_is_no_triangle():
    assert totals(load(as_coco(TRUTH), lines(TRUTH, lambda b, _: [*b, 0.75, 1]))[0]) == PERFECT


def test_oriented_boxes_are_refused_by_name():
    turned = lines(TRUTH, lambda b, k: corners(b, angle=k / 7))
    found = lines(TRUTH, lambda b, k: [*corners(b, angle=k / 7), 0.75])
    row = {"image_id": "tree1", "category_id": 1, "score": 0.9, "rbox": [9] * 5, "poly": [9] * 8}
    for truth, model in (
        (turned, found),
        (as_voc(TRUTH), found),
        (as_voc(TRUTH), {"p.json": [row]}),
    ):
        with pytest.raises(InputError, match="Ultralytics oriented boxes"):
            load_study(Inputs({"m": files(model)}, files(truth)))
    assert totals(load(turned, found, box_layout="polygon")[0]) == PERFECT


@pytest.mark.parametrize("shape", [{}, {"slant": 0.3}, {"slant": 0.1, "angle": 0.5}])
def test_other_four_point_polygons_are_outlines(shape):
    truth, found = (
        lines(TRUTH, lambda b, _, e=e: [*corners(b, **shape), *e]) for e in ([], [0.75])
    )
    study, _ = load(truth, found)
    assert (totals(study), study.detectors["m"].by_outline) == (PERFECT, True)
