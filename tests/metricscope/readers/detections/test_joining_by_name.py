import pytest

from metricscope.errors import InputError
from metricscope.readers.detections.study import read_detection_study
from metricscope.readers.inputs import Inputs
from metricscope.readers.reading import Reading
from metricscope.readers.sources import collect
from tests.support.detections import (
    as_coco,
    as_voc,
    as_yolo,
    box,
    data_set,
    files,
    load,
    png,
    totals,
)
from tests.support.tables import noted

A, B, C = (2, 2, 10, 10), (20, 2, 10, 10), (40, 20, 10, 20)
FRUIT = ("plum", "no", "fig")
TRUTH = data_set([box(A), box(B, 1, 2), box(C, 2, 3)], 2, FRUIT)
SAME = data_set([{**row, "score": 0.9} for row in TRUTH["annotations"]], 2, FRUIT)
# The same detections from a model that numbers its classes fig, plum, no.
REORDERED = data_set(
    [box(A, 1, 2, score=0.9), box(B, 1, 3, score=0.9), box(C, 2, 1, score=0.9)],
    2,
    ("fig", "plum", "no"),
)
NUMBERS = as_yolo(REORDERED, names=False)
PERFECT = (3, 0, 0)


def refusal(*sides, **more):
    with pytest.raises(InputError) as caught:
        load(*sides, **more)
    return caught.value


def test_two_coco_files_that_number_images_and_classes_differently():
    images = [{**image, "id": 3 - image["id"]} for image in REORDERED["images"]]
    rows = [{**row, "image_id": 3 - row["image_id"]} for row in REORDERED["annotations"]]
    found = {**REORDERED, "images": images, "annotations": rows}
    assert totals(load(as_coco(TRUTH), as_coco(found))[0]) == PERFECT


@pytest.mark.parametrize(
    "names",
    [
        {"data.yaml": "nc: 3\nnames: [fig, plum, no]"},
        {"data.yml": "names:\n  2: no\n  0: fig\n  1: plum"},
        {"obj.names": "fig\r\nplum\r\nno\r\n\r\n"},
    ],
)
def test_names_come_from_a_file_among_the_labels_or_given_apart(names):
    assert totals(load(as_coco(TRUTH), NUMBERS | names)[0]) == PERFECT
    assert totals(load(as_coco(TRUTH), NUMBERS, names=names)[0]) == PERFECT


def test_names_that_came_with_the_labels_go_before_those_given_apart():
    study, reading = load(as_coco(TRUTH), as_yolo(REORDERED), names={"x.names": "no\nplum\nfig"})
    assert totals(study) == PERFECT
    assert noted(reading, "x.names", "not used")


def test_names_are_found_two_folders_above_a_path_past_unrelated_files(tmp_path):
    folder = tmp_path / "labels" / "val"
    folder.mkdir(parents=True)
    for name, text in NUMBERS.items():
        (folder / name).write_text(text)
    (tmp_path / "data.yaml").write_text("names: [fig, plum, no]")
    (folder.parent / "broken.yaml").write_text("names: [")
    (folder.parent / "pets.names").write_text("cat\ndog\nrat")
    reading = Reading()
    study = read_detection_study(Inputs({"m": collect([folder])}, files(as_coco(TRUTH))), reading)
    assert totals(study) == PERFECT
    assert noted(reading, "../../data.yaml")


def test_a_borrowed_order_that_fits_is_used_and_noted():
    study, reading = load(as_coco(TRUTH), as_yolo(SAME, names=False))
    assert totals(study) == PERFECT
    assert reading.guesses["class-names:m"].value == "truth-order"
    assert noted(reading, "truth-order")


def repeated(document, times=5):
    rows = [
        {**row, "image_id": row["image_id"] + 2 * turn}
        for turn in range(times)
        for row in document["annotations"]
    ]
    return data_set(rows, 2 * times, [each["name"] for each in document["categories"]])


