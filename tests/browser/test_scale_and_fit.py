"""The log-odds scale, the size of images, narrow windows and paper."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from metricscope.cli import main
from tests.support.browser import (
    click,
    example_report,
    new_page,
    open_example,
    settle,
    shown_counts,
    shown_threshold,
    visit,
)
from tests.support.mailbox import oracle

SIDEWAYS = "part => part.scrollWidth - part.clientWidth"


@pytest.fixture
def reader(browser):
    page = new_page(browser)
    yield page
    page.context.close()
    assert page.problems == []


def middle(part):
    box = part.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_pointer_keys_charts_and_programs_agree_on_log_odds(page):
    visit(page, "/threshold")
    slider, cost = (
        page.get_by_test_id("threshold-slider"),
        page.locator('[data-chart="Cost a day"]'),
    )

    def tick(within, text):
        return middle(within.get_by_text(text, exact=True))[0]

    def thumb():
        return page.locator(".ms-thumb").bounding_box()["x"]

    ticks, axis = page.locator(".ms-ticks"), cost.locator(".xtick")
    page.mouse.click(tick(ticks, "0.01"), middle(slider)[1])
    assert shown_threshold(page) == pytest.approx(0.01, rel=0.1)
    assert shown_counts(page) == oracle(shown_threshold(page))
    page.keyboard.press("PageDown")
    assert 0.001 < shown_threshold(page) < 0.003
    page.mouse.click(tick(axis, "0.9"), middle(cost)[1])
    assert shown_threshold(page) == pytest.approx(0.9, abs=0.01)

    slider.fill("0.1")
    assert slider.evaluate("input => [input.min, input.max, input.value]") == ["0", "1", "0.1"]
    assert shown_counts(page) == oracle(0.1)
    assert thumb() == pytest.approx(tick(ticks, "0.1"), abs=2)
    assert middle(cost.locator(".ms-dot"))[0] == pytest.approx(tick(axis, "0.1"), abs=2)

    click(page, "Recommended")
    assert thumb() == pytest.approx(middle(page.locator(".ms-mark-point"))[0], abs=2)
    green = middle(cost.locator(".shapelayer path").last)[0]
    assert middle(cost.locator(".ms-dot"))[0] == pytest.approx(green, abs=2)


def test_images_fill_their_cards_and_stay_enlarged_through_a_typed_threshold(page):
    open_example(page, "Lemons")
    visit(page, "/outline")
    scene, shape = (
        page.locator(".ms-scene").first,
        "part => getComputedStyle(part).getPropertyValue('--shape')",
    )
    small = scene.bounding_box()
    assert small["width"] / small["height"] == pytest.approx(float(scene.evaluate(shape)), rel=0.02)
    click(page, "Full screen")
    before = page.get_by_test_id("image-iou").first.inner_text()
    page.get_by_test_id("threshold-value").fill("0.81234")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("image-iou").first).not_to_have_text(before)
    settle(page)
    assert scene.bounding_box()["width"] > 1.2 * small["width"]
    expect(page.get_by_test_id("image-iou").last).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    assert scene.bounding_box()["width"] == small["width"]

    page.set_viewport_size({"width": 400, "height": 800})
    visit(page, "/trust")
    for part in (page.get_by_test_id("stMain"), page.locator(".trust-rating")):
        assert part.evaluate(SIDEWAYS) == 0


@pytest.mark.parametrize("example", ["mailbox", "lemons"])
def test_the_report_fits_a_narrow_window(reader, tmp_path, example):
    reader.set_viewport_size({"width": 400, "height": 800})
    reader.goto(example_report(example, tmp_path / "report.html"))
    expect(reader.locator(".ms-stage[data-drawn]").first).to_be_visible()
    assert reader.locator("html").evaluate(SIDEWAYS) == 0


def test_the_report_prints_its_whole_list_of_labels(reader, tmp_path):
    names, random = [f"kind{number:02}" for number in range(45)], np.random.default_rng(0)
    scores = pd.DataFrame(random.random((30, len(names))), columns=names)
    scores.to_csv(tmp_path / "scores.csv", index=False)
    (scores > 0.6).astype(int).to_csv(tmp_path / "truth.csv", index=False)
    files = ["--truth", tmp_path / "truth.csv", "--pred", tmp_path / "scores.csv"]
    assert main(["report", *map(str, files), "--out", str(tmp_path / "out.html")]) == 0
    reader.goto((tmp_path / "out.html").as_uri())
    reader.locator("#label").select_option(names[-1])
    expect(reader.get_by_test_id("sentence")).to_contain_text(names[-1])
    assert shown_counts(reader)[0] == (scores[names[-1]] > 0.6).sum()

    reader.emulate_media(media="print")
    listed = reader.locator(".ms-ranking")
    expect(listed.locator("tbody tr")).to_have_count(len(names))
    assert listed.evaluate("part => part.scrollHeight - part.clientHeight") == 0
    assert listed.evaluate(SIDEWAYS) == 0
