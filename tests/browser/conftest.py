from contextlib import closing

import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import HOW_TO_GET_CHROMIUM, find_chromium
from tests.support.server import dashboard
from tests.support.warm_browser import Visitors, launch_lean


@pytest.fixture(scope="session")
def browser():
    if find_chromium() is None:
        pytest.skip(HOW_TO_GET_CHROMIUM)
    with sync_playwright() as playwright:
        yield launch_lean(playwright)


@pytest.fixture(scope="session")
def server(browser):
    with dashboard() as running:
        yield running


@pytest.fixture(scope="session")
def visitors(browser, server):
    with closing(Visitors(browser, server.url)) as queue:
        yield queue


@pytest.fixture
def page(visitors):
    """A new visitor, whose test fails on a console error or a request that leaves the origin."""
    with visitors.next() as visitor:
        yield visitor
    assert visitor.problems == []
