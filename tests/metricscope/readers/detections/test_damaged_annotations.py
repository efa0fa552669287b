import contextlib
import copy
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metricscope.errors import InputError
from metricscope.readers.detections import study, text
from metricscope.readers.detections.formats import is_annotation, is_scored_detections
from metricscope.readers.detections.shape_masks import read_shape_masks
from metricscope.readers.reading import Reading
from tests.support.detections import (
    HEIGHT,
    WIDTH,
    as_coco,
    as_cvat,
    as_kaggle,
    as_label_studio,
    as_labelme,
    as_named_lines,
    as_open_images,
    as_voc,
    as_yolo,
    box,
    data_set,
    files,
    load,
)

A = (2, 2, 10, 10)
OUTLINED = box(A, segmentation=[[2, 2, 12, 2, 12, 12]], score=0.5)
SAMPLE = data_set([OUTLINED, box((20, 2, 10, 10), score=0.25)])
MASKS = [
    box(A, segmentation={"size": [HEIGHT, WIDTH], "counts": counts}, score=0.5)
    for counts in ([100, 20, 2952], "T3d0Xl2")
]
WRITERS = [as_coco, as_yolo, as_voc, as_labelme, as_kaggle]
WRITERS += [as_cvat, as_label_studio, as_open_images, as_named_lines]
TEXTS = [write(SAMPLE) for write in WRITERS] + [
    {"r.json": MASKS},
    as_yolo(SAMPLE, names=False) | {"data.yaml": "names:\n  0: lemon\n"},
]
DOCUMENTS = [data_set([OUTLINED, *MASKS]), MASKS, as_labelme(SAMPLE)["tree1.json"]]
DOCUMENTS += [as_label_studio(SAMPLE)["tasks.json"]]
ODD_VALUES = [None, True, -1, 0, 0.5, 1e300, 2**70, float("nan"), "", "x", "\ud800", [], [[]], {}]
ODD_VALUES += [[1, 2, 3], [[1, 2], [3]], {"a": 1}, ["x"] * 4, [None] * 6, [0, 0], 10**400]


def use_in_every_role(contents):
    """Whatever loads must also give its figures and pictures."""
    is_annotation(files(contents))
    with contextlib.suppress(InputError):
        is_scored_detections(files(contents))
        masks = read_shape_masks(files(contents), Reading(), "truth")
        for image in masks.images.values():
            assert image.instances(masks.classes[0], (8, 6)).shape == (6, 8)
    for sides in ((contents, as_coco(SAMPLE)), (as_coco(SAMPLE), contents)):
        with contextlib.suppress(InputError):
            loaded, reading = load(*sides)
            label = loaded.labels[0]
            assert not loaded.coco("m")["ap"] > 1
            loaded.scene("m", label, 0, loaded.image_sweeps("m", label).thresholds)
            json.dumps([*reading.notes, *loaded.labels], ensure_ascii=False).encode()


def test_the_samples_load_before_they_are_damaged():
    for contents in [*TEXTS, *({"tree1.json": document} for document in DOCUMENTS)]:
        assert len(load(as_coco(SAMPLE), contents)[0].detectors["m"].objects) >= 2


@settings(max_examples=200)
@given(st.integers(0, 2**32))
def test_damaged_bytes_raise_only_input_errors(seed):
    rng = np.random.default_rng(seed)
    contents = {file.name: file.read() for file in files(TEXTS[rng.integers(len(TEXTS))])}
    name = list(contents)[rng.integers(len(contents))]
    start = rng.integers(len(contents[name]))
    patches = [b"", rng.bytes(2), b"-", b"9", b"e99", b"99999", b"\0", b"\n", b" ", b","]
    rest = contents[name][start + rng.choice([0, 0, 1, 1, 5, 10_000]) :]
    contents[name] = contents[name][:start] + patches[rng.integers(len(patches))] + rest
    use_in_every_role(contents)