@pytest.mark.parametrize("write", [as_coco, as_yolo, lambda each: as_yolo(each, names=False)])
def test_a_borrowed_order_that_is_plainly_wrong_asks_and_either_answer_settles_it(write):
    truth, numbers = write(repeated(TRUTH)), as_yolo(repeated(REORDERED), names=False)
    question = refusal(truth, numbers).question
    (rival, _), (kept, _) = question.answers
    study, reading = load(truth, numbers, **{question.key: rival})
    assert (totals(study), reading.warnings) == ((15, 0, 0), [])
    study, reading = load(truth, numbers, **{question.key: kept})
    assert (totals(study), len(reading.warnings)) == ((0, 15, 15), 1)


def test_a_borrowed_order_that_too_few_objects_contradict_is_warned_of():
    study, reading = load(as_coco(TRUTH), NUMBERS)
    assert totals(study) == (0, 3, 3)
    assert "0 of 3 objects" in reading.warnings[0]


@pytest.mark.parametrize(
    ("numbers", "choices"),
    [(True, {"class_names": "truth-order"}), (True, {"label_map": "as-read"}), (False, {})],
)
def test_names_that_the_user_or_the_files_gave_are_only_warned_of(numbers, choices):
    swapped = {**repeated(REORDERED), "categories": TRUTH["categories"]}
    found = as_yolo(swapped, names=not numbers)
    study, reading = load(as_coco(repeated(TRUTH)), found, **choices)
    assert (totals(study), len(reading.warnings)) == ((0, 15, 15), 1)


def test_the_user_maps_numbers_or_names_to_classes():
    truth = as_coco(TRUTH)
    assert totals(load(truth, NUMBERS, label_map="0=fig,1=plum,2=no,7=no")[0]) == PERFECT
    french = as_coco(data_set(SAME["annotations"], 2, ("prune", "non", "figue")))
    assert totals(load(truth, french, label_map="prune=plum,non=no,figue=fig")[0]) == PERFECT
    study, reading = load(truth, NUMBERS, label_map="0=,1=plum,2=no")
    assert totals(study) == (2, 0, 1)
    assert "1 detection" in reading.warnings[0]
    assert reading.guesses["label-map:m"].parts == ("0", "1", "2")


def test_two_swapped_classes_are_caught_among_many_right_ones():
    def many(labels, **more):
        rows = [box(A, i, label, **more) for i, label in enumerate(labels, 1)]
        return data_set(rows, len(labels), FRUIT)

    truth = as_coco(many([1] * 100 + [2] * 10 + [3] * 2))
    swapped = as_yolo(many([1] * 100 + [3] * 10 + [2] * 2, score=0.9), names=False)
    question = refusal(truth, swapped).question
    assert (question.key, question.answers[0][0]) == ("label-map:m", "1=fig,2=no")
    assert totals(load(truth, swapped, label_map="1=fig,2=no")[0]) == (112, 0, 0)
    confused = many([1] * 80 + [2] * 26 + [1] * 6, score=0.9)
    assert totals(load(truth, as_yolo(confused, names=False))[0]) == (86, 26, 26)


def test_results_numbered_from_0_against_ids_from_1_ask():
    results = [{**row, "category_id": row["category_id"] - 1} for row in SAME["annotations"]]
    error = refusal(as_coco(TRUTH), {"r.json": results})
    assert error.question.key == "class-names:m"
    assert "truth-order" in error.question.among
    assert (
        totals(load(as_coco(TRUTH), {"r.json": results}, class_names="truth-order")[0]) == PERFECT
    )


def test_results_may_name_their_images():
    rows = [{**row, "image_id": f"tree{row['image_id']}"} for row in SAME["annotations"]]
    assert totals(load(as_coco(TRUTH), {"r.json": rows})[0]) == PERFECT


def test_names_files_that_disagree_or_are_too_short_ask():
    both = {"a.names": "fig\nplum\nno", "b.names": "no\nplum\nfig"}
    assert refusal(as_coco(TRUTH), NUMBERS | both).question.among[:2] == tuple(both)
    short = refusal(as_coco(TRUTH), NUMBERS, names={"short.names": "fig\nplum"})
    assert short.question.key == "class-names:m"
    assert "class 2" in short.cause


