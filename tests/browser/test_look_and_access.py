import pytest
from playwright.sync_api import expect

from metricscope.ui.navigation import PAGES
from tests.support.accessibility import serious_findings
from tests.support.browser import click, go_to, new_page, open_example, shown_threshold, visit

OUR_MARKUP = ".ms, .trust"
SIDEWAYS = "main => main.scrollWidth - main.clientWidth"


@pytest.mark.parametrize(
    ("scheme", "width", "height", "example"),
    [("light", 1280, 720, "Lemons"), ("dark", 2560, 1300, "Bank mailbox")],
)
def test_every_page_fits_and_passes_axe(browser, server, tmp_path, scheme, width, height, example):
    page = new_page(browser, server.url, width, height, color_scheme=scheme)
    open_example(page, example)
    for title, _ in PAGES.values():
        if title == "Outline vs count" and example != "Lemons":
            visit(page, "/outline")
        else:
            go_to(page, title)
        assert page.get_by_test_id("stMain").evaluate(SIDEWAYS) == 0, title
        if page.locator(OUR_MARKUP).count():
            assert serious_findings(page, OUR_MARKUP) == [], title
    go_to(page, "Report")
    click(page, "Make the report")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    download.value.save_as(tmp_path / "report.html")
    assert page.problems == []

    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".ms-stage[data-drawn]").first).to_be_visible()
    assert serious_findings(page, "html") == []
    page.context.close()


def test_the_slider_and_the_explanations_are_reached_by_keyboard(page):
    visit(page, "/threshold")
    page.locator('input[aria-label="Currency"]').focus()
    for _ in range(3):
        page.keyboard.press("Tab")
        if page.get_by_text("The model flags everything").first.is_visible():
            break
    else:
        pytest.fail("the explanation never showed")
    for key in ("Tab", "Tab", "Home", "ArrowRight"):
        page.keyboard.press(key)
    assert 0 < shown_threshold(page) < 0.001
