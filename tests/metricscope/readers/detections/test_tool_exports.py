import numpy as np
import pytest

from metrics_core.policy import Policy
from metricscope.errors import InputError
from metricscope.readers.detections.shape_masks import read_shape_masks
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.reading import Reading
from tests.support.detections import (
    HEIGHT,
    WIDTH,
    as_coco,
    as_cvat,
    as_label_studio,
    as_named_lines,
    as_open_images,
    as_voc,
    as_yolo,
    box,
    data_set,
    files,
    load,
    orchard,
    png,
    scored,
    totals,
)

TRUTH = orchard(np.random.default_rng(1), classes=("sweet lime", "apple", "fig"))
PERFECT = (len(TRUTH["annotations"]), 0, 0)
SIZE = {"original_width": WIDTH, "original_height": HEIGHT}
ELL = np.zeros((HEIGHT, WIDTH), dtype=bool)
ELL[6, 4:7] = ELL[7, 4] = True


def study_of(truth, found, **choices):
    return load_study(Inputs({"m": files(found)}, files(truth), choices=choices))


def drawn(contents):
    (image,) = read_shape_masks(files(contents), Reading(), "truth").images.values()
    return image.instances("lemon") > 0


def extent(mask):
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def cvat(shapes):
    image = f'<image name="a.png" width="{WIDTH}" height="{HEIGHT}">{shapes}</image>'
    return {"annotations.xml": f"<annotations>{image}</annotations>"}


def task(*values, name="a.png", role="annotations", **more):
    results = [{"to_name": "image", **SIZE, "value": value} for value in values]
    return {"data": {"image": name}, role: [{"result": results, **more}]}


def percent_box(x, y, width, height, **more):
    shares = np.divide((x, y, width, height), (WIDTH, HEIGHT) * 2) * 100
    value = dict(zip(("x", "y", "width", "height"), shares.tolist(), strict=True))
    return value | {"rectanglelabels": ["lemon"], **more}


@pytest.mark.parametrize("write", [as_cvat, as_label_studio, as_open_images, as_named_lines])
def test_each_is_recognised_as_truth_and_as_predictions(write):
    for sides in ((write, write), (write, as_coco), (as_voc, write)):
        study = study_of(sides[0](TRUTH), sides[1](scored(TRUTH, 0.75)))
        assert (study.kind, study.warnings) == ("detections", ())
        assert (totals(study, 0.75), totals(study, 0.8)[0]) == (PERFECT, 0)


@pytest.mark.parametrize("layout", ["xyxy", "xywh"])
@pytest.mark.parametrize("column", ["second", "last"])
def test_named_lines_show_their_layout(layout, column):
    study = study_of(as_voc(TRUTH), as_named_lines(scored(TRUTH), layout, column))
    assert (totals(study), totals(study, 0.95)[0]) == (PERFECT, 0)


def test_a_named_line_may_be_difficult_or_faulty():
    truth = {"a.txt": "dog 20 10 120 90\ndog 200 10 220 90 difficult"}
    study = study_of(truth, {"a.txt": "dog 0.9 20 10 120 90"}, difficult="ignore")
    assert totals(study) == (1, 0, 0)
    with pytest.raises(InputError, match=r"line 2.*3 values"):
        load(truth, {"a.txt": "dog 0.9 20 10 120 90\ndog 1 2 3"})


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ('<polygon label="lemon" points="4,6;14,6;14,26;4,26"/>', (4, 6, 14, 26)),
        (
            '<box label="lemon" xtl="10" ytl="18" xbr="30" ybr="22" rotation="90"/>',
            (18, 10, 22, 30),
        ),
        (
            '<ellipse label="lemon" cx="20" cy="20" rx="10" ry="6"/><tag label="x"/>',
            (10, 14, 30, 26),
        ),
    ],
)
def test_cvat_shapes(shape, expected):
    assert extent(drawn(cvat(shape))) == expected


def test_cvat_masks_are_masks():
    mask = cvat('<mask label="lemon" rle="0, 4, 2" left="4" top="6" width="3" height="2"/>')
    assert np.array_equal(drawn(mask), ELL)
    study = study_of(mask, {"a.png": png(colour=255)})
    assert (study.kind, study.counts("m", study.labels[0], Policy(), "pixels").tp) == ("masks", 4)


