"""The figures in the reference data's README, through the command line."""

import shutil

import pytest

from tests.support.command import evaluated


def only_model(truth, pred, *words):
    (model,) = evaluated("--truth", truth, "--pred", pred, *words)["models"].values()
    return model


def totals(model):
    return [sum(each[key] for each in model["labels"].values()) for key in ("tp", "fp", "fn")]


@pytest.mark.parametrize(
    ("truth", "name", "threshold", "pixels", "iou", "objects", "mae"),
    [
        ("truth", "outlines", 0.5, [1501128, 288773, 243318], 0.7383, [2984, 2246, 1632], 30.8),
        ("truth", "outlines", 0.9, [956420, 32804, 788026], 0.5381, [3425, 2808, 1587], 21.523),
        ("truth", "centres", 0.3, [290700, 15755, 1453746], 0.1652, [3807, 2988, 15], 18.446),
        ("truth_rle.csv", "centres", 0.5, [128026, 2532, 1616420], 0.0733, [2907, 2541, 0], 22.138),
    ],
)
def test_nuclei(data, truth, name, threshold, pixels, iou, objects, mae):
    model = only_model(data / "nuclei" / truth, data / "nuclei" / name, "--threshold", threshold)
    figures = model["labels"]["foreground"]
    counted = figures["objects"]
    assert totals(model) == pixels
    assert figures["iou"] == pytest.approx(iou, abs=5e-5)
    assert figures["ap"] == pytest.approx(
        {"outlines": 0.931729, "centres": 0.816834}[name], abs=5e-7
    )
    assert [counted[key] for key in ("true", "predicted", "found", "outlined")] == [4152, *objects]
    assert counted["count_mae"] == pytest.approx(mae, abs=5e-4)


def test_ecg(data):
    published = {
        "1dAVb": (0.124, 0.897),
        "RBBB": (0.07, 0.944),
        "LBBB": (0.05, 1.0),
        "SB": (0.278, 0.882),
        "AF": (0.390, 0.870),
        "ST": (0.174, 0.960),
    }
    models = evaluated(
        *("--truth", data / "ecg/truth.csv", "--meta", data / "ecg/attributes.csv"),
        *("--pred", data / "ecg/model_1.npy", "--pred", data / "ecg/model_2.npy"),
        *(f"--threshold={label}={threshold}" for label, (threshold, _) in published.items()),
    )["models"]
    assert [model["map"] for model in models.values()] == pytest.approx(
        [0.944134, 0.945515], abs=5e-7
    )
    f1 = {label: each["f1"] for label, each in models["model_1"]["labels"].items()}
    assert f1 == pytest.approx({label: value for label, (_, value) in published.items()}, abs=5e-4)


@pytest.mark.parametrize(
    ("name", "mean_ap", "counts"),
    [("words", 0.908155, [3106, 186, 1556]), ("characters", 0.914810, [3416, 213, 1246])],
)
def test_banking(data, name, mean_ap, counts):
    model = only_model(data / "banking/truth.csv", data / f"banking/{name}.csv")
    assert (len(model["labels"]), totals(model)) == (48, counts)
    assert model["map"] == pytest.approx(mean_ap, abs=5e-7)


@pytest.mark.parametrize(("shape", "ap", "ap50"), [("bbox", 0.505, 0.697), ("segm", 0.320, 0.562)])
def test_coco100(data, shape, ap, ap50):
    coco = only_model(
        data / "coco100/instances_val2014_100.json",
        data / f"coco100/instances_val2014_fake{shape}100_results.json",
    )["coco"]
    assert [coco["ap"], coco["ap50"]] == pytest.approx([ap, ap50], abs=5e-4)


def test_voc100(data):
    model = only_model(data / "voc100/truth_coco.json", data / "voc100/detections_coco.json")
    assert [model["coco"]["ap"], model["coco"]["ap50"]] == pytest.approx(
        [0.346958, 0.610030], abs=5e-7
    )
    assert totals(model) == [179, 183, 94]


def test_voc100_from_a_zip_of_xml_and_a_yolo_folder(data, tmp_path):
    truth = shutil.make_archive(tmp_path / "truth", "zip", data / "voc100", "truth_voc")
    model = only_model(truth, data / "voc100/detections_yolo", "--names", data / "voc100/voc.names")
    assert totals(model) == [179, 183, 94]