def test_classes_join_across_case_and_spacing_and_others_are_false_alarms():
    truth = data_set([box(A)], 1, ["potted plant"])
    found = data_set([box(A, score=0.9), box(B, 1, 2, score=0.9)], 1, ["Potted_Plant", "cat", "ox"])
    study, reading = load(as_coco(truth), as_coco(found))
    assert (study.labels, totals(study)) == (("potted plant", "cat"), (1, 1, 0))
    assert study.mean_average_precision("m") == 1
    assert noted(reading, "Potted_Plant", "potted plant")
    assert noted(reading, "false", "cat")


def test_nothing_in_common_is_an_error():
    assert (
        "(cat)" in refusal(as_coco(TRUTH), as_coco(data_set([box(A, score=1)], 1, ["cat"]))).cause
    )
    assert "(bush.xml)" in refusal(as_coco(TRUTH), {"bush.xml": as_voc(SAME)["tree1.xml"]}).cause


def test_two_class_numbers_are_two_classes():
    truth, found = (as_yolo(data_set([box(A, 1, k, score=0.9)]), names=False) for k in (1, 2))
    assert totals(load(truth, found)[0]) == (0, 1, 1)


def test_a_lone_nameless_class_takes_the_other_sides_name():
    truth = as_yolo(data_set([box(A)]), names=False)
    assert totals(load(truth, as_coco(data_set([box(A, score=0.9)])))[0]) == (1, 0, 0)


def test_an_image_with_no_detection_file_has_no_detections():
    study, reading = load(as_coco(TRUTH), {"tree1.xml": as_voc(SAME)["tree1.xml"]})
    assert (totals(study), study.item_total("m", "fig")) == ((2, 0, 1), 2)
    assert noted(reading, "tree2.jpg")


@pytest.mark.parametrize(
    ("write", "choices", "false_alarms"),
    [
        (as_coco, {}, 0),
        (as_coco, {"unlabelled": "empty"}, 1),
        (as_yolo, {}, 1),
        (as_yolo, {"unlabelled": "skip"}, 0),
    ],
)
def test_an_image_that_the_truth_leaves_out_is_empty_only_in_yolo(write, choices, false_alarms):
    found = data_set([box(A, score=0.9), box(A, 2, score=0.9)], 2)
    study, reading = load(write(data_set([box(A)])), as_coco(found), **choices)
    assert (totals(study), len(study.ids)) == ((1, false_alarms, 0), 1 + false_alarms)
    assert noted(reading, "tree2")


def test_different_sizes_ask_whether_to_resize():
    found = data_set([box(A, score=0.9), box((80, 40, 20, 40), 2, 3, score=0.9)], 2, FRUIT)
    found["images"][1] |= {"width": 128, "height": 96}
    error = refusal(as_coco(TRUTH), as_coco(found))
    assert error.question.key == "resize:m"
    assert all(size in error.cause for size in ("128 x 96", "64 x 48"))
    assert totals(load(as_coco(TRUTH), as_coco(found), resize="yes")[0]) == (2, 0, 1)
    study, _ = load(as_coco(TRUTH), as_coco(found), resize="no")
    assert (totals(study), study.known("m", "fig").tolist()) == ((1, 0, 1), [True, False])


def test_fractions_meet_pixels_only_where_a_size_is_known():
    truth = {**TRUTH, "images": [{"id": i, "file_name": f"tree{i}.jpg"} for i in (1, 2)]}
    with pytest.raises(InputError, match="--images"):
        load(as_coco(truth), as_yolo(SAME))
    photos = {"tree1.png": png(), "tree2.png": png()}
    assert totals(load(as_coco(truth), as_yolo(SAME), images=photos)[0]) == PERFECT
    assert totals(load(as_coco(truth), {"r.json": SAME["annotations"]})[0]) == PERFECT


@pytest.mark.parametrize("side", [0, 1])
def test_one_unreadable_file_leaves_out_only_its_image(side):
    whole = as_yolo(data_set([box(A, image, score=0.9) for image in (1, 2, 3)], 3))
    sides = [whole, whole]
    sides[side] = whole | {"tree2.txt": "0 0.5 0.5"}
    study, reading = load(*sides)
    assert (totals(study), study.item_total("m", "lemon")) == ((2, 0, 0), 2)
    assert study.coco("m")["ap"] == pytest.approx(1)
    assert noted(reading, "tree2.txt, line 1")
