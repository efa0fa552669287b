"""The access token, forced on for loopback."""

import pytest

from tests.support.access import printed_link
from tests.support.browser import new_page, settle, shown_counts, upload, visit
from tests.support.server import dashboard


@pytest.fixture(scope="module")
def shared(browser):
    with dashboard("--require-token") as server:
        yield server


def test_the_link_opens_everything_and_a_stranger_gets_nothing(browser, shared, tmp_path):
    page, fetched = new_page(browser, shared.url), set()
    page.on("response", lambda response: response.ok and fetched.add(response.url))
    page.goto(printed_link(shared))
    settle(page)
    assert "token" not in page.url
    assert "metricscope" not in page.evaluate("document.cookie")

    (tmp_path / "model.csv").write_text("truth,score\n1,0.9\n1,0.8\n0,0.7\n0,0.1\n")
    upload(page, {"model": tmp_path / "model.csv"})
    visit(page, "/threshold")
    assert shown_counts(page) == (2, 1, 0, 1)
    assert page.problems == []
    page.context.close()

    stranger = new_page(browser, shared.url)
    assert stranger.goto("/threshold").status == 403
    assert "needs its access link" in stranger.inner_text("body")
    served = {url for url in fetched if url.startswith(shared.url)}
    for part in ("/static/", "/_stcore/upload_file/", "plotly.min.js"):
        assert any(part in url for url in served)
    assert {stranger.request.get(url).status for url in served} == {403}
    stranger.context.close()
