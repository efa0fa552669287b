import base64
import doctest
import json
import math
import re
import sys
import zlib

import numpy as np
import pytest

import metricscope as ms
from metricscope.notebook import saved
from tests.support.detections import box, data_set, scored

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.random((300, 2)) < 0.3
MODELS = {name: (0.4 * TRUTH + 0.6 * RANDOM.random((300, 2))) for name in ("old", "new")}


def shown(view, test_id):
    """A figure as the browser would look it up, from what the widget sent."""
    state = view.get_state()
    spec = json.loads(state["_spec"])
    stop = spec["sliders"][0]["stops"].index(state["_state"]["stops"][0])
    panels = [panel for row in spec["rows"] for panel in row]
    figures = [each for p in panels for each in (*p.get("tiles", ()), *p.get("figures", ()))]
    return next(each["value"]["values"][stop] for each in figures if each["testId"] == test_id)


def from_browser(view, **event):
    view._handle_custom_msg({**event, "ticket": "t"}, [])


def held(view):
    return json.loads(re.search(r'application/json">(.*?)</script>', view.to_html())[1])


@pytest.mark.parametrize("threshold", [0.25, 0.3456789, np.float32(0.5), 1, math.inf, -math.inf])
def test_a_threshold_set_from_python_is_shown_with_its_exact_counts(threshold):
    view = ms.show(TRUTH, MODELS, model="new")
    view.label, view.threshold = list(view.thresholds)[1], threshold
    flagged = MODELS["new"][:, 1] >= threshold
    assert shown(view, "count-tp") == str(np.sum(flagged & TRUTH[:, 1]))
    assert shown(view, "count-fp") == str(np.sum(flagged & ~TRUTH[:, 1]))
    json.dumps(view.get_state(), allow_nan=False)


def test_each_model_and_label_keeps_its_threshold_and_the_loaded_data_is_left_alone():
    data = ms.load(TRUTH, MODELS)
    view, heard = ms.show(data, threshold=0.4), []
    first, second = data.labels
    view.observe(lambda change: heard.append((view.model, view.label, change.new)), "threshold")
    from_browser(view, type="threshold", value="0.2", models=["old"], label=first)
    from_browser(view, type="label", value=second)
    view.threshold = 0.7
    assert view.thresholds == {first: 0.2, second: 0.7}
    view.model = "new"
    assert heard == [
        ("old", first, 0.2),
        ("old", second, 0.4),
        ("old", second, 0.7),
        ("new", second, 0.4),
    ]
    assert ms.show(data).thresholds == {first: 0.5, second: 0.5}


def test_an_observer_may_move_the_slider_or_fail_and_the_browser_is_still_answered():
    view = ms.show(TRUTH[:, 0], MODELS["old"][:, 0])
    view.observe(lambda change: setattr(view, "threshold", min(change.new, 0.6)), "threshold")
    from_browser(view, type="threshold", value="0.9", models=["model"], label=view.label)
    assert (view.threshold, view._state["stops"]) == (0.6, ["0.6"])
    view.observe(lambda _: 1 / 0, "threshold")
    with pytest.raises(ZeroDivisionError):
        view.threshold = 0.1
    assert (view._state["stops"], view._state["ticket"]) == (["0.1"], "t")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("threshold", each) for each in (math.nan, "0.3", None, True)),
        *(("review", each) for each in (0.3, (0.6, 0.2), (0.1, math.nan))),
        *(("model", "absent"), ("label", "absent"), ("image", 0), ("page", "outline")),
    ],
)
def test_a_bad_value_is_refused_and_changes_nothing(name, value):
    view = ms.show(TRUTH, MODELS)
    before = getattr(view, name), view.get_state()
    with pytest.raises(ms.InputError, match=name):
        setattr(view, name, value)
    assert (getattr(view, name), view.get_state()) == before


