import json

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from metricscope.errors import InputError
from metricscope.readers.detections.formats import is_annotation, is_scored_detections
from metricscope.readers.detections.shape_masks import read_shape_masks
from metricscope.readers.detections.study import read_detection_study
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.reading import Reading
from metricscope.readers.sources import collect
from tests.support.detections import pycocotools_evaluation, totals

VOC_TRUTHS = ["truth_coco.json", "truth_voc", "truth_yolo"]


def read(truth, predictions, names=(), choices=None):
    inputs = Inputs({"m": predictions}, truth, names=names)
    reading = Reading(choices or {})
    study = read_detection_study(inputs, reading)
    assert not reading.warnings
    return study


def uploaded(path):
    """Uploads may be kept on disk too, but are not marked as local."""
    return tuple(InputFile(file.name, file.location) for file in collect([path]))


def assert_voc_figures(study):
    assert (len(study.ids), len(study.labels)) == (100, 20)
    assert (study.coco("m")["ap"], study.coco("m")["ap50"]) == pytest.approx(
        (0.346958, 0.61003), abs=5e-7
    )
    assert totals(study) == (179, 183, 94)


@pytest.mark.parametrize(("kind", "published"), [("bbox", (0.505, 0.697)), ("segm", (0.32, 0.562))])
def test_coco100(data, kind, published):
    truth = data / "coco100/instances_val2014_100.json"
    results = data / f"coco100/instances_val2014_fake{kind}100_results.json"
    scores = read(collect([truth]), collect([results])).coco("m")
    assert (scores["ap"], scores["ap50"]) == pytest.approx(published, abs=5e-4)
    oracle = pycocotools_evaluation(*(json.loads(p.read_text()) for p in (truth, results)), kind)
    assert (scores["ap"], scores["ap50"], scores["ap75"]) == pytest.approx(
        oracle.stats[:3], abs=1e-12
    )


@pytest.mark.parametrize("truth", [*VOC_TRUTHS, "truth_yolo/obj_train_data"])
@pytest.mark.parametrize("predictions", ["detections_coco.json", "detections_yolo"])
def test_voc100_in_every_mix_of_formats(data, truth, predictions):
    assert_voc_figures(read(*(collect([data / "voc100" / name]) for name in (truth, predictions))))


@pytest.mark.parametrize("truth", VOC_TRUTHS)
def test_voc100_uploaded_with_its_names_file(data, truth):
    names = (truth, "detections_yolo", "voc.names")
    assert_voc_figures(read(*(uploaded(data / "voc100" / name) for name in names)))


@pytest.mark.parametrize("truth", ["truth_coco.json", "truth_yolo"])
def test_voc100_uploaded_without_names_asks_and_never_looks_on_disk(data, truth):
    sides = [uploaded(data / "voc100" / name) for name in (truth, "detections_yolo")]
    with pytest.raises(InputError, match=r"--class-names m=alphabetical") as caught:
        read(*sides)
    question = caught.value.question
    assert not any("voc.names" in option for option in question.among)
    assert_voc_figures(read(*sides, choices={question.key: "alphabetical"}))


def test_voc100_with_the_wrong_names_file_asks(data):
    names = ("truth_voc", "detections_yolo", "truth_yolo/obj.names")
    sides = [uploaded(data / "voc100" / name) for name in names]
    with pytest.raises(InputError, match="fits far better") as caught:
        read(*sides)
    question = caught.value.question
    assert_voc_figures(read(*sides, choices={question.key: question.answers[0][0]}))


def test_the_nuclei_runs_equal_the_label_images(data):
    masks = read_shape_masks(collect([data / "nuclei/truth_rle.csv"]), Reading(), "truth")
    assert (masks.classes, len(masks.images)) == (("foreground",), 65)
    for name, image in masks.images.items():
        expected = np.array(Image.open(data / f"nuclei/truth/{name}.png"))
        assert np.array_equal(image.instances("foreground"), expected)


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")
def test_coco100_people_cover_the_pixels_that_pycocotools_draws(data):
    path = data / "coco100/instances_val2014_100.json"
    masks, oracle = read_shape_masks(collect([path]), Reading(), "truth"), COCO(path)
    for key in oracle.getImgIds(catIds=1):
        image = masks.images[oracle.imgs[key]["file_name"]]
        for crowd, drawn in enumerate([image.instances("person") > 0, image.crowd("person")]):
            people = oracle.loadAnns(oracle.getAnnIds(key, 1, iscrowd=crowd))
            if people:
                assert np.array_equal(drawn, np.any([oracle.annToMask(p) for p in people], axis=0))
            else:
                assert drawn is None


@pytest.mark.parametrize(
    ("path", "annotation", "scored"),
    [
        ("coco100/instances_val2014_100.json", True, False),
        ("coco100/instances_val2014_fakesegm100_results.json", True, True),
        ("nuclei/truth_rle.csv", True, False),
        ("voc100/truth_voc", True, True),
        ("voc100/detections_yolo", True, True),
        ("nuclei/truth", False, False),
        ("banking", False, False),
        ("ecg", False, False),
    ],
)
def test_recognising_the_files(data, path, annotation, scored):
    files = collect([data / path])
    assert (is_annotation(files), is_scored_detections(files)) == (annotation, scored)
