import numpy as np
import pytest

from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from tests.support.mask_files import file, guessed, noted


def photos(*names):
    """Each is as bright as its place in the list."""
    return tuple(file(name, np.full((4, 4), at, np.uint8)) for at, name in enumerate(names))


def loaded(table, images, **choices):
    return load_study(Inputs({"m": (file("m.csv", table),)}, images=images, choices=choices))


def shown(study):
    each = (study.photo(row) for row in range(len(study.ids)))
    return [None if photo is None else int(photo[0, 0, 0]) for photo in each]


def test_photos_are_paired_by_id_and_what_is_left_over_is_noted():
    table = "id,label,score\nb,1,0.9\na,0,0.2\nc,1,0.4\n"
    study = loaded(table, photos("cats/a.png", "dogs/B.png", "z.png"))
    assert shown(study) == [1, 0, None]
    assert noted(study, "no photo", "1 row")
    assert noted(study, "No row", "z.png")


def test_a_column_of_file_names_goes_before_ids_that_match_by_chance():
    table = "id,file,label,score\n1,x/2.png,1,0.9\n2,x/1.png,0,0.2\n3,x/1.png,0,0.3\n"
    study = loaded(table, photos("1.png", "2.png"))
    assert (guessed(study, "photo-column"), shown(study)) == ("file", [1, 0, 0])
    chosen = loaded(table, photos("1.png", "2.png"), **{"photo-column": "(id)"})
    assert shown(chosen) == [0, 1, None]


def test_photos_numbered_from_0_are_not_paired_with_rows_numbered_from_1():
    study = loaded("label,score\n1,0.9\n0,0.2\n1,0.4\n", photos("0.png", "1.png", "2.png"))
    assert study.row_photos is None
    assert noted(study, "photos", "not used")


def test_a_column_of_numbers_names_photos_only_if_it_is_chosen():
    table, images = "id,shot,label,score\na,8,1,0.9\nb,7,0,0.2\n", photos("007.png", "008.png")
    assert loaded(table, images).row_photos is None
    assert shown(loaded(table, images, **{"photo-column": "shot"})) == [1, 0]


@pytest.mark.parametrize("shape", [(3,), (3, 2)])
def test_arrays_with_a_photo_for_each_row_are_not_taken_for_masks(shape):
    truth, scores = np.resize([1, 0, 0, 1], shape), np.resize([0.9, 0.2, 0.4, 0.7], shape)
    inputs = Inputs(
        {"m": (file("m.npy", scores),)},
        (file("truth.npy", truth),),
        images=photos("a.png", "b.png", "c.png"),
        meta=(file("meta.csv", "picture\nc.png\na.png\nb.png\n"),),
    )
    assert shown(load_study(inputs)) == [2, 0, 1]
