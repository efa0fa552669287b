import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics_core.grid import grid_for, levels

FLOATS = [np.float16, np.float32, np.float64]


@pytest.mark.parametrize("most", [201, 256, 500, 1024])
@pytest.mark.parametrize("dtype", [*FLOATS, np.uint16])
def test_probabilities_get_every_multiple_of_0_005(dtype, most):
    grid = grid_for(0.02, 0.93, dtype, most)
    typed = np.array([f"{k * 0.005:.3f}" for k in range(201)], dtype=float)
    assert np.isin(typed.astype(grid.thresholds.dtype), grid.thresholds).all()
    assert len(grid.thresholds) <= most
    assert not grid.complete


@given(st.data(), st.sampled_from([16, 32, 64]), st.integers(3, 1024))
def test_a_grid_spans_any_range(data, width, most):
    ends = st.floats(width=width, allow_nan=False, allow_infinity=False)
    low, high = sorted([data.draw(ends), data.draw(ends)])
    thresholds = grid_for(low, high, f"float{width}", most).thresholds
    assert thresholds.dtype == f"float{width}"
    assert thresholds[0] <= low <= high <= thresholds[-1]
    assert len(thresholds) <= most
    assert np.isfinite(thresholds).all()
    assert (thresholds[1:] > thresholds[:-1]).all()


def test_logits_get_round_numbers():
    assert grid_for(-7.3, 11.9, float, 6).thresholds.tolist() == [-10, -5, 0, 5, 10, 15]


def test_bytes_get_every_value():
    grid = grid_for(0, 0.4, np.uint8)
    assert grid.complete
    assert grid.thresholds.tolist() == [k / 255 for k in range(256)]


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    "thresholds",
    [
        np.arange(201) / 200,
        np.linspace(-30, 12, 85),
        np.geomspace(1e-9, 1, 50),
        [0.7],
        [-np.inf, 0, np.inf],
        [-1e300, 1e300],
    ],
)
def test_levels_count_the_thresholds_reached(dtype, thresholds):
    with np.errstate(over="ignore"):
        steps = np.asarray(thresholds).astype(dtype)
        near = [np.nextafter(steps, dtype(side)) for side in (-np.inf, np.inf)]
    noise = np.random.default_rng(0).normal(size=70_000).astype(dtype)
    scores = np.concatenate([noise, steps, *near, np.array([np.nan, np.inf, -np.inf], dtype)])
    expected = (scores[:, None] >= steps).sum(1)
    np.testing.assert_array_equal(levels(scores, thresholds), expected)
    np.testing.assert_array_equal(levels(scores[-300:], thresholds), expected[-300:])


@pytest.mark.parametrize(
    ("dtype", "scale"), [(bool, 1), ("u1", 255), ("u2", 65535), (">u2", 65535)]
)
@pytest.mark.parametrize("thresholds", [np.arange(256) / 255, np.arange(201) / 200, [0, 1]])
def test_integer_maps_are_fractions_of_full_scale(dtype, scale, thresholds):
    values = np.arange(scale + 1).reshape(2, -1)
    found = levels(values.astype(dtype), thresholds)
    assert found.dtype == np.uint16
    np.testing.assert_array_equal(found, (values[..., None] / scale >= thresholds).sum(-1))


@pytest.mark.parametrize("dtype", [np.int16, np.int64, np.float32])
@pytest.mark.parametrize("thresholds", [[0.5], [-3, 0, 7.5], [-np.inf, 0, 0, 9]])
def test_a_map_of_several_chunks(dtype, thresholds):
    scores = np.random.default_rng(0).integers(-20, 20, (3, 200, 250)).astype(dtype)
    assert (levels(scores, thresholds) == sum(scores >= at for at in thresholds)).all()


@pytest.mark.parametrize("thresholds", [[0.7, 0.2], [np.nan], [[0.5]], np.arange(70_000)])
def test_unusable_thresholds_are_refused(thresholds):
    with pytest.raises(ValueError, match="thresholds"):
        levels([0.5], thresholds)


@pytest.mark.parametrize(("low", "high"), [(1, 0), (0, np.inf), (np.nan, 1)])
def test_an_impossible_range_is_refused(low, high):
    with pytest.raises(ValueError, match="range"):
        grid_for(low, high, float)