def slots(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from slots(node[key])


@settings(max_examples=300)
@given(st.integers(0, 2**32))
def test_json_values_of_the_wrong_kind_raise_only_input_errors(seed):
    rng = np.random.default_rng(seed)
    document = copy.deepcopy(DOCUMENTS[rng.integers(len(DOCUMENTS))])
    every = list(slots(document))
    node, key = every[rng.integers(len(every))]
    node[key] = ODD_VALUES[rng.integers(len(ODD_VALUES))]
    use_in_every_role({"tree1.json": document})


def with_mask(counts, size=(HEIGHT, WIDTH)):
    return as_coco(data_set([box(A, segmentation={"size": size, "counts": counts})]))


def with_polygon(points):
    return as_coco(data_set([box(A, segmentation=[points])]))


def kaggle(runs, side=4):
    return {"t.csv": f"ImageId,EncodedPixels,Width,Height\ntree1,{runs},{side},{side}\n"}


HUGE = {"id": 1, "file_name": "tree1.jpg", "width": 10**6, "height": 10**6}
ENTITY = '<!DOCTYPE annotation [<!ENTITY fruit "lemon">]><annotation>&fruit;</annotation>'


FIRST = "set.json", "entry 1 of annotations"
CUT_SHORT = json.dumps(SAMPLE)[:-9]
PYTHON_TAG = "names: !!python/object/apply:list [[a]]"


@pytest.mark.parametrize(
    ("truth", "where", "keyword"),
    [
        ({"t.json": CUT_SHORT}, ("t.json", f"line 1, column {len(CUT_SHORT) + 1}"), "JSON"),
        ({"t.json": "[" * 100_000}, ("t.json", ""), "JSON"),
        (as_coco({**SAMPLE, "images": [HUGE]}), ("set.json", ""), "1,000,000 x 1,000,000"),
        (as_coco(data_set([box(A), box(A, 7)])), ("set.json", "entry 2 of annotations"), "id 7"),
        (as_coco(data_set([box((5, 5, -2, 2))])), FIRST, "negative"),
        (as_coco(data_set([box((5, 5, 1e12, 2))])), ("set.json", "image tree1.jpg"), "limit"),
        (with_mask([0, 5], (10**6, 10**6)), ("set.json", ""), "limit"),
        (with_mask([0, 5000]), FIRST, "64 x 48"),
        (with_mask([-1, 3073]), FIRST, "counts"),
        (with_mask("~~~~~~~~~~~~~~~~é"), FIRST, "counts"),
        (with_mask("T3d0"), FIRST, "short"),
        (with_mask([0, 16], (4, 4)), FIRST, "4 x 4"),
        (with_polygon([0, 0, 1e9, 0, 5, 5]), FIRST, "coordinate"),
        (with_polygon([0, 0, 9e5, 9e5] * 10), FIRST, "edge"),
        (with_polygon([0, 0, 5, 0, 5]), FIRST, "without a y"),
        ({"tree1.xml": ENTITY}, ("tree1.xml", ""), "entities"),
        ({"tree1.xml": "<annotation><object>"}, ("tree1.xml", ""), "valid XML"),
        ({"tree1.xml": "<annotation><object/></annotation>"}, ("tree1.xml", "object 1"), "xmin"),
        ({"tree1.txt": "0 0.5 0.5 0.1 0.1\n0 120 80 30 30"}, ("tree1.txt", "line 2"), "120"),
        ({"tree1.txt": "0 0.5 nan 0.1 0.1"}, ("tree1.txt", "line 1"), "'nan'"),
        (TEXTS[-1] | {"data.yaml": PYTHON_TAG}, ("data.yaml", ""), "class 0"),
        (kaggle("1 2 5"), ("t.csv", "data row 1"), "length"),
        (kaggle("0 2"), ("t.csv", "data row 1"), "from 1"),
        (kaggle("10 8"), ("t.csv", "image tree1"), "4 x 4"),
        (kaggle("1 2", 10**6), ("t.csv", ""), "limit"),
        ({"tree1.png": b""}, ("tree1.png", ""), "no annotations"),
    ],
)
def test_faults_are_named(truth, where, keyword):
    with pytest.raises(InputError) as caught:
        load(truth, as_coco(SAMPLE))
    assert (caught.value.file, caught.value.place) == where
    assert keyword in caught.value.cause


@pytest.mark.parametrize(
    ("module", "limit"), [(text, "MAX_ANNOTATION_BYTES"), (study, "MAX_PAIRS")]
)
def test_limits(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(InputError, match="limit"):
        load(as_coco(SAMPLE), as_coco(SAMPLE))
