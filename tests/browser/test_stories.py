import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    click,
    drag,
    go_to,
    open_example,
    settle,
    shown_threshold,
    type_threshold,
    visit,
)

STORIES = {
    "Lemons": ("outlines", ["counts 39", "“outlines” still", "is 0.91, and the count is 50 of 51"]),
    "Bank mailbox": (
        "Model A",
        ["right 96% of the time", "costs £5.00", "costs £10.00", "for £0.05"],
    ),
    "The foggy mile": ("Sharp", ["“Sharp” sees 1% of the truck", "and then collapses"]),
    "Monday and Friday": (
        "This model",
        ["under the goal of 90%", "only on Mondays", "of Monday's emails urgent"],
    ),
}


@pytest.mark.parametrize("title", STORIES)
def test_a_story_asks_reveals_and_ends_with_your_data(page, title):
    answer, reveals = STORIES[title]
    visit(page, "/stories")
    click(page, title, role="radio")
    expect(page.get_by_text(re.compile(r"^Which .*\?$"))).to_be_visible()
    expect(page.get_by_text(reveals[0])).to_have_count(0)
    for number, reveal in enumerate(reveals):
        click(page, "Next" if number else answer)
        expect(page.get_by_text(reveal)).to_be_visible()
        expect(page.locator(".ms-row").first).to_be_visible()
    click(page, "Try this on your data")
    expect(page.get_by_text("Load your data")).to_be_visible()


def test_a_storys_slider_is_live_and_leaves_the_visitors_work_alone(page):
    visit(page, "/stories")
    click(page, "Bank mailbox", role="radio")
    click(page, "Model B")
    click(page, "Next")
    costs = [page.get_by_test_id("daily-cost").inner_text() for _ in drag(page, [0.5, 0.3])]
    assert float(costs[1].strip("£")) < float(costs[0].strip("£"))
    go_to(page, "Threshold")
    assert shown_threshold(page) == 0.5


def test_presenting_has_no_jargon_and_a_reset(page):
    visit(page, "/present")
    recommended = shown_threshold(page)
    text = page.get_by_test_id("stMain").inner_text()
    assert re.search(r"saves about £[\d.]+ a day against the settings in use \(likely £", text)
    assert not re.search(r"precision|recall|\bAP\b|F1|IoU|threshold", text, re.IGNORECASE)
    for heading in (
        "False alarms it was surest of",
        "Where the model does worst",
        "What was not tested",
    ):
        assert heading in text
    caught = page.get_by_test_id("daily-tp").inner_text()
    type_threshold(page, 0.98765)
    expect(page.get_by_test_id("daily-tp")).not_to_have_text(caught)
    click(page, "Reset")
    assert shown_threshold(page) == recommended
    expect(page.get_by_test_id("daily-tp")).to_have_text(caught)
    go_to(page, "Threshold")
    assert shown_threshold(page) == 0.5


def test_presenting_a_poorly_rated_model_warns_at_the_top(page):
    open_example(page, "Monday and Friday")
    go_to(page, "Present")
    expect(page.get_by_text("the model is rated Poor")).to_be_in_viewport()


def test_next_in_one_story_does_not_turn_the_page_of_another(page):
    visit(page, "/stories")
    click(page, "outlines")
    page.evaluate(
        """() => {
          const buttons = [...document.querySelectorAll('button')];
          for (const name of ['The foggy mile', 'Next'])
            buttons.find((each) => each.innerText.trim() === name).click();
        }"""
    )
    expect(page.get_by_role("button", name="Sharp", exact=True)).to_be_visible()
    settle(page)
    expect(page.get_by_text("Step 1 of")).to_be_visible()
