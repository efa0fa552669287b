import numpy as np
from hypothesis import given, settings

from metrics_core import ObjectRules
from metrics_core.markers import match_markers, object_markers
from metrics_core.regions import instance_ids
from tests.support.object_oracle import any_rules, claim_of, components, random_scene, seeds

RULES = ObjectRules()


def numbered(mask, keep_ids=True, rules=RULES):
    return instance_ids(np.asarray(mask), keep_ids=keep_ids, rules=rules)


def marked(objects, points):
    """The object under each point. No point may be off the objects, or share one."""
    under = [[pixels[y, x] for pixels in objects].index(True) for x, y in points]
    assert len(set(under)) == len(under)
    return set(under)


def check(ids, n, predicted, missed, spurious):
    true = [ids == k + 1 for k in range(n)]
    claims = [claim_of(blob, true) for blob in predicted]
    assert marked(true, missed) == set(range(n)) - set(claims)
    finders = set(range(len(predicted))) - marked(predicted, spurious)
    assert sorted(claims[blob] for blob in finders) == sorted(set(claims) - {None})


@settings(max_examples=200)
@given(seeds, any_rules)
def test_markers_lie_on_exactly_the_mistaken_objects_at_every_stop(seed, rules):
    truth, scores = random_scene(seed, steps=8)
    ids, n = numbered(truth)
    markers = object_markers(ids, n, scores.astype(np.uint16), 8, rules)
    for stop in range(8):
        shown = [rows[(rows[:, 2] <= stop) & (stop <= rows[:, 3]), :2] for rows in markers]
        check(ids, n, components(scores > stop, rules), *shown)
    for rows in markers:
        assert ((rows[:, 2] >= 0) & (rows[:, 2] <= rows[:, 3]) & (rows[:, 3] < 8)).all()
        starts = {(x, y, first) for x, y, first, _ in rows}
        assert not starts & {(x, y, last + 1) for x, y, _, last in rows}


@given(seeds, any_rules)
def test_markers_of_a_hard_prediction(seed, rules):
    truth, predicted = map(numbered, random_scene(seed))
    blobs = [predicted[0] == k + 1 for k in range(predicted[1])]
    check(*truth, blobs, *match_markers(*truth, *predicted, rules))


def test_a_growing_object_takes_one_row_at_its_centre():
    truth, levels = np.zeros((2, 9, 20), np.uint16)
    truth[1:4, 15:18] = 1
    levels[1:8, 1:8], levels[2:7, 2:7], levels[3:6, 3:6] = 50, 120, 200
    missed, spurious = object_markers(*numbered(truth), levels, 256, RULES)
    assert missed.tolist() == [[16, 2, 0, 255]]
    assert spurious.tolist() == [[4, 4, 0, 199]]


def test_of_two_claims_the_smaller_is_spurious():
    truth, levels = numbered([[1] * 6]), np.array([[2, 0, 1, 1, 1, 0]], np.uint16)
    assert object_markers(*truth, levels, 2, RULES)[1].tolist() == [[0, 0, 0, 0]]
    assert match_markers(*truth, *numbered(levels), RULES)[1].tolist() == [[0, 0]]


def test_a_ring_is_marked_on_the_ring():
    ring = np.pad(np.zeros((5, 5), int), 1, constant_values=1)
    ((x, y),), _ = match_markers(*numbered(ring), *numbered(ring * 0), RULES)
    assert ring[y, x]
