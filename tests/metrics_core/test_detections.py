import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pycocotools import mask as coco_mask

from metrics_core.detections import (
    UNMATCHED,
    Candidates,
    detection_sweep,
    first_choices,
    match_detections,
    paired_iou,
    totals_by_image,
)


def match(pairs, scores, crowd=(False, False), ignored=None):
    candidates = Candidates(*map(np.array, zip(*pairs, strict=True)))
    flags = np.array(crowd), np.array(crowd if ignored is None else ignored)
    return match_detections(candidates, np.array(scores), *flags)


def test_the_higher_score_chooses_first_even_with_the_worse_overlap():
    matches = match([(0, 0, 0.9), (1, 0, 0.6)], [0.3, 0.8])
    assert matches.truth.tolist() == [UNMATCHED, 0]
    assert matches.iou.tolist() == [0, 0.6]


def test_a_free_object_goes_before_a_crowd_which_takes_all_the_rest():
    pairs = [(row, truth, iou) for row in range(3) for truth, iou in enumerate((0.5, 1.0))]
    matches = match(pairs, [0.9, 0.8, 0.7], crowd=(False, True))
    assert matches.truth.tolist() == [0, 1, 1]
    assert matches.hit.tolist() == [True, False, False]


def test_an_ignored_object_that_is_no_crowd_excuses_one_detection():
    matches = match([(0, 1, 0.9), (1, 1, 0.9)], [0.9, 0.8], ignored=(False, True))
    assert matches.truth.tolist() == [1, UNMATCHED]
    assert not matches.hit.any()


def test_with_no_detections_every_object_is_missed_at_every_threshold():
    sweep = detection_sweep(np.zeros(0, dtype=bool), np.zeros(0), 3)
    assert sweep.lookup([-math.inf, 0, 0.5, math.inf]).fn.tolist() == [3, 3, 3, 3]
    assert sweep.average_precision == 0


def test_totals_count_a_detection_at_the_thresholds_below_its_level():
    image, level = np.array([0, 0, 2, 2]), np.array([3, 1, 0, 2])
    assert totals_by_image(image, level, (3, 3)).tolist() == [[2, 1, 1], [0, 0, 0], [1, 1, 0]]


@given(st.integers(0, 2**32))
def test_first_choices_are_the_matches_of_all_the_candidates(seed):
    rng = np.random.default_rng(seed)
    overlap = rng.integers(0, 9, rng.integers(1, 12, 2)) / 8
    crowd, difficult = rng.random((2, overlap.shape[1])) < 0.2
    down, across = np.nonzero(overlap >= 0.5)
    candidates, scores = Candidates(down, across, overlap[down, across]), np.ones(len(overlap))
    expected = match_detections(candidates, scores, crowd, crowd | difficult).truth
    rows, columns = first_choices(overlap, 0.5, crowd, crowd | difficult)
    assert rows.tolist() == np.flatnonzero(expected != UNMATCHED).tolist()
    assert columns.tolist() == expected[rows].tolist()


def test_paired_iou_equals_pycocotools():
    rng = np.random.default_rng(0)
    (found, true), crowd = rng.integers(0, 40, (2, 300, 4)) / 10, rng.random(300) < 0.3
    expected = coco_mask.iou(found, true, crowd.tolist()).diagonal()
    assert np.array_equal(paired_iou(found, true, crowd), expected)
