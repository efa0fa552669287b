import numpy as np
import pytest

from metrics_core.policy import Policy
from metricscope.decide.calibration import calibration
from metricscope.decide.compare import compare
from metricscope.decide.recommendation import recommend
from metricscope.project.settings import Settings
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.sources import collect

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def load(truth, **models):
    return load_study(Inputs({n: collect([p]) for n, p in models.items()}, collect([truth])))


def squares(folder, images):
    """Two objects an image. `blob` covers both with one patch, and `dots` marks each."""
    for name in ("truth", "blob", "dots"):
        (folder / name).mkdir()
    truth, blob, dots = np.zeros((3, 12, 24))
    truth[2:10, 2:11] = truth[2:10, 12:21] = 1
    blob[2:10, 2:21], dots[5, [6, 16]], dots[0, 0] = 1, 0.8, 0.2
    for number in range(images):
        for name, mask in (("truth", truth > 0), ("blob", blob > 0), ("dots", dots)):
            np.save(folder / name / f"{number}.npy", mask)
    return load(folder / "truth", blob=folder / "blob", dots=folder / "dots")


def values(comparison):
    return {
        (ranking.measure.key, each.contender.name): each.value
        for ranking in comparison.rankings
        for each in ranking.standings
    }


def test_iou_and_the_count_rank_the_models_differently(tmp_path):
    study = squares(tmp_path, 12)
    comparison = compare(study, "foreground", Settings())
    found = values(comparison)
    assert found["iou", "blob"] == pytest.approx(144 / 152)
    assert found["iou", "Flag everything"] == found["ap", "Flag everything"] == 0.5
    assert [found["cost", name] for name in ("dots", "blob", "Flag nothing")] == [0, 12, 24]
    leaders = {each.measure.key: each.standings[0].contender.name for each in comparison.rankings}
    assert leaders == dict.fromkeys(("accuracy", "ap", "iou"), "blob") | dict.fromkeys(
        ("count_mae", "mistakes", "cost"), "dots"
    )
    assert any("blob ahead of dots" in sentence for sentence in comparison.verdicts())
    advice = recommend(study, "dots", "foreground", Settings())
    assert (advice.status, advice.needed) == ("provisional", 18)
    assert advice.threshold == pytest.approx(0.5, abs=0.01)


def test_one_image_cannot_validate_a_threshold(tmp_path):
    study = squares(tmp_path, 1)
    for unit in ("objects", "pixels"):
        assert (
            recommend(study, "dots", "foreground", Settings(unit=unit)).status == "not_enough_data"
        )
    assert study.rates("blob", "foreground", [0.5], "pixels").recall.limits()[0] < 0.1
    (verdict,) = compare(study, "foreground", Settings()).verdicts()
    assert "too few" in verdict


def test_detections_are_compared_and_calibrated(data):
    study = load(data / "voc100/truth_coco.json", m=data / "voc100/detections_coco.json")
    found = values(compare(study, None, Settings()))
    assert found["ap", "m"] == pytest.approx(study.mean_average_precision("m"))
    assert found["cost", "Flag nothing"] == pytest.approx(273)
    assert np.isnan(found["matched_iou", "Flag nothing"])
    _, bins = calibration(study, "m", "person")
    assert bins["count"].sum() == study.counts("m", "person", Policy(0)).predicted
    assert ((bins.low <= bins.share_true) & (bins.share_true <= bins.high)).all()
