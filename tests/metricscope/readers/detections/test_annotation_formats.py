import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metricscope.errors import InputError
from metricscope.readers.detections.formats import is_annotation
from metricscope.readers.templates import templates
from tests.support.detections import (
    HEIGHT,
    WIDTH,
    as_coco,
    as_kaggle,
    as_labelme,
    as_voc,
    as_yolo,
    box,
    data_set,
    files,
    load,
    png,
    totals,
)

WRITERS = [as_coco, as_yolo, as_voc, as_labelme, as_kaggle]
A, B = (2, 2, 10, 10), (20, 12, 30, 10)
TRUTH = data_set([box(A), box(B, 2)], 2, ["lémon"])
FOUND = data_set([box(A, score=0.9), box(B, 2, score=0.25), box(B, score=0.7)], 2, ["lémon"])
CLASSES = ("lemon", "007", "sweet lime")

objects = st.builds(
    box,
    st.tuples(st.integers(0, 30), st.integers(0, 20), st.integers(1, 30), st.integers(1, 20)),
    st.integers(1, 3),
    st.integers(1, 3),
    score=st.floats(0, 1),
)


def rows_of(study, side):
    columns = side.image, side.label, side.boxes.tolist(), side.scores
    return sorted(
        (study.ids[image], study.labels[label], bbox, score)
        for image, label, bbox, score in zip(*columns, strict=True)
    )


@given(st.lists(objects, min_size=1, max_size=8), *[st.sampled_from(WRITERS)] * 2)
def test_objects_survive_any_pair_of_formats(rows, write_truth, write_predictions):
    unscored = [box(row["bbox"], row["image_id"], row["category_id"]) for row in rows]
    study, _ = load(
        write_truth(data_set(unscored, 3, CLASSES)),
        write_predictions(data_set(rows, 3, CLASSES)),
        images={f"tree{i}.png": png() for i in (1, 2, 3)},
    )
    expected = sorted(
        (f"tree{row['image_id']}", CLASSES[row["category_id"] - 1], row["bbox"], row["score"])
        for row in rows
    )
    assert rows_of(study, study.detectors["m"].objects) == expected
    assert rows_of(study, study.truth) == [(*row[:3], 1) for row in expected]
    assert totals(study, 0) == (len(rows), 0, 0)


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_windows_line_ends(write, encoding):
    def saved(document):
        texts = {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in write(document).items()
        }
        return {name: text.replace("\n", "\r\n").encode(encoding) for name, text in texts.items()}

    assert is_annotation(files(saved(TRUTH)))
    study, _ = load(saved(TRUTH), saved(FOUND))
    assert (study.labels, totals(study)) == (("lémon",), (1, 1, 1))


@pytest.mark.parametrize(
    "line",
    [
        "0 0.25 0.5 0.125 0.25 0.75",
        "0 75 0.25 0.5 0.125 0.25",
        "\n  0.0\t2.5e-1\t.5\t0.125\t0.25\t0.75  # checked\n\n",
        "0 0,25 0,5 0,125 0,25 0,75",
        "0,0.25,0.5,0.125,0.25,0.75",
        "0, 0.25, 0.5, 0.125, 0.25, 0.75",
        "0;0,25;0,5;0,125;0,25;0,75",
    ],
)
def test_yolo_lines_as_programs_write_them(line):
    assert is_annotation(files({"tree1.txt": line}))
    study, _ = load(as_coco(data_set([box((12, 18, 8, 12))])), {"tree1.txt": line})
    found = study.detectors["m"].objects
    assert found.boxes.tolist() == [[12, 18, 8, 12]]
    assert found.scores[0] in (0.75, 75)


@pytest.mark.parametrize("column", ["last", "second"])
def test_yolo_segments_match_by_outline_unless_boxes_are_chosen(column):
    upper, lower = [4, 4, 44, 4, 4, 44], [44, 44, 44, 4, 4, 44]
    truth = as_coco(data_set([box((4, 4, 40, 40), i, segmentation=[upper]) for i in (1, 2)], 2))
    rows = [box(A, i, segmentation=[s], score=0.9) for i, s in enumerate((upper, lower), 1)]
    found = as_yolo(data_set(rows, 2), column)
    study, reading = load(truth, found, confidence_column=column)
    assert reading.guesses["match-on:m"].value == "outlines"
    assert totals(study) == (1, 1, 1)
    assert totals(load(truth, found, confidence_column=column, match_on="boxes")[0]) == (2, 0, 0)


