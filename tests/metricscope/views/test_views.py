import json
import math

import numpy as np
import pytest
from skimage.measure import label

from metrics_core.policy import Policy
from metricscope.progress import watched_by
from metricscope.project.settings import Goal, LabelSettings, Settings
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.sources import collect
from metricscope.views.counts import daily
from metricscope.views.lineup import Lineup
from metricscope.views.mistakes import mistaken_rows
from metricscope.views.outline_view import outline_view
from metricscope.views.outlines import Outlines, verdict
from metricscope.views.presentation import pitch
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import plain_view, threshold_view
from tests.support.mask_files import file
from tests.support.subjects import noisy, subject_of


def panels(view):
    return [panel for row in json.loads(view.json)["rows"] for panel in row]


def test_every_count_in_the_view_is_that_of_its_stop():
    subject = noisy(default=LabelSettings(policy=Policy(0.123456789)))
    truth, scores = subject.study.pair("m", subject.label)
    view = threshold_view(subject)
    stops = np.array(json.loads(view.json)["sliders"][0]["stops"], dtype=float)
    shown = {tile["testId"]: tile["value"]["values"] for tile in panels(view)[1]["tiles"]}
    flagged = scores >= stops[:, None]
    assert 0.123456789 in stops
    assert shown["count-tp"] == [f"{n:,}" for n in (flagged & truth).sum(axis=1)]
    assert shown["count-tn"] == [f"{n:,}" for n in (~flagged & ~truth).sum(axis=1)]


def test_the_view_does_not_change_as_the_slider_moves():
    here, there = (noisy(default=LabelSettings(policy=Policy(at))) for at in (0.2, 0.7))
    assert here.view_key == there.view_key
    assert threshold_view(here).id == threshold_view(there).id
    assert here.view_key != noisy(volume=10.0).view_key


def test_the_marked_cost_is_the_lowest_there_is():
    subject = noisy(default=LabelSettings(cost_fn=9.0))
    truth, scores = subject.study.pair("m", subject.label)

    def cost(threshold):
        return np.sum((scores >= threshold) & ~truth) + 9 * np.sum((scores < threshold) & truth)

    assert cost(subject.cheapest) == min(map(cost, scores))
    assert subject_of([0, 0, 1], np.array([1, 0.9, 0.1])).cheapest == math.inf


def test_the_histogram_holds_every_row():
    subject = noisy()
    bars = panels(threshold_view(subject))[5]["figure"]["data"]
    truth, _ = subject.study.pair("m", subject.label)
    assert [sum(trace["y"]) for trace in bars] == [np.sum(truth), np.sum(~truth)]


def test_daily_counts_add_up_and_a_rare_miss_is_not_rounded_away():
    day = {name: each["values"] for name, each in daily(noisy(volume=133.0)).items()}
    whole = [
        row for row in zip(day["total"], day["tp"], day["fn"], strict=True) if "under 1" not in row
    ]
    assert all(int(total) == int(caught) + int(missed) for total, caught, missed in whole)
    misses = noisy().counts.fn
    assert all((text == "0") == (count == 0) for text, count in zip(day["fn"], misses, strict=True))


def test_leaving_a_guaranteed_target_is_said():
    subject = noisy(default=LabelSettings(goal=Goal("recall", 0.9)))
    control = json.loads(threshold_view(subject).json)["sliders"][0]
    for stop, warning in zip(control["stops"], control["warnings"], strict=True):
        assert ("no longer guaranteed" in warning) == (float(stop) > subject.advice.threshold)


@pytest.mark.parametrize("threshold", [0.5, math.inf, -math.inf, 1e9])
@pytest.mark.parametrize(
    ("truth", "scores"),
    [
        ([0, 0, 0], [0.1, 0.5, 0.9]),
        ([1, 1], [0.2, 0.7]),
        ([1, 0], [0.5, 0.5]),
        ([1, 0, 1], [1.0, 0.0, 0.0]),
        ([1, 0, 1], [250.0, -3.0, np.nan]),
    ],
)
def test_degenerate_data_still_gives_a_view_at_its_threshold(truth, scores, threshold):
    subject = subject_of(truth, np.array(scores), default=LabelSettings(policy=Policy(threshold)))
    for view in (threshold_view(subject), plain_view(subject)):
        assert threshold in map(float, json.loads(view.json)["sliders"][0]["stops"])
    assert pitch(subject).action


