import os

import pytest
from playwright.sync_api import expect

from tests.support.browser import click, new_page, settle, visit
from tests.support.server import dashboard

BREAKAGE = """
import metricscope.stories
import metricscope.ui.session

def fail(*_):
    raise IndexError("a detail for developers")

metricscope.stories.story = metricscope.ui.session.delete_workspace = fail
"""


def test_a_fault_in_a_script_or_a_callback_shows_a_way_on_and_is_logged(browser, tmp_path):
    def fails(step, *arguments):
        with pytest.raises(AssertionError, match="the page failed"):  # noqa: PT012
            step(page, *arguments)
            page.get_by_test_id("page-fault").wait_for()
            settle(page)
        expect(page.get_by_text("Something went wrong")).to_be_visible()
        expect(page.locator("body")).not_to_contain_text("IndexError")

    (tmp_path / "sitecustomize.py").write_text(BREAKAGE)
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    with dashboard(env={"PYTHONPATH": path}) as server:
        page = new_page(browser, server.url)
        fails(visit, "/stories")
        page.get_by_role("link", name="go to the Data page").click()
        expect(page.get_by_text("Load your data")).to_be_visible()
        settle(page)
        click(page, "Delete my data")
        fails(click, "Delete it now")
        page.get_by_role("link", name="Open this page again").click()
        expect(page.get_by_text("Load your data")).to_be_visible()
        assert server.log.read_text().count("IndexError: a detail for developers") == 2
        page.context.close()
