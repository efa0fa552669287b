"""The quick reader of COCO results gives what the full one does, or leaves the file to it."""

import json

import numpy as np
import pytest

from metricscope.errors import InputError
from metricscope.readers.detections.coco import read_coco
from metricscope.readers.detections.coco_results import plain_results
from metricscope.readers.sources import collect

GOOD = {"image_id": 7, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}


def written(path, text):
    path.write_text(text)
    return collect([path])[0]


@pytest.mark.parametrize("name", ["results.json", "predictions.json"])
@pytest.mark.parametrize("indent", [None, 2])
def test_plain_results_read_as_they_do_with_a_field_more(tmp_path, name, indent):
    random = np.random.default_rng(0)
    rows = [GOOD] + [
        {
            "score": random.normal() ** 9,
            "bbox": random.uniform(0, 500, 4).tolist(),
            "image_id": int(random.integers(-3, 30)) * 10**17 + 1,
            "category_id": int(random.integers(9)),
        }
        for _ in range(200)
    ]
    file = written(tmp_path / name, json.dumps(rows, indent=indent))
    assert plain_results(file) is not None
    quick = read_coco(file)
    file = written(tmp_path / name, json.dumps([row | {"id": 1} for row in rows]))
    assert plain_results(file) is None
    np.testing.assert_equal(vars(quick), vars(read_coco(file)))


@pytest.mark.parametrize(
    "fault",
    [
        {"image_id": None},
        {"bbox": [1, 2, 3]},
        {"bbox": [1, 2, 3, None]},
        {"bbox": [1, 2, -3, 4]},
        {"bbox": [1, 2, 3, float("nan")]},
        {"score": float("inf")},
        {"score": "high"},
    ],
)
def test_a_fault_is_named_with_its_entry(tmp_path, fault):
    with pytest.raises(InputError, match="entry 2 of"):
        read_coco(written(tmp_path / "results.json", json.dumps([GOOD, GOOD | fault])))


@pytest.mark.parametrize("text", ["[]", "[null]", "[ROW", "[ROW][ROW]", '[ROW]}{"rows":[ROW]'])
def test_what_is_not_one_list_of_results_is_left_to_the_full_reader(tmp_path, text):
    file = written(tmp_path / "results.json", text.replace("ROW", json.dumps(GOOD)))
    assert plain_results(file) is None
