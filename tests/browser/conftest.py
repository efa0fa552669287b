import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import HOW_TO_GET_CHROMIUM, find_chromium, launch, new_page
from tests.support.server import dashboard


@pytest.fixture(scope="session")
def browser():
    if find_chromium() is None:
        pytest.skip(HOW_TO_GET_CHROMIUM)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def server(browser):
    with dashboard() as running:
        yield running


@pytest.fixture
def page(browser, server):
    """A new visitor, whose test fails on a console error or a request that leaves the origin."""
    visitor = new_page(browser, server.url)
    yield visitor
    visitor.context.close()
    assert visitor.problems == []
