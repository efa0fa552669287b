import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    choose,
    click,
    drag,
    enter,
    finish_opening,
    go_to,
    open_example,
    settle,
    shown_counts,
    type_threshold,
)


def figures(page, *names):
    return [page.get_by_test_id(f"image-{name}").first.inner_text() for name in names]


def overlay(page):
    return page.get_by_test_id("overlay").first.evaluate("canvas => canvas.toDataURL()")


@pytest.fixture
def lemons(page):
    open_example(page, "Lemons")
    go_to(page, "Outline vs count")
    page.get_by_text("Split touching objects").click()
    finish_opening(page)
    return page


def test_another_models_seeds_mend_the_count_and_keep_the_outline(lemons):
    before, (iou, counted) = overlay(lemons), figures(lemons, "iou", "predicted")
    assert counted == "39"
    click(lemons, "By seeds", role="radio")
    choose(lemons, "Seeds from", "dots")
    assert figures(lemons, "iou", "predicted") == [iou, "50"]
    assert overlay(lemons) != before
    effects = lemons.locator(".st-key-recipe-effects").inner_text()
    assert "split by seeds from “dots” at 0.5" in effects

    for _ in drag(lemons, [0.8]):
        assert figures(lemons, "predicted") == ["…"]
        expect(lemons.get_by_test_id("slider-message")).to_contain_text("Let go")
    expect(lemons.get_by_test_id("image-iou").first).not_to_have_text("…")
    assert figures(lemons, "iou") != [iou]
    type_threshold(lemons, 0.5)

    go_to(lemons, "Threshold")
    _, spurious, missed, _ = shown_counts(lemons)
    assert f"leaves {missed + spurious} missed or spurious" in effects
    go_to(lemons, "Outline vs count")
    click(lemons, "Not at all", role="radio")
    assert overlay(lemons) == before
    expect(lemons.get_by_test_id("verdict")).to_be_visible()


def test_a_recipe_by_shape_refuses_nonsense_and_goes_into_the_decision(lemons):
    click(lemons, "By shape", role="radio")
    split = figures(lemons, "predicted")
    assert int(split[0]) > 39
    enter(lemons, "Centres apart, in pixels", "2,5")
    expect(lemons.get_by_text("Not changed: the distance must be a whole number")).to_be_visible()
    assert figures(lemons, "predicted") == split
    enter(lemons, "Centres apart, in pixels", 9)
    enter(lemons, "Minimum area, in pixels", 100_000)
    assert figures(lemons, "predicted") == ["0"]
    enter(lemons, "Minimum area, in pixels", 12)
    click(lemons, "Next")
    expect(lemons.get_by_role("combobox", name="Image")).not_to_have_value("tree_1")

    go_to(lemons, "Decide")
    click(lemons, "Export")
    with lemons.expect_download() as download:
        lemons.get_by_role("button", name="Decision file (JSON)").click()
    settle(lemons)
    text = download.value.path().read_text()
    assert json.loads(text)["format"] == 2
    assert '"split_distance": 9' in text
    assert '"min_area": 12' in text


def test_the_best_recipe_is_found_and_used(lemons):
    lemons.get_by_role("button", name="Find the best recipe").click()
    expect(lemons.locator(".st-key-recipe-found")).to_contain_text("no part in the choice")
    assert figures(lemons, "predicted") == ["39"]
    click(lemons, "Use this recipe")
    expect(lemons.get_by_role("button", name="This recipe is in use")).to_be_disabled()
    iou, counted = map(float, figures(lemons, "iou", "predicted"))
    assert iou > 0.8
    assert abs(counted - 51) <= 3
