import math

import numpy as np

from metrics_core.detections import (
    UNMATCHED,
    Candidates,
    detection_sweep,
    match_detections,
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
