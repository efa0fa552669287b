"""Boundary distances, against SciPy's distance transforms."""

import math

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from metrics_core.boundary import TrueBoundary, boundary_of
from tests.support.measure_oracles import boundary_measures

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def measures(truth, predicted, spacing=None, tolerance=2, valid=None):
    found = TrueBoundary(truth, spacing, valid).distances(predicted)
    return found.hd95, found.assd, found.nsd(tolerance)


def box(shape, *window):
    mask = np.zeros(shape, dtype=bool)
    mask[tuple(slice(*ends) for ends in window)] = True
    return mask


@st.composite
def pairs(draw):
    shape = draw(st.lists(st.integers(1, 12), min_size=2, max_size=3))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    blur, share = draw(st.sampled_from([0, 1, 2])), draw(st.sampled_from([0.02, 0.3, 0.7]))
    fields = [ndimage.gaussian_filter(random.random(shape), blur) for _ in range(3)]
    truth, predicted = (each < np.quantile(each, share) for each in fields[:2])
    spacing = [draw(st.sampled_from([0.25, 1, 1.5, 3])) for _ in shape]
    return truth, predicted, spacing, fields[2] >= np.quantile(fields[2], 0.3)


@given(pairs(), st.sampled_from([0, 1, 1.5, 2]), st.booleans(), st.sampled_from("CF"))
def test_images_and_volumes_equal_scipy(pair, tolerance, ignoring, order):
    truth, predicted, spacing, valid = pair
    asked = (np.asarray(truth, order=order), predicted, spacing, tolerance)
    asked += (valid if ignoring else None,)
    assert measures(*asked) == pytest.approx(boundary_measures(*asked), abs=1e-9, nan_ok=True)


@given(pairs())
def test_a_margin_that_is_left_out_changes_nothing(pair):
    truth, predicted, spacing, _ = pair
    wider = np.pad(truth, 2, "edge"), np.pad(predicted, 2, constant_values=True)
    found = measures(*wider, spacing, valid=np.pad(np.ones_like(truth), 2))
    assert found == pytest.approx(measures(truth, predicted, spacing), nan_ok=True)


def test_a_hole_that_is_left_out_makes_no_boundary():
    mask, hole = box((20, 20), (2, 18), (2, 18)), box((20, 20), (8, 12), (8, 12))
    assert np.array_equal(boundary_of(mask & ~hole, ~hole), boundary_of(mask))


def test_a_band_that_is_left_out_along_the_outline_does_not_hide_it():
    truth, ring, spilt = (box((30, 30), *[(at, 30 - at)] * 2) for at in (10, 8, 5))
    valid = truth | ~ring
    assert measures(truth, ring, valid=valid) == (0, 0, 1)
    assert measures(truth, spilt, valid=valid) == measures(truth, spilt)


def test_the_three_empty_cases():
    some, none = box((5, 5), (1, 3), (1, 3)), np.zeros((5, 5), dtype=bool)
    for pair, nsd in (((some, none), 0), ((none, some), 0), ((none, none), math.nan)):
        assert measures(*pair) == pytest.approx((math.nan, math.nan, nsd), nan_ok=True)


@pytest.mark.parametrize("size", [0.1, 0.7, 1.1, 1e-7, 0.3125])
@pytest.mark.parametrize("stored", [float, np.float32])
def test_a_distance_exactly_at_the_tolerance_counts(size, stored):
    truth, predicted = np.zeros((2, 8, 4000), dtype=bool)
    truth[1, 5::20], predicted[4, 9::20] = True, True
    found = TrueBoundary(truth, [stored(size)] * 2).distances(predicted)
    assert (found.nsd(round(5 * size, 12)), found.nsd(4.999 * size)) == (1, 0)


def test_a_spacing_or_a_prediction_that_does_not_fit_is_refused():
    mask = box((4, 4), (1, 3), (1, 3))
    for spacing in ([1], [1, 0], [1, math.nan]):
        with pytest.raises(ValueError, match="spacing"):
            TrueBoundary(mask, spacing)
    with pytest.raises(ValueError, match="shape"):
        TrueBoundary(mask).distances(mask[1:])


@pytest.mark.parametrize(
    ("threshold", "known"), [(0.4, (4.2426, 1.2051, 0.8207)), (0.5, (8.2462, 1.9087, 0.6895))]
)
def test_a_real_volume(data, threshold, known):
    truth, scores = (tifffile.imread(data / f"formats/tiff/{n}3d.tif") for n in ("mask", "scores"))
    scale = np.iinfo(scores.dtype).max if scores.dtype.kind == "u" else 1
    found = measures(truth > 0, scores / scale >= threshold, (2, 1, 1))
    assert found == pytest.approx(known, abs=5e-5)
