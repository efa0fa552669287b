import pytest

from metricscope.readers.images.pairing import image_ids, pair_key, pair_names


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("cell.png", "CELL.TIF"),
        ("truth/cell_mask.png", "run/7/cell_pred.npy"),
        ("gt_cell.png", "cell-prob.ome.tif"),
        ("mask12.png", "img12.jpg"),
        ("case1/mask.png", "case1/pred.png"),
        ("cell.jpg.png", "cell"),
        ("scan.1.2.png", "scan.1.2"),
        ("000139.jpg", "139"),
        ("ulm_01_gtFine_labelIds.png", "ulm_01_leftImg8bit.png"),
        ("val\\cell.png", "cell.png"),
    ],
)
def test_names_of_one_image_pair(ours, theirs):
    pairing = pair_names([ours, "other.png"], ["another.png", theirs])
    assert pairing.pairs == {ours: theirs}
    assert (pairing.left_only, pairing.right_only) == (("other.png",), ("another.png",))


@pytest.mark.parametrize(
    ("ours", "theirs"), [("a1.png", "a10.png"), ("scan.1", "scan.2"), ("segment", "ment")]
)
def test_names_of_different_images_do_not(ours, theirs):
    assert pair_names([ours, "x.png"], [theirs, "x.png"]).pairs == {"x.png": "x.png"}


def test_folders_tell_equal_stems_apart_and_leftovers_are_not_paired():
    pairing = pair_names(["t/a/1.png", "t/b/1.png"], ["p/c/1.png", "p/a/1.png"])
    assert pairing.pairs == {"t/a/1.png": "p/a/1.png"}
    assert pairing.ambiguous == ("t/b/1.png", "p/c/1.png")


def test_the_closest_name_wins():
    pairs = pair_names(["a.png", "A.png", "a_mask.png"], ["a_mask.tif", "A.tif", "a.tif"]).pairs
    assert pairs == {"a.png": "a.tif", "A.png": "A.tif", "a_mask.png": "a_mask.tif"}


def test_a_word_that_every_name_has_is_dropped_and_flagged():
    pairing = pair_names(["1.png", "2.png"], ["unet_2.png", "unet_1.png"])
    assert pairing.pairs == {"1.png": "unet_1.png", "2.png": "unet_2.png"}
    assert pairing.loose


def test_lone_names_pair_only_on_request():
    assert not pair_names(["x.png"], ["y.png"]).pairs
    assert pair_names(["x.png"], ["y.png"], lone=True).pairs == {"x.png": "y.png"}


def test_keys_and_ids():
    assert pair_key("Val/Cell_7_GT.PNG") == "cell_7"
    assert image_ids(["t/a.png", "t/b.png"]) == ["a", "b"]
    assert image_ids(["t/x/a.png", "t/y/a.png"]) == ["x/a", "y/a"]
    assert image_ids(["a.png", "a.tif"]) == ["a.png", "a.tif"]