@pytest.mark.parametrize("column", ["last", "second"])
def test_the_confidence_column_of_segments_is_found_from_their_edges(column):
    row = box((40, 4, 20, 10), segmentation=[[40, 4, 60, 4, 60, 14, 40, 12]])
    found = as_yolo(data_set([{**row, "score": 0.75}]), column)
    study, reading = load(as_coco(data_set([row])), found)
    assert (reading.guesses["confidence-column:m"].value, totals(study, 0)) == (column, (1, 0, 0))


def test_a_confidence_column_that_only_the_truth_shows_is_asked_about():
    row = box((12, 18, 8, 12))
    sides = as_coco(data_set([row])), as_yolo(data_set([{**row, "score": 0.75}]), "second")
    with pytest.raises(InputError, match="--confidence-column m=second"):
        load(*sides)
    assert totals(load(*sides, confidence_column="second")[0]) == (1, 0, 0)
    assert totals(load(*sides, confidence_column="last")[0], 0) == (0, 1, 1)


def test_a_sixth_column_of_whole_numbers_is_pointed_out():
    _, reading = load(as_coco(TRUTH), as_yolo(data_set([box(A, score=3)], 2, ["lémon"])))
    assert any("track ids" in note for note in reading.notes)


def test_what_else_comes_in_a_yolo_export_is_passed_over():
    extras = {
        "README.roboflow.txt": "Exported on a Monday",
        "train.txt": "data/tree1.jpg",
        "notes.json": {"categories": [{"id": 0, "name": "lémon"}]},
        "images/tree1.png": png(),
    }
    study, reading = load(as_yolo(TRUTH) | extras, as_coco(FOUND))
    assert (list(study.ids), totals(study)) == (["tree1", "tree2"], (1, 1, 1))
    assert study.photo(0).shape == (HEIGHT, WIDTH, 3)
    (note,) = reading.notes
    assert "photo" in note
    assert "tree2.txt" in note


def test_the_parts_of_a_voc_object_are_not_objects():
    part = "<part><name>head</name><bndbox><xmin>3</xmin><ymin>3</ymin></bndbox></part><bndbox>"
    truth = {name: text.replace("<bndbox>", part) for name, text in as_voc(TRUTH).items()}
    assert totals(load(truth, as_coco(FOUND))[0]) == (1, 1, 1)


def test_coco_ids_and_numbers_may_be_text():
    results = [{"image_id": "1", "category_id": 1.0, "bbox": ["2", 2, 10, 10], "score": "0.9"}]
    assert totals(load(as_coco(TRUTH), {"r.json": results})[0]) == (1, 0, 1)


def test_detections_with_no_confidence_are_counted_in_a_note():
    results = [box(A, score=0.9), box(B), box(B, 2, score=float("nan"))]
    study, reading = load(as_coco(TRUTH), {"r.json": results})
    assert totals(study) == (1, 0, 1)
    assert any("2 detections" in note for note in reading.notes)


@pytest.mark.parametrize("bbox", [(40, 30, 60, 45), (0.1, 0.1, 0.5, 0.5)])
def test_corners_or_fractions_in_coco_boxes_are_pointed_out(bbox):
    _, reading = load(as_coco(TRUTH), {"r.json": [box(bbox, score=0.9)]})
    assert any("width" in note for note in reading.notes)


@pytest.mark.parametrize(
    ("truth", "option", "answer"),
    [
        (as_voc(TRUTH) | as_yolo(data_set([box(B)])), "annotation_format", "voc"),
        ({"train.json": data_set([]), "val.json": TRUTH}, "annotation_file", "val.json"),
    ],
)
def test_a_folder_with_two_sets_of_annotations_asks_which(truth, option, answer):
    with pytest.raises(InputError) as caught:
        load(truth, as_coco(FOUND))
    assert answer in caught.value.question.among
    assert totals(load(truth, as_coco(FOUND), **{option: answer})[0]) == (1, 1, 1)


@pytest.mark.parametrize(
    "contents",
    [
        {"labels.txt": "0 1 0 0 1\n1 0 0 0 1\n"},
        {"scores.txt": "0.2 0.1 0.5 0.9 0.3\n"},
        {"rows.json": [{"image_id": 1, "label": 1, "score": 0.4}]},
        {"rows.csv": "id,predicted,score\n1,1,0.5\n"},
        {"a.png": png(), "notes.txt": "", "info.json": {"year": 2024}},
    ],
)
def test_tables_and_masks_are_not_annotations(contents):
    assert not is_annotation(files(contents))


def test_the_templates_load():
    study, reading = load(*({name: content} for name, content in templates()["Detections"].items()))
    assert (totals(study), reading.notes) == ((2, 1, 1), [])
    assert np.isfinite(study.coco("m")["ap"])
