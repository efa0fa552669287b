import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools import mask as coco_mask

from metrics_core.measures import AP, MATCHED_IOU
from metrics_core.policy import Policy
from metricscope.documents.evaluation import evaluation
from metricscope.project.settings import Settings
from metricscope.study.detections import objects as matching
from metricscope.study.detections.study import DetectionStudy
from tests.support.detections import (
    HEIGHT,
    WIDTH,
    as_coco,
    as_voc,
    as_yolo,
    box,
    data_set,
    load,
    png,
    pycocotools_evaluation,
    totals,
)

A, B, C = (2, 2, 10, 10), (20, 2, 10, 10), (40, 20, 10, 20)
CLASSES = ("lemon", "lime")


def study_of(truth, results, images=1, **options):
    return load(as_coco(data_set(truth, images)), {"results.json": results}, **options)[0]


def random_objects(rng, count, outlines):
    """On a coarse lattice, so that equal overlaps and IoUs of exactly a half are common."""
    for _ in range(count):
        x, y, width, height = (4 * rng.integers([0, 0, 2, 2], [3, 2, 5, 5])).tolist()
        row = box((x, y, width, height), *rng.integers(1, [4, 3]).tolist())
        if outlines:
            row["segmentation"] = [[x, y, x + width, y, x + width, y + height, x + 4, y + height]]
        yield row


def as_rle(row):
    rle = coco_mask.frPyObjects(row["segmentation"], HEIGHT, WIDTH)[0]
    return {**row, "segmentation": {"size": rle["size"], "counts": rle["counts"].decode()}}


@given(st.integers(0, 2**32), st.sampled_from(["bbox", "segm"]), st.sampled_from([0, 5]))
def test_counts_and_ap_equal_pycocotools_with_ties_and_crowds(seed, kind, iou_step):
    rng, outlines = np.random.default_rng(seed), kind == "segm"
    objects = [
        {**row, "iscrowd": int(index > 0 and rng.random() < 0.2)}
        for index, row in enumerate(random_objects(rng, rng.integers(1, 25), outlines))
    ]
    results = [
        {**(as_rle(row) if outlines else row), "score": int(rng.integers(1, 5)) / 5}
        for row in random_objects(rng, rng.integers(1, 40), outlines)
    ]
    truth = data_set(objects, 3, CLASSES)
    oracle = pycocotools_evaluation(truth, results, kind)
    truth["images"].reverse()
    study, _ = load(as_coco(truth), {"r.json": results}, iou=str(0.5 + 0.05 * iou_step))
    assert list(study.coco("m").values()) == pytest.approx(oracle.stats[:3], abs=1e-12)
    stops = np.array([-math.inf, 0.2, 0.3, 0.4, 0.6, 0.8, 0.9, math.inf])
    expected = np.zeros((3, 2, 3, len(stops)), dtype=int)
    for row in filter(None, oracle.evalImgs):
        if row["aRng"] == oracle.params.areaRng[0]:
            shown = (np.array(row["dtScores"]) >= stops[:, None]) & ~row["dtIgnore"][iou_step]
            tp = (shown & (row["dtMatches"][iou_step] > 0)).sum(axis=1)
            cell = tp, shown.sum(axis=1) - tp, np.sum(row["gtIgnore"] == 0) - tp
            expected[:, row["category_id"] - 1, row["image_id"] - 1] = cell
    for index, label in enumerate(CLASSES):
        each = study.image_sweeps_at("m", label, stops).objects
        pooled = study.sweep("m", label).lookup(stops)
        assert np.array_equal([each.tp, each.fp, each.fn], expected[:, index])
        assert np.array_equal([pooled.tp, pooled.fp, pooled.fn], expected[:, index].sum(axis=1))


