"""COCO results whose image ids count from another number than the truth's."""

import json

import numpy as np
import pytest

from tests.support.command import evaluated, run_command


@pytest.mark.parametrize(("ours", "theirs", "way"), [(0, 1, "-from-1"), (1, 0, "")])
def test_shifted_image_ids_are_asked_about(tmp_path, ours, theirs, way):
    corners = np.random.default_rng(0).integers(0, 180, (20, 2)).tolist()

    def boxes(start, **more):
        return [
            {"id": at, "image_id": at + start, "category_id": 1, "bbox": [x, y, 20, 20], **more}
            for at, (x, y) in enumerate(corners)
        ]

    images = [
        {"id": at + ours, "file_name": f"im{at}.jpg", "width": 200, "height": 200}
        for at in range(len(corners))
    ]
    truth = {"images": images, "categories": [{"id": 1, "name": "cat"}], "annotations": boxes(ours)}
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    (tmp_path / "m.json").write_text(json.dumps(boxes(theirs, score=0.9)))
    files = "--truth", tmp_path / "truth.json", "--pred", tmp_path / "m.json"
    asked = run_command("evaluate", *files)
    assert asked.code == 2
    assert f"--image-ids m=truth-order{way} " in asked.err
    assert evaluated(*files, "--image-ids", f"m=truth-order{way}")["models"]["m"]["map"] == 1
