import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from skimage.segmentation import watershed

from metrics_core import ObjectRules
from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metrics_core.recipes import Recipe
from metrics_core.splitting import Map, Splitter

RULES = ObjectRules()


def hills(seed, shape):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), 1.5)
    return (smooth - smooth.min()) / np.ptp(smooth)


def balls(shape, *centres, radius=8, steps=1):
    """Scores that fall from 1 at each centre to 0.5 at the radius."""
    places = np.moveaxis(np.indices(shape), 0, -1)
    nearest = np.min([np.linalg.norm((places - at) * steps, axis=-1) for at in centres], axis=0)
    return np.clip(1 - nearest / radius / 2, 0, 1)


def parts(ids):
    return {frozenset(np.flatnonzero(ids == each).tolist()) for each in np.unique(ids[ids > 0])}


def cut(scores, recipe, threshold=0.5, rules=RULES, **options):
    own = scores if isinstance(scores, Map) else Map(scores)
    return Splitter(own, rules, **options).objects(Policy(threshold, recipe=recipe))


SHAPES = st.sampled_from([(30, 41), (9, 14, 12)])
RECIPES = st.builds(
    Recipe,
    st.sampled_from(["none", "seeds", "shape"]),
    st.integers(1, 12),
    st.floats(0.3, 0.9),
    st.sampled_from([None, "other", "absent"]),
    st.integers(1, 6),
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 999), SHAPES, st.floats(0.6, 0.85), st.sampled_from([4, 8]))
def test_seeds_are_one_watershed_of_the_whole_image(seed, shape, high, connectivity):
    scores, rules = hills(seed, shape), ObjectRules(connectivity)
    joined = ndimage.generate_binary_structure(len(shape), 1 if connectivity == 4 else len(shape))
    grown = watershed(-scores, ndimage.label(scores >= high, joined)[0], joined, mask=scores >= 0.5)
    unseeded = ndimage.label((scores >= 0.5) & (grown == 0), joined)[0]

    found = cut(scores, Recipe("seeds", seed_threshold=high), rules=rules)

    assert parts(found.ids) == parts(grown) | parts(unseeded)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 999), SHAPES, RECIPES)
def test_a_recipe_only_parts_objects_and_drops_small_ones(seed, shape, recipe):
    scores, valid = hills(seed, shape), hills(seed + 1, shape) > 0.2
    options = {"others": {"other": Map(hills(seed + 2, shape))}, "valid": valid}
    whole = ndimage.label((scores >= 0.5) & valid, np.ones((3,) * len(shape)))[0]

    pixels, ids, n = cut(scores, recipe, **options)

    assert np.array_equal(pixels, ids > 0)
    assert set(np.unique(ids)) - {0} == set(range(1, n + 1))
    for part in parts(ids):
        (owner,) = np.unique(whole.flat[list(part)])
        assert owner > 0
        assert len(part) >= recipe.min_area
    if recipe.min_area == 1:
        assert np.array_equal(pixels, whole > 0)


@pytest.mark.parametrize(
    ("recipe", "count"),
    [
        (None, 1),
        (Recipe("shape", split_distance=5), 2),
        (Recipe("shape", split_distance=15), 1),
        (Recipe("seeds", seed_threshold=0.9), 2),
        (Recipe("seeds", min_area=20, seed_threshold=0.9), 1),
        (Recipe("seeds", seed_threshold=0.2), 1),
        (Recipe("seeds", seeds="absent"), 1),
        (Recipe(min_area=1000), 0),
    ],
)
def test_two_touching_discs(recipe, count):
    assert cut(balls((30, 40), (15, 13), (15, 26)), recipe).n == count


def test_a_seed_across_a_gap_joins_nothing_and_one_in_pieces_splits_nothing():
    own = np.zeros((5, 9), bool)
    own[:, :4] = own[:, 5:] = True
    own[2, 1:4] = False
    seed = np.zeros((5, 9), bool)
    seed[1:4, 2:7] = True

    found = cut(Map(own, True), Recipe("seeds", seeds="s"), others={"s": Map(seed, True)})

    assert parts(found.ids) == parts(ndimage.label(own)[0])


def test_instances_stay_apart_and_are_split_within():
    ids = (balls((30, 60), (15, 13), (15, 26), (15, 39)) >= 0.5).astype(np.uint16)
    ids[:, 33:] *= 7

    found = cut(Map(ids, True), Recipe("shape", split_distance=5))

    assert found.n == 3
    assert frozenset(np.flatnonzero(ids == 7).tolist()) in parts(found.ids)


def test_distances_follow_the_spacing():
    """Centres four thick slices apart are twelve pixels apart."""
    scores = balls((12, 20, 20), (4, 10, 10), (8, 10, 10), radius=7, steps=(3, 1, 1))
    recipe = Recipe("shape", split_distance=6)

    assert cut(scores, recipe, spacing=(1.5, 0.5, 0.5)).n == 2
    assert cut(scores, recipe).n == 1


@pytest.mark.parametrize("hard", [False, True])
def test_the_trivial_thresholds(hard):
    scores = balls((20, 20), (10, 10))
    own, recipe = Map(scores >= 0.5 if hard else scores, hard), Recipe("shape")

    assert cut(own, recipe, NOTHING).n == 0
    everything = cut(own, recipe, EVERYTHING)
    assert (everything.n, everything.pixels.all()) == (1, True)


def test_recipes_that_do_the_same_are_equal_and_survive_json():
    assert Policy(0.4, recipe=Recipe("none", 1, 0.9, "dots", 3)) == Policy(0.4)
    assert Recipe("shape", seed_threshold=0.9) == Recipe("shape", split_distance=7)
    policy = Policy(0.4, recipe=Recipe("seeds", 5, 0.2, "dots"))
    assert Policy.from_entry(policy.entry()) == policy


@pytest.mark.parametrize(
    "fields",
    [
        {"split": "water"},
        {"min_area": 0},
        {"min_area": 1.5},
        {"split": "seeds", "seed_threshold": float("nan")},
        {"split": "shape", "split_distance": 0},
    ],
)
def test_an_impossible_recipe_is_refused(fields):
    with pytest.raises(ValueError, match="must be"):
        Recipe(**fields)
