import numpy as np
import pytest
from scipy import ndimage

from metrics_core import ObjectRules
from metrics_core.regions import areas, centres, instance_ids, overlaps, structure


def speckled(seed, shape=(5, 6, 7)):
    return np.random.default_rng(seed).random(shape) < 0.2


@pytest.mark.parametrize(("ndim", "neighbours"), [(2, 4), (2, 8), (3, 6), (3, 18), (3, 26)])
def test_a_connectivity_is_the_number_of_neighbours(ndim, neighbours):
    assert structure(ndim, ObjectRules(neighbours)).sum() == neighbours + 1


@pytest.mark.parametrize(("connectivity", "rank"), [(6, 1), (18, 2), (26, 3), (4, 1), (8, 3)])
def test_the_objects_of_a_volume_are_scipys(connectivity, rank):
    mask = speckled(connectivity)
    expected, count = ndimage.label(mask, ndimage.generate_binary_structure(3, rank))
    ids, n = instance_ids(mask, keep_ids=False, rules=ObjectRules(connectivity))
    assert n == count
    assert (ids == expected).all()
    assert (areas(ids, n) == np.bincount(expected.ravel())).all()


@pytest.mark.parametrize("shape", [(9, 11), (5, 6, 7)])
def test_a_centre_is_the_pixel_of_the_object_nearest_its_mass(shape):
    ids, n = instance_ids(speckled(1, shape), keep_ids=False, rules=ObjectRules(4))
    for k, point in enumerate(centres(ids, n)[1:, ::-1], 1):
        pixels = np.argwhere(ids == k)
        nearest = np.linalg.norm(pixels - pixels.mean(axis=0), axis=1).min()
        assert ids[tuple(point)] == k
        assert np.linalg.norm(point - pixels.mean(axis=0)) == pytest.approx(nearest)


def test_overlaps_in_a_volume():
    first, second = np.random.default_rng(0).integers(0, 3, (2, 3, 4, 5), dtype=np.int32)
    for a, b, shared in zip(*overlaps(first, second), strict=True):
        assert shared == ((first == a) & (second == b)).sum()