def test_cvat_tracks_give_every_frame_and_its_order_of_labels():
    corners = 'xtl="2" ytl="2" xbr="12" ybr="12"'
    video = (
        "<annotations><meta><task><size>3</size><labels><label><name>plum</name></label><label>"
        f"<name>fig</name></label></labels></task><original_size><width>{WIDTH}</width><height>"
        f'{HEIGHT}</height></original_size></meta><track label="fig"><box frame="0" {corners}/>'
        f'<box frame="1" outside="1" {corners}/></track></annotations>'
    )
    line = as_yolo(data_set([box((2, 2, 10, 10), 1, 2, score=0.9)]), names=False)["tree1.txt"]
    study = study_of({"a.xml": video}, {"frame_000000.txt": line, "frame_000002.txt": line})
    assert (len(study.ids), study.labels, totals(study)) == (3, ("fig",), (1, 1, 0))


def brush(mask):
    """Label Studio's bits: a header, then each run's flag, width of length, length and value."""
    values = np.repeat(mask.ravel() * 255, 4)
    runs = np.split(values, np.flatnonzero(np.diff(values)) + 1)
    bits = f"{len(values):032b}{7:05b}" + "".join(f"{size - 1:04b}" for size in (3, 4, 8, 16))
    for run in runs:
        listed = f"000{len(run) - 1:03b}" + f"{run[0]:08b}" * len(run)
        bits += listed if len(run) < 8 else f"111{len(run) - 1:016b}{run[0]:08b}"
    return np.packbits(np.array(list(bits), dtype=int)).tolist()


def test_label_studio_regions():
    assert np.array_equal(
        drawn({"t.json": [task({"rle": brush(ELL), "brushlabels": ["lemon"]})]}), ELL
    )
    polygon = {"points": [[25, 25], [50, 25], [50, 75], [25, 75]], "polygonlabels": ["lemon"]}
    ellipse = {"x": 50, "y": 50, "radiusX": 25, "radiusY": 25, "ellipselabels": ["lemon"]}
    for value, expected in [
        (polygon, (16, 12, 32, 36)),
        (ellipse, (16, 12, 48, 36)),
        (percent_box(20, 10, 20, 4, rotation=90), (16, 10, 20, 30)),
    ]:
        assert extent(drawn({"t.json": [task(value)]})) == expected
    outlined = {"t.json": [task(polygon)]}
    assert study_of(outlined, {"a.png": png(colour=255)}).kind == "masks"


def test_one_label_studio_export_holds_the_truth_and_two_models():
    right, wrong = percent_box(2, 2, 10, 10), percent_box(30, 2, 10, 10)
    both = task(right)
    both["annotations"] += task(wrong, was_cancelled=True)["annotations"]
    both["predictions"] = [
        *task(right, model_version="new", score=0.8)["annotations"],
        *task(wrong, model_version="old", score=0.8)["annotations"],
    ]
    undone = task(wrong, name="b.png", role="predictions", model_version="new", score=0.8)
    export = {"export.json": [both, undone]}
    with pytest.raises(InputError) as caught:
        study_of(export, export)
    assert caught.value.question.among == ("new", "old")
    assert totals(study_of(export, export, **{"annotation-file": "new"})) == (1, 0, 0)
    assert totals(study_of(export, export, **{"annotation-file": "old"})) == (0, 1, 1)


@pytest.mark.parametrize(
    "address",
    [
        "/data/upload/7/0a1b2c3d-tree1.jpg",
        "/data/local-files/?d=photos%2Ftree1.jpg",
        "https://example.com/tree1.jpg?signature=a/b",
    ],
)
def test_label_studio_addresses_name_their_images(address):
    found = as_coco(data_set([box((2, 2, 10, 10), score=0.9)]))
    brief = {"image": address, "bbox": [percent_box(2, 2, 10, 10, **SIZE)]}
    for tasks in ([task(percent_box(2, 2, 10, 10), name=address)], [brief]):
        assert totals(study_of({"t.json": tasks}, found)) == (1, 0, 0)


def test_an_open_images_group_is_a_crowd():
    truth = data_set([box((2, 2, 10, 10)), box((20, 0, 44, 48), iscrowd=1)])
    found = data_set([box((x, 2, 10, 10), score=0.9) for x in (2, 22, 40)])
    assert totals(study_of(as_open_images(truth), as_open_images(found))) == (1, 0, 0)


@pytest.mark.parametrize(
    ("truth", "place"),
    [
        (cvat('<box label="lemon" xtl="1"/>'), "image a.png"),
        (cvat('<mask label="l" rle="0, 9" left="4" top="6" width="3" height="2"/>'), "image a.png"),
        ({"t.json": [task({"rle": brush(ELL)[:-3], "brushlabels": ["lemon"]})]}, "task 1"),
        ({"t.csv": "ImageID,LabelName,XMin,XMax,YMin,YMax\na,b,0.5,0.2,0,1"}, "line 2"),
    ],
)
def test_faults_are_placed(truth, place):
    with pytest.raises(InputError) as caught:
        load(truth, as_coco(scored(TRUTH)))
    assert caught.value.place == place
