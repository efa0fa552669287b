import json

from playwright.sync_api import expect

from tests.browser.test_decide import cell, export
from tests.support.browser import click, enter, go_to, open_example


def test_from_a_team_to_a_decision_with_bands(page, tmp_path):
    open_example(page, "Bank mailbox")
    go_to(page, "Decide")
    expect(page.locator('[data-column="band"]')).to_have_count(0)
    click(page, "Set costs and goals")
    enter(page, "Or a pattern", "Cards*")
    expect(page.get_by_text("The pattern fits Cards")).to_be_visible()
    page.get_by_role("button", name="Set for").click()
    expect(cell(page, "Miss cost", "Cards")).to_have_value("10")

    click(page, "Review team")
    enter(page, "Cost of a review", 1000)
    expect(page.get_by_text("Review does not pay")).to_be_visible()
    enter(page, "Capacity a day", 80)
    enter(page, "Rows an hour", 200)
    enter(page, "Or an hourly wage", 20)
    page.keyboard.press("Escape")
    expect(page.get_by_text("One more person")).to_be_visible()
    click(page, "Review", "tab")
    expect(page.get_by_text("Cost against capacity")).to_be_visible()

    click(page, "Apply all recommendations")
    expect(page.get_by_text("nothing more to save")).to_be_visible()
    decision = json.loads(export(page, "Decision file (JSON)", tmp_path).read_text())
    assert decision["format"] == 2
    assert 60 < decision["workload"]["Trained model"]["load"] <= 80
