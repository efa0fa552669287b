"""Merged and split objects, and the sums behind panoptic quality and the mean F1."""

import numpy as np
from hypothesis import given, settings

from metrics_core.objects import match_ids
from metrics_core.regions import instance_ids
from tests.support.object_oracle import any_rules, figures_of, random_scene, seeds


def each(ids, n):
    return [ids == k + 1 for k in range(n)]


@settings(max_examples=200)
@given(seeds, any_rules)
def test_hard_figures_equal_the_rules_written_out(seed, rules):
    truth, scores = random_scene(seed)
    true = instance_ids(truth, keep_ids=True, rules=rules)
    for mask in (scores, scores > 1, np.roll(truth, 1)):
        predicted = instance_ids(mask, keep_ids=mask.dtype != bool, rules=rules)
        expected = figures_of(each(*true), each(*predicted), rules)
        assert vars(match_ids(*true, *predicted, rules)) == expected
