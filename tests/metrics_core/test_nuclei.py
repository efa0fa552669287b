"""Real images, against figures that scikit-learn and scikit-image gave."""

import numpy as np
import pytest
from PIL import Image

from metrics_core import ObjectRules, match_objects, object_sweep, pixel_sweep
from metrics_core.objects import match_ids, sweep_levels
from metrics_core.regions import instance_ids


def load(data, model):
    folder = data / "nuclei"
    return [
        (np.array(Image.open(path)), np.array(Image.open(folder / model / path.name)))
        for path in sorted((folder / "truth").glob("*.png"))
    ]


@pytest.mark.parametrize(
    ("model", "threshold", "pixels", "objects", "count_mae", "ap"),
    [
        ("outlines", 0.5, (1_501_128, 288_773, 243_318), (2984, 2246, 1632), 30.800, 0.931729),
        ("outlines", 0.9, (956_420, 32_804, 788_026), (3425, 2808, 1587), 21.523, 0.931729),
        ("centres", 0.3, (290_700, 15_755, 1_453_746), (3807, 2988, 15), 18.446, 0.816834),
        ("centres", 0.5, (128_026, 2_532, 1_616_420), (2907, 2541, 0), 22.138, 0.816834),
    ],
)
def test_known_figures(data, model, threshold, pixels, objects, count_mae, ap):
    images = load(data, model)
    pooled = pixel_sweep(*(np.concatenate(maps, axis=None) for maps in zip(*images, strict=True)))
    counts = pooled.at(threshold)
    assert (counts.tp, counts.fp, counts.fn) == pixels
    assert round(pooled.average_precision, 6) == ap

    each = [object_sweep(*image).at(threshold) for image in images]
    assert each == [match_objects(truth, scores / 255 >= threshold) for truth, scores in images]
    totals = np.sum([(c.true, c.predicted, c.found, c.outlined) for c in each], axis=0)
    assert tuple(totals) == (4152, *objects)
    assert round(np.mean([abs(c.count_error) for c in each]), 3) == count_mae


def test_why_the_count_is_off(data):
    rules, each = ObjectRules(), []
    for truth, scores in load(data, "outlines"):
        true = instance_ids(truth, keep_ids=True, rules=rules)
        hard = match_ids(*true, *instance_ids(scores >= 128, keep_ids=False, rules=rules), rules)
        swept = sweep_levels(*true, scores.astype(np.uint16) + 1, 256, rules)
        assert {name: curve[128] for name, curve in vars(swept).items()} == vars(hard)
        each.append((hard.merged, hard.split, hard.iou_sum))
    merged, split, iou_sum = np.sum(each, axis=0)
    assert (merged, split, round(2 * iou_sum / (4152 + 2984), 5)) == (1743, 145, 0.36157)
