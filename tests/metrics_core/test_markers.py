import numpy as np
from hypothesis import given, settings

from metrics_core import ObjectRules
from metrics_core.markers import match_markers, object_markers
from metrics_core.regions import instance_ids
from tests.support.object_oracle import (
    claim_of,
    components,
    is_seen,
    random_scene,
    rules_with_volumes,
    seeds,
)

RULES = ObjectRules()


def numbered(mask, keep_ids=True, rules=RULES):
    return instance_ids(np.asarray(mask), keep_ids=keep_ids, rules=rules)


def marked(objects, rows):
    """The object under each marker, and its `seen`. None may be off the objects, or share one."""
    under = {
        [pixels[(*z, y, x)] for pixels in objects].index(True): seen
        for x, y, _, _, seen, *z in rows
    }
    assert len(under) == len(rows)
    return under


def check(ids, n, predicted, missed, spurious):
    true = [ids == k + 1 for k in range(n)]
    claims = [claim_of(blob, true) for blob in predicted]
    unclaimed = set(range(n)) - set(claims)
    assert marked(true, missed) == {k: is_seen(true[k], predicted) for k in unclaimed}
    extra = marked(predicted, spurious)
    assert extra == {blob: claims[blob] is not None for blob in extra}
    finders = set(range(len(predicted))) - set(extra)
    assert sorted(claims[blob] for blob in finders) == sorted(set(claims) - {None})


@settings(max_examples=200)
@given(seeds, rules_with_volumes)
def test_markers_lie_on_exactly_the_mistaken_objects_at_every_stop(seed, rules):
    truth, scores = random_scene(seed, rules, steps=8)
    ids, n = numbered(truth)
    markers = object_markers(ids, n, scores.astype(np.uint16), 8, rules)
    for stop in range(8):
        shown = [rows[(rows[:, 2] <= stop) & (stop <= rows[:, 3])] for rows in markers]
        check(ids, n, components(scores > stop, rules), *shown)
    for rows in markers:
        assert ((rows[:, 2] >= 0) & (rows[:, 2] <= rows[:, 3]) & (rows[:, 3] < 8)).all()
        starts = {(x, y, first, *rest) for x, y, first, _, *rest in rows}
        assert not starts & {(x, y, last + 1, *rest) for x, y, _, last, *rest in rows}


@given(seeds, rules_with_volumes)
def test_markers_of_a_hard_prediction(seed, rules):
    truth, predicted = map(numbered, random_scene(seed, rules))
    blobs = [predicted[0] == k + 1 for k in range(predicted[1])]
    check(*truth, blobs, *match_markers(*truth, *predicted, rules, (0, 0)))


def test_a_growing_object_takes_one_row_at_its_centre():
    truth, levels = np.zeros((2, 9, 20), np.uint16)
    truth[1:4, 15:18] = 1
    levels[1:8, 1:8], levels[2:7, 2:7], levels[3:6, 3:6] = 50, 120, 200
    missed, spurious = object_markers(*numbered(truth), levels, 256, RULES)
    assert missed.tolist() == [[16, 2, 0, 255, 0]]
    assert spurious.tolist() == [[4, 4, 0, 199, 0]]


def test_of_two_claims_the_smaller_is_spurious():
    truth, levels = numbered([[1] * 6]), np.array([[2, 0, 1, 1, 1, 0]], np.uint16)
    assert object_markers(*truth, levels, 2, RULES)[1].tolist() == [[0, 0, 0, 0, 1]]
    assert match_markers(*truth, *numbered(levels), RULES, (3, 7))[1].tolist() == [[0, 0, 3, 7, 1]]


def test_a_ring_is_marked_on_the_ring():
    ring = np.pad(np.zeros((5, 5), int), 1, constant_values=1)
    ((x, y, *_),), _ = match_markers(*numbered(ring), *numbered(ring * 0), RULES, (0, 0))
    assert ring[y, x]
