"""Merged and split objects, and the sums behind panoptic quality and the mean F1."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_core import ObjectRules
from metrics_core.objects import match_ids, sweep_levels
from metrics_core.regions import instance_ids
from tests.support.object_oracle import (
    components,
    figures_of,
    random_scene,
    rules_with_volumes,
    seeds,
)


def each(ids, n):
    return [ids == k + 1 for k in range(n)]


@settings(max_examples=200)
@given(seeds, rules_with_volumes)
def test_hard_figures_equal_the_rules_written_out(seed, rules):
    truth, scores = random_scene(seed, rules)
    true = instance_ids(truth, keep_ids=True, rules=rules)
    for mask in (scores, scores > 1, np.roll(truth, 1)):
        predicted = instance_ids(mask, keep_ids=mask.dtype != bool, rules=rules)
        expected = figures_of(each(*true), each(*predicted), rules)
        assert vars(match_ids(*true, *predicted, rules)) == expected


def at(figures, stop):
    return {name: values[stop] for name, values in vars(figures).items()}


@settings(max_examples=300)
@given(seeds, rules_with_volumes, st.integers(0, 1))
def test_swept_figures_equal_a_labelling_at_each_stop(seed, rules, floor):
    truth, scores = random_scene(seed, rules)
    true = instance_ids(truth, keep_ids=True, rules=rules)
    levels = scores.astype(np.uint16) + floor
    swept = sweep_levels(*true, levels, 6, rules)
    for stop in range(6):
        assert at(swept, stop) == figures_of(each(*true), components(levels > stop, rules), rules)


def figures(truth, predicted, **rules):
    """The figures for a binary prediction, on which the sweep and the hard match must agree."""
    rules, predicted = ObjectRules(**rules), np.array(predicted, np.uint16)
    true = instance_ids(np.array(truth), keep_ids=True, rules=rules)
    hard = match_ids(*true, *instance_ids(predicted, keep_ids=False, rules=rules), rules)
    assert at(sweep_levels(*true, predicted, 1, rules), 0) == vars(hard)
    return hard


@pytest.mark.parametrize(("length", "merged"), [(4, 0), (5, 1)])
def test_an_object_is_merged_from_half_its_pixels(length, merged):
    assert figures([[1, 1, 1, 2, 2, 2, 2]], [np.arange(7) < length]).merged == merged


def test_specks_that_do_not_count_merge_nothing():
    truth, predicted = [[1, 1, 1, 2, 2, 2, 2]], [[1, 1, 1, 1, 0, 1, 0]]
    assert figures(truth, predicted, min_area=2).merged == 0
    assert figures(truth, [[1, 1, 1, 1, 1, 0, 1]], min_area=2).merged == 1


def test_each_further_claim_is_a_split():
    result = figures([[1, 1, 1, 1, 1, 0, 0]], [[1, 0, 1, 0, 1, 0, 1]])
    assert (result.predicted, result.found, result.split) == (4, 1, 2)


@pytest.mark.parametrize("twentieths", range(9, 21))
def test_an_iou_at_a_step_matches_there_and_only_one_over_half_is_summed(twentieths):
    result = figures(np.ones((1, 20), int), [np.arange(20) < twentieths], iou=0.75)
    assert result.matches == min(twentieths - 9, 10)
    assert result.iou_sum == pytest.approx(twentieths / 20 if twentieths > 10 else 0)