def test_the_surest_mistakes_come_first():
    subject = subject_of([0, 0, 0, 1, 1, 1, 1], np.array([0.6, 0.9, 0.1, 0.4, 0.2, 0.8, np.nan]))
    false_alarms, misses = mistaken_rows(subject, 5)
    assert (false_alarms.tolist(), misses.tolist()) == ([1, 0], [4, 3])


def two_squares():
    truth = np.zeros((12, 24), np.uint8)
    truth[2:10, 2:10] = truth[2:10, 12:20] = 1
    blob, dots = np.full((2, 12, 24), 0.01, np.float32)
    blob[2:10, 2:20], dots[5, [5, 15]] = 0.9, 0.7123
    return truth, blob, dots


def lineup_of(truth, settings=None, **models):
    predictions = {name: (file("a.npy", scores),) for name, scores in models.items()}
    study = load_study(Inputs(predictions, truth=(file("a.npy", truth),)))
    return Lineup(study, study.models, "foreground", settings or Settings(), share=True)


def test_the_verdict_says_whether_the_measures_agree():
    truth, blob, dots = two_squares()
    disagreeing = verdict(lineup_of(truth, blob=blob, dots=dots).outlines)
    assert "“blob” outlines better" in disagreeing
    assert (
        "“dots” counts better (0 objects missed or spurious against 1, which is too close"
        in disagreeing
    )
    assert "no model beats “right”" in verdict(lineup_of(truth, blob=blob, right=truth).outlines)


@pytest.mark.parametrize("threshold", [0.7123, 0.71231])
def test_a_threshold_off_the_grid_is_exact(threshold):
    truth, blob, dots = two_squares()
    settings = Settings(LabelSettings(policy=Policy(threshold)))
    lineup = lineup_of(truth, settings, blob=blob, dots=dots)
    expected = label(dots >= np.float32(threshold)).max()
    reports = []
    with watched_by(lambda *report: reports.append(report)):
        assert lineup.table()["predicted"].tolist() == [1, expected]
    assert reports[-1] == ("Counting again at this threshold", 1, 1)
    subject = Subject(lineup.study, "dots", "foreground", settings)
    assert subject.counts.predicted[subject.stops.values == threshold] == [expected]


def test_logits_and_probabilities_do_not_share_a_slider():
    truth, blob, dots = two_squares()
    lineup = lineup_of(truth, blob=blob, logits=np.log(dots / (1 - dots)), hard=truth)
    assert [control.models for control in lineup.controls] == [
        ("blob",),
        ("logits",),
        ("hard",),
    ]
    assert [panel["type"] for panel in panels(outline_view(lineup, 0))].count("scene") == 3


def test_a_handful_a_day_is_shown_with_decimals():
    subject = subject_of([1, 1, 1, 0], np.array([0.9, 0.8, 0.2, 0.1]), volume=3.0)
    stop = int(np.searchsorted(subject.stops.values, 0.5))
    day = [daily(subject)[name]["values"][stop] for name in ("total", "tp", "fn", "fp")]
    assert day == ["2.3", "1.5", "0.8", "0"]


def test_a_detectors_best_iou_does_not_rest_on_its_surest_box(data):
    files = [collect([data / f"voc100/{name}_coco.json"]) for name in ("detections", "truth")]
    study = load_study(Inputs({"m": files[0]}, truth=files[1]))
    most = study.counts("m", "person", Policy(-math.inf)).tp
    by_iou = Settings(LabelSettings(goal=Goal("iou")))
    advised = Subject(study, "m", "person", by_iou).advice.threshold
    for threshold in (Outlines(study, "m", "person").best.iou_threshold, advised):
        assert study.counts("m", "person", Policy(threshold)).tp >= 0.48 * most


def test_a_class_is_shown_on_an_image_that_has_it():
    masks = [np.full((4, 4), value, np.uint8) for value in (1, 2, 2, 3)]
    files = tuple(file(f"{name}.npy", mask) for name, mask in zip("abcd", masks, strict=True))
    study = load_study(Inputs({"m": files}, truth=files, choices={"truth-kind": "classes"}))
    (name,) = (each for each in study.labels if "2" in each)
    lineup, order = Lineup(study, ["m"], name, Settings(), share=False), np.array([3, 2, 1, 0])
    assert [lineup.image_with_label(order, shown) for shown in (None, 0, 1)] == [2, 2, 1]