@pytest.mark.parametrize("seed", range(5))
def test_a_pile_of_boxes_matched_in_blocks_equals_pycocotools(monkeypatch, seed):
    monkeypatch.setattr(matching, "_PAIRS_AT_ONCE", 200)
    rng = np.random.default_rng(seed)
    pile = [box(row["bbox"]) for row in random_objects(rng, 190, False)]
    truth = data_set([{**row, "iscrowd": int(i == 7)} for i, row in enumerate(pile[:40])])
    results = [{**row, "score": int(rng.integers(1, 9)) / 10} for row in pile[40:]]
    oracle = pycocotools_evaluation(truth, results, "bbox")
    study, _ = load(as_coco(truth), {"r.json": results})
    assert list(study.coco("m").values()) == pytest.approx(oracle.stats[:3], abs=1e-12)
    capped = oracle.evalImgs[0]
    partners = study.detectors["m"].matches.truth[np.array(capped["dtIds"]) - 1]
    assert np.array_equal(partners + 1, capped["dtMatches"][0])


def test_unused_classes_have_the_figures_that_each_would_have_alone(monkeypatch):
    truth = data_set([box(A), box(B, 1, 2)], 2, "abcdef")
    study, _ = load(as_coco(truth), {"r.json": [box(A, score=0.9), box(C, 2, 3, score=0.9)]})
    settings = Settings(policies={("m", "e"): Policy(0.2)})
    assert study.unused_labels("m") == {"d", "e", "f"}
    shared = evaluation(study, settings)
    assert [shared["models"]["m"]["labels"][name]["threshold"] for name in "def"] == [0.5, 0.2, 0.5]
    assert shared["models"]["m"]["map"] == 0.5
    monkeypatch.setattr(DetectionStudy, "unused_labels", lambda *_: frozenset())
    assert evaluation(study, settings) == shared


def test_a_spurious_object_on_an_empty_image_halves_precision():
    study = study_of([box(A)], [box(A, score=0.9), box(B, 2, score=0.9)], images=2)
    assert study.counts("m", "lemon", Policy(0.5)).precision == 0.5


def test_with_one_of_three_detected_the_curve_ends_at_a_third():
    study = study_of([box(A), box(B), box(C)], [box(A, score=0.9)])
    assert study.sweep("m", "lemon").recall.max() == pytest.approx(1 / 3)
    assert study.value(AP, "m", "lemon") == pytest.approx(1 / 3)


@pytest.mark.parametrize("inside", [0, 1, 3])
def test_detections_inside_a_crowd_change_nothing(inside):
    truth = [box(A), box((20, 0, 44, 48), iscrowd=1)]
    results = [box(A, score=0.6)] + [box((22 + 9 * i, 5, 8, 8), score=0.9) for i in range(inside)]
    study = study_of(truth, results)
    assert totals(study) == (1, 0, 0)
    assert study.value(AP, "m", "lemon") == 1


@pytest.mark.parametrize("order", [1, -1])
def test_tied_scores_cross_together(order):
    study = study_of([box(A)], [box(A, score=0.5), box(B, score=0.5)][::order])
    assert totals(study, 0.5) == (1, 1, 0)
    assert study.value(AP, "m", "lemon") == 0.5


def test_only_cocos_figures_have_a_cap():
    results = [box(B, score=0.9)] * 100 + [box(A, score=0.6)]
    study, reading = load(as_coco(data_set([box(A)])), {"r.json": results})
    assert totals(study) == (1, 100, 0)
    assert study.value(AP, "m", "lemon") == pytest.approx(1 / 101)
    assert study.coco("m")["ap"] == 0
    assert any("at most 100" in note and "leaves out 1 " in note for note in reading.notes)
    assert not load(as_coco(data_set([box(A)])), {"r.json": results[1:]})[1].notes


def test_no_detections_score_zero_and_no_truth_is_undefined(capfd):
    nothing_found, nothing_true = study_of([box(A)], []), study_of([], [box(A, score=0.9)])
    assert totals(nothing_found) == (0, 0, 1)
    assert nothing_found.coco("m")["ap"] == nothing_found.mean_average_precision("m") == 0
    assert nothing_found.image_sweeps("m", "lemon").objects.fn.min() == 1
    assert totals(nothing_true) == (0, 1, 0)
    assert math.isnan(nothing_true.coco("m")["ap"])
    assert capfd.readouterr() == ("", "")


