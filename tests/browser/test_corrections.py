from playwright.sync_api import expect

from tests.support.browser import choose, click, go_to, settle, shown_counts, visit


def test_from_a_suspect_to_changed_figures_and_back(page):
    visit(page, "/threshold")
    before = shown_counts(page)
    go_to(page, "Trust")
    click(page, "Labelling mistakes", "radio")
    click(page, "Confirm or correct them")
    choose(page, "Label", "Urgent")
    question = page.locator(".st-key-question")
    question.click(position={"x": 5, "y": 5})  # Takes the focus out of the list of labels.
    for done, key in enumerate("uxkz"):
        expect(question).to_contain_text(f"{done} checked")
        page.keyboard.press(key)
        settle(page)
    expect(question).to_contain_text("2 checked")

    go_to(page, "Threshold")
    after = shown_counts(page)
    assert sum(after) == sum(before) - 1
    assert sum(abs(now - then) for now, then in zip(after, before, strict=True)) in (1, 3)
    expect(page.locator(".st-key-reading-warnings")).to_contain_text("The truth of 2 rows")

    go_to(page, "Items")
    click(page, "Remove them all")
    go_to(page, "Threshold")
    assert shown_counts(page) == before
    expect(page.locator(".st-key-reading-warnings")).to_have_count(0)
