import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from skimage.measure import label

from metrics_core import ObjectRules
from metrics_core.specks import object_levels
from tests.support.object_oracle import seeds


@given(
    seed=seeds,
    grid=st.sampled_from([(2, 4, 1), (2, 8, 2), (3, 6, 1), (3, 18, 2), (3, 26, 3)]),
    min_area=st.integers(1, 12),
    floor=st.integers(0, 1),
)
def test_pixels_are_in_objects_at_the_stops_where_their_component_is_large_enough(
    seed, grid, min_area, floor
):
    random, (ndim, connectivity, reach) = np.random.default_rng(seed), grid
    levels = random.integers(floor, 6, random.integers(1, 9, ndim)).astype(np.uint16)
    before = levels.copy()
    found = object_levels(levels, ObjectRules(connectivity, min_area))
    for stop in range(6):
        ids = label(before > stop, connectivity=reach)
        expected = (ids > 0) & (np.bincount(ids.ravel())[ids] >= min_area)
        np.testing.assert_array_equal(found > stop, expected)
    np.testing.assert_array_equal(levels, before)