def test_the_review_band_and_the_threshold_move_together():
    view = ms.show(TRUTH[:, 0], MODELS["old"][:, 0], review=(0.2, 0.7), review_cost=0.1)
    assert (view.review, view.threshold) == ((0.2, 0.7), 0.7)
    view.threshold = 0.6
    assert view.review == (0.2, 0.6)
    assert view._state["stops"] == ["0.6", "0.2"]
    moved = {"position": "review", "value": "0.1", "other": "0.6"}
    from_browser(view, type="threshold", models=["model"], label=view.label, **moved)
    assert view.review == (0.1, 0.6)
    view.review = [0.3, 0.8]
    assert view.threshold == 0.8
    view.review = None
    assert (view.review, view.threshold) == (None, 0.8)


def test_a_single_choice_has_one_slider_for_the_top_class():
    scores = np.random.default_rng(1).dirichlet([1, 1, 1], 200)
    truth = np.where(np.arange(200) % 4, scores.argmax(axis=1), 0)
    view = ms.show(truth, scores, single_choice=True)
    from_browser(view, type="threshold", value="0.6", models=["model"], label=view.label)
    accepted = scores.max(axis=1) >= 0.6
    assert list(view.thresholds.values()) == [0.6]
    assert shown(view, "choice-wrong") == str(np.sum(accepted & (scores.argmax(axis=1) != truth)))


def test_masks_open_on_the_worst_image_and_any_other_can_be_chosen():
    truth = np.zeros((3, 20, 20), bool)
    truth[:, 2:8, 2:8] = truth[:, 12:18, 12:18] = True
    scores = np.where(truth, 0.9, 0.1)
    scores[1, 12:18, 12:18] = 0.3
    view = ms.show(
        dict(zip("abc", truth, strict=True)), {"unet": dict(zip("abc", scores, strict=True))}
    )
    assert (view.page, view.image, shown(view, "image-missed")) == ("outline", "b", "1")
    from_browser(view, type="image", value="c")
    assert (view.image, shown(view, "image-missed")) == ("c", "0")
    view.page = "threshold"
    assert shown(view, "count-tp") == "5"
    view.threshold = 0.25
    assert shown(view, "count-tp") == "6"


def test_detections_are_shown():
    truth = data_set([box([2, 2, 10, 10])])
    view = ms.show(truth, scored(truth, 0.8))
    assert shown(view, "image-missed") == "0"
    view.threshold = 0.9
    assert shown(view, "image-missed") == "1"


def test_yes_and_no_answers_are_shown_without_a_slider():
    view = ms.show([1, 1, 0, 0], [True, False, True, False])
    assert shown(view, "count-tp") == "1"
    assert len(json.loads(view._spec)["sliders"][0]["stops"]) == 1


def test_without_anywidget_python_still_sets_and_observes_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    view, heard = ms.show(TRUTH, MODELS), []
    assert not hasattr(view, "model_id")
    view.observe(lambda change: heard.append(change.new), "threshold")
    view.threshold = 0.3456789
    first, *others = held(view)["shots"]
    assert (heard, first["stops"], len(others)) == ([0.3456789], ["0.3456789"], 3)
    spec = json.loads(zlib.decompress(base64.b64decode(first["view"])))
    assert "0.3456789" in spec["sliders"][0]["stops"]


def test_a_copy_offers_only_the_views_that_fit_in_it_and_says_so(monkeypatch):
    view = ms.show(TRUTH, MODELS)
    assert "labels" not in held(view)["remark"]
    monkeypatch.setattr(saved, "MOST_BYTES", 1.5 * len(held(view)["shots"][1]["view"]))
    copy = held(view)
    assert [len(picker["options"]) for picker in copy["pickers"]] == [2, 1]
    assert "labels" in copy["remark"]


def test_a_name_stays_text_in_the_saved_html():
    name = "</script><img src=x>"
    view = ms.show(TRUTH[:, 0], {name: MODELS["old"][:, 0], "other": MODELS["new"][:, 0]})
    assert "<img src=x>" not in view.to_html()
    assert held(view)["shots"][0]["choice"]["model"] == name


@pytest.mark.parametrize("name", ["show", "dashboard"])
def test_the_docstring_has_an_example_that_works(name):
    results = doctest.testmod(sys.modules[getattr(ms, name).__module__])
    assert (results.failed, results.attempted > 0) == (0, True)