def test_the_grid_spans_scores_that_are_not_probabilities():
    study = study_of([box(A)], [box(A, score=87.5), box(B, score=-3)])
    sweeps = study.image_sweeps("m", "lemon")
    assert len(sweeps.thresholds) <= 1024
    assert sweeps.thresholds[0] <= -3 < 87.5 <= sweeps.thresholds[-1]
    assert np.array_equal(sweeps.objects.fp[0], sweeps.thresholds <= -3)


def test_iou_is_that_of_the_matched_objects():
    study = study_of([box(A), box(B)], [box(A, score=0.9), box((20, 2, 10, 6), score=0.4)])
    iou = [study.value(MATCHED_IOU, "m", "lemon", Policy(at)) for at in (0.4, 0.9, 0.95)]
    assert iou == pytest.approx([0.8, 1, math.nan], nan_ok=True)


def test_the_scene_gives_each_shape_its_role_and_level():
    truth = [box(A), box(B), box(C, iscrowd=1)]
    results = [box(A, score=0.5), box(A, score=0.3), box((41, 21, 4, 4), score=0.9)]
    scene = study_of(truth, results).scene("m", "lemon", 0, np.array([0.1, 0.3, 0.5, 0.7]))
    assert (scene.width, scene.height) == (WIDTH, HEIGHT)
    assert [(shape.role, shape.level) for shape in scene.shapes] == [
        ("truth", 3),
        ("truth", 0),
        ("crowd", 0),
        ("hit", 3),
        ("spurious", 2),
        ("ignored", 4),
    ]
    assert scene.shapes[0].outlines == ((2, 2, 12, 2, 12, 12, 2, 12),)


def test_masks_are_drawn_round_their_pixels_and_measured_by_them():
    outlined = box((0, 0, 60, 40), segmentation=[[4, 6, 14, 6, 14, 26, 4, 26]])
    study = study_of([outlined], [{**as_rle(outlined), "score": 0.9}], images=2)
    (line,) = study.scene("m", "lemon", 0, np.array([0.5])).shapes[1].outlines
    points = np.reshape(line, (-1, 2))
    assert [*points.min(axis=0), *points.max(axis=0), len(points)] == [4, 6, 14, 26, 8]
    assert study.mean_object_area("lemon") == pytest.approx([200, math.nan], nan_ok=True)


def test_fractions_have_an_area_and_a_size_only_with_a_photo():
    truth = as_yolo(data_set([box(A), box(C), box(A, 2)], 2))
    study, _ = load(truth, truth, images={"TREE1.png": png(colour=9)})
    assert [study.sizes[0], study.sizes[1]] == [(WIDTH, HEIGHT), None]
    assert study.mean_object_area("lemon") == pytest.approx([150, math.nan], nan_ok=True)
    assert study.photo(0)[0, 0].tolist() == [9, 9, 9]
    assert study.photo(1) is None
    assert study.is_hard("m")


def test_photos_are_shown_at_the_annotated_size_unless_damaged():
    photos = {"tree1.png": png(32, 24), "tree2.png": png()[:40]}
    study, _ = load(as_coco(data_set([box(A)], 2)), {"r.json": []}, images=photos)
    assert study.photo(0).shape == (HEIGHT, WIDTH, 3)
    assert study.photo(1) is None


def test_difficult_objects_count_unless_ignored():
    truth = as_voc(data_set([box(A), box(B, difficult=1), box(C, difficult=1)]))
    found = as_coco(data_set([box(A, score=0.6), box(B, score=0.9)]))
    counted, reading = load(truth, found)
    ignored, _ = load(truth, found, difficult="ignore")
    assert reading.guesses["difficult"].among == ("count", "ignore")
    assert (totals(counted), totals(ignored)) == ((2, 0, 1), (1, 0, 0))
    assert counted.coco("m")["ap"] == pytest.approx(67 / 101)
    assert ignored.coco("m")["ap"] == pytest.approx(1)
