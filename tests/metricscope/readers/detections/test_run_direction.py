"""Kaggle's runs show their direction once another file gives the images' size."""

import numpy as np
import pytest

from tests.support.mask_files import file, guessed, run_table, study_of

MASK = np.zeros((40, 56), dtype=bool)
MASK[4:24, 30:48] = True


def with_columns(order, names, values):
    header, row = run_table([MASK], order)[0].read().decode().splitlines()
    return [file("runs.csv", f"{header}{names}\n{row}{values}")]


@pytest.mark.parametrize(("order", "direction"), [("F", "columns"), ("C", "rows")])
@pytest.mark.parametrize("unsized", ["truth", "m"])
def test_runs_with_no_stated_size(order, direction, unsized):
    size = ",Width,Height", ",56,40"
    true, own = (("", ""), size) if unsized == "truth" else (size, ("", ""))
    truth = with_columns(order, *true)
    found = with_columns(order, f"{own[0]},Score", f"{own[1]},0.9")
    study = study_of(truth, found, {"kind": "detections"})
    assert guessed(study, f"rle-order:{unsized}") == direction
    assert study.truth.boxes.tolist() == [[30, 4, 18, 20]]
    assert study.mean_average_precision("m") == pytest.approx(1)
