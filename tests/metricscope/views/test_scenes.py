"""What is packed for the browser, against the arrays and the counts."""

import base64
import io
import json
import zlib

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metricscope.project.settings import Settings
from metricscope.study.images import causes
from metricscope.views import panels, slices
from metricscope.views.mistakes import mistakes_view
from metricscope.views.preview import image_preview
from metricscope.views.scenes import scene_panel, thumbnail_panel
from metricscope.views.subject import Subject
from tests.support.mask_files import files, study_of

KINDS = ("unseen", "merged", "invented", "split")
STOPS = np.array([0.3, 0.45, 0.5, 0.55, 0.6, 0.7])
SEEDED = Recipe("seeds", min_area=2, seed_threshold=0.6)
SHAPES = pytest.mark.parametrize("shape", [(60, 70), (9, 30, 34)], ids=["image", "volume"])


def cloud(random, shape):
    smooth = ndimage.gaussian_filter(random.normal(size=shape), 1.2)
    return smooth / smooth.std()


def crowd(shape, choices=None, **roles):
    """A study of one synthetic image or volume with every kind of mistake, and its arrays."""
    random = np.random.default_rng(3)
    field = cloud(random, shape)
    truth = ndimage.label(field > 1, np.ones((3,) * len(shape)))[0].astype(np.uint16)
    scores = (0.42 + 0.08 * (field + cloud(random, shape))).clip(0, 1).astype(np.float32)
    choices = {"volumes": "yes"} | (choices or {}) if len(shape) == 3 else choices
    study = study_of(files([truth], ".npy"), files([scores], ".npy"), choices, **roles)
    return study, truth, scores


def drawn(study, stops=STOPS, **options):
    return scene_panel(study, "m", "foreground", 0, stops, title="m", slider=0, **options)


def numbers(plane):
    return np.frombuffer(zlib.decompress(base64.b64decode(plane["values"])), f"<u{plane['bytes']}")


def masks_of(panel):
    return [each["mask"] for each in panel.get("volume", {"slices": [panel]})["slices"]]


def plane_of(panel, name):
    """By slice, row and column."""
    return np.array(
        [numbers(mask[name]).reshape(mask["rows"], mask["columns"]) for mask in masks_of(panel)]
    )


def marks_at(panel, stop):
    """Rows of slice, y, x and kind."""
    return np.array(
        [
            (z, y, x, kind)
            for z, mask in enumerate(masks_of(panel))
            for x, y, first, last, kind in numbers(mask["marks"]).reshape(-1, 5).tolist()
            if first <= stop <= last
        ],
        dtype=int,
    ).reshape(-1, 4)


def marked(panel, stop=0):
    return dict(zip(KINDS, np.bincount(marks_at(panel, stop)[:, 3], minlength=4), strict=True))


def counted(study, policy):
    counts = study.sweeps_of_image("m", "foreground", 0, policy).object_counts
    return causes({name: each.item() for name, each in counts.items()})


@SHAPES
@pytest.mark.parametrize("min_area", [1, 4])
def test_the_marks_and_pixels_at_each_stop_are_those_counted(shape, min_area):
    study, truth, scores = crowd(shape, {"min-area": str(min_area)})
    panel, seen = drawn(study), set()
    levels, codes = plane_of(panel, "levels"), plane_of(panel, "truth")
    in_objects = plane_of(panel, "objectLevels") if min_area > 1 else levels
    assert np.array_equal(codes.reshape(shape) > 0, truth > 0)
    for stop, threshold in enumerate(STOPS):
        flagged = scores >= np.float32(threshold)
        blobs = ndimage.label(flagged, np.ones((3,) * len(shape)))[0]
        kept = flagged & (np.bincount(blobs.ravel())[blobs] >= min_area)
        assert np.array_equal(levels.reshape(shape) > stop, flagged)
        assert np.array_equal(in_objects.reshape(shape) > stop, kept)
        alone = drawn(study, STOPS[[stop]])
        assert marked(panel, stop) == marked(alone) == counted(study, Policy(threshold))
        assert np.array_equal(plane_of(alone, "levels").reshape(shape), flagged)
        assert np.array_equal(plane_of(alone, "ids").reshape(shape) > 0, kept)
        for *place, kind in marks_at(panel, stop):
            assert codes[*place] > 2 if kind < 2 else in_objects[*place] > stop
            seen.add(kind)
    assert len(seen) == len(KINDS)


