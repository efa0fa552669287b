import io

import numpy as np
import pytest
from PIL import Image

from metrics_core.policy import Policy
from metricscope.audit.factors import worst_spot
from metricscope.audit.run import audit
from metricscope.examples.loaded import loaded_example


def audited(name, model, with_live=True):
    loaded = loaded_example(name)
    live = loaded.project.live_sample(loaded.study, model) if with_live else None
    return audit(loaded.study, model, loaded.example.settings, live)


def test_the_better_average_loses_the_truck_in_the_fog():
    study = loaded_example("fog").study
    fog = (study.meta["mile"] == 100).to_numpy()

    def iou(model, label, images=slice(None)):
        return study.item_counts(model, label, Policy(0.5), "pixels").take(images).total().iou

    sharp, steady = (np.mean([iou(model, each) for each in study.labels]) for model in study.models)
    assert sharp > steady + 0.03
    assert iou("Sharp", "truck", fog) < 0.05
    assert iou("Steady", "truck", fog) > 0.7


def test_the_audit_names_the_fog():
    sharp, steady = audited("fog", "Sharp"), audited("fog", "Steady")
    worst = sharp.findings[0]
    assert (worst.check, worst.label) == ("incident", "truck")
    assert (worst.column, worst.level) == ("visibility", "35")
    assert worst_spot(sharp.findings) == worst
    assert "mile 100" in worst.headline
    assert (sharp.rating.band, steady.rating.band) == ("Poor", "Good")
    assert "coverage" not in [factor.key for factor in sharp.rating.factors]


def test_fog_whitens_the_picture():
    photos = loaded_example("fog").example.inputs.images
    clear, foggy = (np.asarray(Image.open(io.BytesIO(photos[at].read()))) for at in (0, -1))
    assert foggy.mean() > clear.mean() + 50


@pytest.mark.parametrize("with_live", [True, False])
def test_the_audit_names_the_weekday_behind_a_near_perfect_ap(with_live):
    study, result = loaded_example("weekday").study, audited("weekday", "Email model", with_live)
    assert study.mean_average_precision("Email model") > 0.98
    assert list(study.meta.columns) == ["subject", "received"]
    assert {(each.check, each.status, each.label, each.level) for each in result.findings[:2]} == {
        ("shortcut", "flagged", "Urgent", "Monday"),
        ("shortcut", "flagged", "Auto Generated", "Friday"),
    }
    worst = result.findings[0]
    assert (worst.label, worst.status) == ("Urgent", "flagged")
    assert result.rating.band == "Poor"


def test_the_sound_mailbox_model_is_good_and_the_one_that_never_says_urgent_is_not():
    sound = audited("mailbox", "Trained model")
    assert sound.rating.score >= 70
    assert [each for each in sound.findings if each.status == "flagged"] == []
    assert audited("mailbox", "Never urgent").rating.band == "Poor"
