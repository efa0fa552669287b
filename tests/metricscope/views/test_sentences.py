"""What Outline vs count and Present say must be true of the data."""

import numpy as np

from metrics_core.policy import NOTHING
from metricscope.project.project import Dataset, Project
from metricscope.project.settings import LabelSettings, Settings
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.sources import collect
from metricscope.views.counts import plain_sentence
from metricscope.views.lineup import Lineup
from metricscope.views.outlines import Outlines, verdict
from metricscope.views.presentation import Briefing, pitch, whole_pitch
from metricscope.views.subject import Subject
from tests.support.decide_studies import label_study, scored_rows
from tests.support.mask_files import disc, files, study_of


def briefing(study, settings):
    return Briefing.of(study, study.models[0], Project(Dataset(Inputs({})), settings))


def test_models_are_compared_only_on_the_images_that_they_share(data):
    maps = collect([data / "nuclei/outlines"])
    models = {"all": maps, "some": maps[:20]}
    study = load_study(Inputs(models, truth=collect([data / "nuclei/truth"])))
    whole, part = Lineup(study, study.models, "foreground", Settings(), False).outlines
    assert whole.best == part.best
    assert whole.best.mistakes == 438
    assert "20 images" in verdict([whole, part])
    assert "better" not in verdict([whole, part])


def test_no_threshold_is_called_best_if_flagging_nothing_beats_it(data):
    truth, found = (
        collect([data / f"voc100/{name}_coco.json"]) for name in ("truth", "detections")
    )
    study = load_study(Inputs({"m": found}, truth=truth))
    chair = Outlines(study, "m", "chair")
    assert (chair.best.count_threshold, chair.best.mistakes) == (NOTHING, 15)
    assert "flagging nothing" in verdict([chair])
    assert not any("image" in line for line in briefing(study, Settings()).worst if " cat " in line)
    provisional = pitch(Subject(study, "m", "cat", Settings()))
    assert "provisional" in provisional.benefit
    assert "mistakes" not in provisional.benefit


def test_a_label_that_is_never_found_is_the_worst_and_the_dearest_comes_first():
    truth, scores = scored_rows(gap=6)
    study = label_study(
        dict.fromkeys(("a", "bicycle", "dear"), truth),
        {"m": {"a": scores, "bicycle": scores * 0, "dear": scored_rows(gap=3)[1]}},
    )
    settings = Settings(labels={"dear": LabelSettings(cost_fp=50, cost_fn=50)})
    said = briefing(study, settings)
    assert said.labels == ["dear", "bicycle", "a"]
    assert "bicycle (0%)" in said.worst[0]
    assert "2 of the 3 labels" in whole_pitch(study, "m", settings).action
    assert "not been shown" in pitch(Subject(study, "m", "bicycle", settings)).benefit
    assert said.moved


def test_one_object_is_not_called_objects():
    study = study_of([disc().astype(np.uint8) * 255], files([disc() * 0.9], ".npy"))
    words = plain_sentence(Subject(study, "m", "foreground", Settings()))["text"]
    assert " object: you catch " in words