@SHAPES
def test_a_recipe_is_drawn_with_its_own_objects(shape):
    study, _, _ = crowd(shape)
    policy = Policy(0.45, recipe=SEEDED)
    panel = drawn(study, np.array([0.45]), recipe=SEEDED)
    objects = study.item_counts("m", "foreground", policy).predicted[0]
    assert len(np.unique(plane_of(panel, "ids"))) - 1 == objects
    assert marked(panel) == counted(study, policy) != counted(study, Policy(0.45))


def test_thumbnails_are_drawn_under_the_recipe():
    study, _, _ = crowd((60, 70))
    settings, policy = Settings(), Policy(0.45, recipe=SEEDED)
    settings.policies["m", "foreground"] = policy
    subject = Subject(study, "m", "foreground", settings)
    for view in (mistakes_view(subject), image_preview(study, "m", settings)):
        cards = [each for row in json.loads(view.json)["rows"] for each in row if "mask" in each]
        assert [marked(card) for card in cards[-1:]] == [counted(study, policy)]


def test_a_scene_can_go_without_marks():
    assert not any(marked(drawn(crowd((60, 70))[0], marked=False), 2).values())


def test_a_volume_opens_on_the_slice_with_most_marks_and_so_does_its_thumbnail():
    study, _, _ = crowd((9, 30, 34))
    panel = drawn(study)
    for stop, worst in enumerate(panel["volume"]["worst"]):
        by_slice = np.bincount(marks_at(panel, stop)[:, 0], minlength=9)
        assert by_slice[worst] == by_slice.max()
    alone = drawn(study, np.array([0.5]))["volume"]
    card, (worst,) = (
        thumbnail_panel(study, "m", "foreground", 0, Policy(0.5), title="a"),
        alone["worst"],
    )
    assert card["caption"].startswith(f"Slice {worst + 1} of 9.")
    assert card["mask"] == alone["slices"][worst]["mask"]


def test_a_slice_has_the_shape_that_its_spacing_gives_it():
    panel = drawn(crowd((9, 30, 34), {"spacing": "5,3,2"})[0])
    assert (panel["width"], panel["height"]) == (34, 45)


def sent(panel):
    names = ("levels", "truth", "marks")
    return sum(len(mask[name]["values"]) for mask in masks_of(panel) for name in names)


def photo_size(url):
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).size


def test_a_large_volume_travels_thinned_and_any_slice_can_be_had_in_full(monkeypatch):
    shape = (9, 30, 34)
    photo = np.random.default_rng(0).integers(0, 255, shape, dtype=np.uint8)
    whole = drawn(crowd(shape, images=files([photo], ".npy"))[0])
    assert (whole["volume"]["rough"], whole["volume"]["sharp"]) == ("", None)
    budget = sent(whole) * 2 // 5
    monkeypatch.setattr(slices, "MASK_BYTES", budget)
    monkeypatch.setattr(slices, "PHOTO_PIXELS", photo.size // 4)
    study = crowd(shape, images=files([photo], ".npy"))[0]
    thinned = drawn(study)
    step = masks_of(thinned)[0]["step"]
    assert sent(thinned) <= budget
    assert thinned["volume"]["rough"] == f"Drawn roughly, from 1 pixel in {step**2}."
    middles = plane_of(whole, "levels")[:, 1::step, 1::step]
    assert step in (3, 4)
    assert np.array_equal(plane_of(thinned, "levels"), middles)
    assert marked(thinned, 2) == marked(whole, 2)
    assert photo_size(thinned["volume"]["slices"][4]["photo"]) == (17, 15)
    (sharp,) = panels.view([[thinned]]).sharp
    for other in range(6):  # These push the full slices out of memory.
        drawn(study, np.array([other / 10]))
    assert sharp(4) == whole["volume"]["slices"][4]


@pytest.mark.parametrize("said", ["with no marks.", "with only misses marked."])
def test_marks_too_many_to_travel_are_said_to_be_left_out(monkeypatch, said):
    whole, study = drawn(crowd((9, 30, 34))[0]), crowd((9, 30, 34))[0]
    kept = KINDS[:2] if "misses" in said else ()
    misses = len(study.scene("m", "foreground", 0, STOPS).missed)
    monkeypatch.setattr(slices, "MASK_BYTES", sent(whole) // 2)
    monkeypatch.setattr(slices, "MOST_MARKS", misses if kept else misses - 1)
    panel = drawn(study)
    assert panel["volume"]["rough"].endswith(said)
    assert marked(panel, 2) == {kind: n * (kind in kept) for kind, n in marked(whole, 2).items()}
    assert panel["volume"]["sharp"](4) == whole["volume"]["slices"][4]
