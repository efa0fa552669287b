"""Outline vs count under recipes, on eight synthetic discs in five patches."""

import json

import numpy as np
import pytest

from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metricscope.project.settings import Settings
from metricscope.views.lineup import Lineup
from metricscope.views.outline_view import outline_view
from metricscope.views.recipes import recipe_effects
from tests.support.touching import study_named

LABEL = "foreground"
SEEDED = Recipe("seeds", seeds="centres")


@pytest.fixture(scope="module")
def study():
    return study_named("outlines", "centres")


def lineup_of(study, recipe, threshold=0.5, live=True, **settings):
    chosen = Settings(policies={("outlines", LABEL): Policy(threshold, recipe=recipe)}, **settings)
    return Lineup(study, study.models, LABEL, chosen, share=False, live=live)


def first_figures(lineup, image):
    view = json.loads(outline_view(lineup, image, with_charts=False).json)
    return {each["testId"]: each["value"]["values"] for each in view["rows"][0][0]["figures"]}


def test_the_totals_are_the_recipes_beside_the_plain_thresholds(study):
    lineup = lineup_of(study, SEEDED)
    table = lineup.table()
    assert table["predicted"].tolist() == [8, 8]
    assert table["recipe"].tolist() == ["split by seeds from “centres” at 0.5", "not split"]
    said = recipe_effects(lineup)
    assert "leaves 0 missed or spurious, with an IoU of 1.000" in said
    assert "the threshold alone leaves 3" in said


def test_a_recipes_figures_stand_only_at_the_threshold_in_use(study):
    live = lineup_of(study, SEEDED)
    counted, stops = first_figures(live, 1)["image-predicted"], live.control_of("outlines").stops
    assert [(at, n) for at, n in zip(stops.values, counted, strict=True) if n != "…"] == [
        (0.5, "3")
    ]
    assert first_figures(lineup_of(study, SEEDED, live=False), 1)["image-predicted"] == ["3"]
    assert live.view_key != lineup_of(study, SEEDED, 0.6).view_key


def test_the_image_kept_open_follows_each_change_as_a_fresh_count_does(study):
    seen = set()
    for threshold, recipe in [
        (0.5, Recipe("shape", split_distance=4)),
        (0.5, Recipe("shape", split_distance=40)),
        (0.5, SEEDED),
        (0.5, Recipe("seeds", seed_threshold=0.55)),
        (0.9, Recipe("seeds", seed_threshold=0.55)),
        (0.9, Recipe(min_area=500)),
    ]:
        fresh = study.item_counts("outlines", LABEL, Policy(threshold, recipe=recipe)).predicted
        lineup = lineup_of(study, recipe, threshold, live=False)
        for image in (0, 1):
            assert first_figures(lineup, image)["image-predicted"] == [str(fresh[image])]
        seen.add(int(fresh[1]))
    assert seen == {0, 1, 3}


def test_for_boundaries_the_images_figures_lead_and_average_to_the_total(study):
    lineup = lineup_of(study, SEEDED, 0.7, live=False, purpose="boundary")
    each = [first_figures(lineup, image) for image in range(3)]
    assert [*each[0]][:3] == ["image-hd95", "image-assd", "image-nsd"]
    mean = np.mean([float(figures["image-assd"][0]) for figures in each])
    assert lineup.table()["assd"][0] == pytest.approx(mean, abs=0.005)
    assert mean > 2
    assert "assd" not in lineup_of(study, SEEDED).table()
