"""Objects in volumes. The property tests of the sweep and of its markers draw volumes too."""

from itertools import product

import numpy as np
import pytest
import tifffile
from scipy import ndimage

from metrics_core import ObjectCounts, ObjectRules, match_objects, object_sweep
from metrics_core.objects import match_ids, sweep_levels
from metrics_core.regions import instance_ids


@pytest.mark.parametrize(("connectivity", "reach"), [(6, 1), (18, 2), (26, 3)])
def test_voxels_join_by_faces_then_edges_then_corners(connectivity, reach):
    for place in set(product(range(3), repeat=3)) - {(1, 1, 1)}:
        for score in (0.6, 0.7, 0.8):
            scores = np.pad([[[0.7]]], 1)
            scores[place] = score
            sweep = object_sweep(scores > 0, scores, rules=ObjectRules(connectivity))
            objects = 1 if np.count_nonzero(np.subtract(place, 1)) <= reach else 2
            assert sweep.at(0.5) == ObjectCounts(*[objects] * 4)


@pytest.mark.parametrize("connectivity", [6, 18, 26])
@pytest.mark.parametrize(("blur", "min_area"), [(0, 1), (0, 3), (1, 4)])
def test_many_blobs_over_many_objects(connectivity, blur, min_area):
    rng, rules = np.random.default_rng(4), ObjectRules(connectivity, min_area)
    z, y, x = np.indices((12, 20, 70)) // 2
    true = instance_ids((z * 10 + y) * 35 + x, keep_ids=True, rules=rules)
    field = ndimage.gaussian_filter(rng.normal(size=z.shape), blur)
    levels = np.clip(field / field.std() * 6 + 10, 0, 30).astype(np.uint16)
    swept = sweep_levels(*true, levels, 30, rules)
    for stop in range(30):
        hard = match_ids(*true, *instance_ids(levels > stop, keep_ids=False, rules=rules), rules)
        assert {name: curve[stop] for name, curve in vars(swept).items()} == vars(hard)


@pytest.mark.parametrize(("threshold", "objects"), [(0.4, (15, 15, 4)), (0.5, (21, 21, 1))])
def test_known_figures(data, threshold, objects):
    folder, rules = data / "formats" / "tiff", ObjectRules(26)
    truth, scores = (tifffile.imread(folder / name) for name in ("mask3d.tif", "scores3d.tif"))
    sweep = object_sweep(truth, scores, thresholds=[0.4, 0.5], rules=rules)
    assert sweep.at(threshold) == ObjectCounts(51, *objects)


@pytest.mark.parametrize("function", [object_sweep, match_objects])
@pytest.mark.parametrize(
    ("shape", "connectivity"), [((2, 2, 3), 8), ((2, 2, 3), 4), ((2, 2), 6), ((2, 2, 2, 2), 26)]
)
def test_the_rules_must_say_whether_it_is_a_volume(function, shape, connectivity):
    with pytest.raises(ValueError, match="connectivity=26"):
        function(np.ones(shape), np.ones(shape), rules=ObjectRules(connectivity))


@pytest.mark.parametrize("shape", [(0, 2, 2), (2, 0, 2), (2, 2, 0)])
def test_empty_volumes(shape):
    sweep = object_sweep(np.zeros(shape), np.zeros(shape), rules=ObjectRules(26))
    assert sweep.at(0.5) == ObjectCounts(0, 0, 0, 0)
